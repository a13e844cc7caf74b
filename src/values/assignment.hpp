// Tells which variables hold nothing yet. Their registers and stack slots exist all the same, with junk in them.
#pragma once

#include "symbols/dwarf/declarations.hpp"
#include "symbols/ptx/ptx_flow.hpp"
#include "values/value.hpp"

namespace gpucore {

/// Whether a frame at `line` has yet to reach a local's declaration, or with `same_line`, may have yet to finish it.
bool is_declared_later(const Declaration& declaration, std::uint32_t line, bool same_line);

/// The PTX register that holds all of a variable, if one does.
std::optional<std::uint64_t> ptx_register_of(const Location& location);

/// Where a variable starts in its function's depot, if it is there.
std::optional<std::uint64_t> depot_offset_of(const Location& location);

/// The bytes of a variable in the depot that a write may reach, from the variable's start. Empty if it reaches none.
Gap bytes_reached(const FrameWrite& write, std::uint64_t depot_offset, std::uint64_t size);

/// From this statement on, a location list has a variable in this register, or with 0, in none.
struct BoundRegister {
  std::uint32_t statement = 0;
  std::uint64_t ptx_register = 0;
};

/// What has been assigned when one statement of a function is about to run.
class Assignments {
 public:
  Assignments(const PtxFlow& flow, std::uint32_t statement)
      : flow_(flow), statement_(statement), before_(flow.before(statement)) {}

  /// The parts of a variable that nothing has written, or that only some paths to the statement write.
  std::vector<Gap> unassigned_parts(const Declaration& declaration) const;

  /// The register that holds a variable which its location list has in `listed`. A list follows the order of the code
  /// and not its paths, so where paths join it can name a register that another path has filled with something else.
  /// Unset if no one register is right on every path.
  std::optional<std::uint64_t> holding_register(std::uint64_t listed, std::span<const BoundRegister> list) const;

 private:
  struct Writer {
    std::uint32_t statement = 0;
    Gap bytes;
  };

  std::vector<Writer> writers_of(const Declaration& declaration) const;

  /// Where paths join, the compiler copies a variable into a new register, whether or not they all assigned it.
  bool may_copy_nothing(std::uint64_t ptx_register) const;

  std::vector<Gap> uncovered_parts(std::vector<Writer> writers, std::uint64_t size) const;

  const PtxFlow& flow_;
  std::uint32_t statement_;
  StatementSet before_;
};

}  // namespace gpucore
