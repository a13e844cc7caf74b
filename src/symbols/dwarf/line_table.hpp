// Finds a function's rows in a line section, and decodes no others.
#pragma once

#include <map>

#include "symbols/cubin.hpp"
#include "symbols/dwarf/line_program.hpp"

namespace gpucore {

/// The rows around a PC, and the unit that knows their files.
struct FunctionLines {
  const LineProgram* program = nullptr;
  LineSequence sequence;
};

/// Damage is reported to the cubin, and costs only the sequences that it touches.
class LineTable {
 public:
  LineTable(const Cubin& cubin, std::string_view section_name);

  /// Null if no row of the function covers `pc`.
  const FunctionLines* lines_at(const Function& function, Address pc);

  /// The part of .debug_str from which a unit's name offsets count. Empty if that cannot be told.
  Bytes names_of(const LineProgram& program);

 private:
  std::map<const LineProgram*, std::uint64_t> find_name_bases(Bytes names);
  const LineProgram* program_at(std::uint64_t offset);
  void find_units();
  std::vector<std::uint64_t> sequence_starts(std::uint32_t code_section) const;
  std::vector<FunctionLines> read_sequences(const CubinSection& code);

  const Cubin& cubin_;
  Bytes bytes_;
  std::vector<Relocation> relocations_;
  std::vector<std::uint64_t> unit_starts_;
  std::map<std::uint64_t, std::optional<LineProgram>> programs_;
  std::map<std::uint32_t, std::vector<FunctionLines>> by_code_section_;
  std::optional<std::map<const LineProgram*, std::uint64_t>> name_bases_;
};

}  // namespace gpucore
