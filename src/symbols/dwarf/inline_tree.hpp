// The DWARF scopes around a PC. libdw's own search by address fails on cubins, whose units give no ranges.
#pragma once

#include <map>

#include "symbols/cubin.hpp"

namespace gpucore {

/// A line as DWARF gives it, by the number of a file in the unit's line table.
struct FileLine {
  std::uint64_t file = 0;
  std::uint32_t line = 0;

  bool operator==(const FileLine&) const = default;
};

/// A subprogram or an inlined subroutine.
struct FunctionScope {
  std::string_view name;
  Address start = 0;
  FileLine declaration;
  FileLine call;                    ///< Of an inlined one: where its caller calls it.
  std::vector<std::uint64_t> dies;  ///< As SourceFrame::scopes.
};

class InlineTree {
 public:
  explicit InlineTree(const Cubin& cubin);

  /// Outermost first. Empty if DWARF does not describe the function.
  std::vector<FunctionScope> scopes_at(const Function& function, Address pc) const;

 private:
  Dwarf* dwarf_;
  std::map<Address, std::uint64_t> subprograms_;  ///< From a function's address to its DIE.
};

}  // namespace gpucore
