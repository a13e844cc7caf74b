#include "symbols/dwarf/inline_tree.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "io/format.hpp"
#include "symbols/dwarf/dies.hpp"

namespace gpucore {
namespace {

constexpr unsigned max_namespace_depth = 32;
constexpr unsigned max_scope_depth = 256;

/// Calls `visit` on each child until it returns true, and says whether it did.
template <class Visitor>
bool any_child(Dwarf_Die& parent, Visitor visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (visit(child)) return true;
  }
  return false;
}

FileLine place_of(Dwarf_Die& die, unsigned file, unsigned line) {
  return {die_number(die, file).value_or(0), static_cast<std::uint32_t>(die_number(die, line).value_or(0))};
}

void find_subprograms(Dwarf_Die& parent, unsigned depth, std::map<Address, std::uint64_t>& found) {
  any_child(parent, [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    Dwarf_Addr address = 0;
    if (tag == DW_TAG_subprogram && dwarf_lowpc(&die, &address) == 0) found.emplace(address, dwarf_dieoffset(&die));
    if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < max_namespace_depth) {
      find_subprograms(die, depth + 1, found);
    }
    return false;
  });
}

/// Adds the blocks and inlined calls below `parent` that hold `pc`, outermost first.
bool descend(Dwarf_Die& parent, Address pc, unsigned depth, std::vector<Dwarf_Die>& path) {
  if (depth == max_scope_depth) return false;
  return any_child(parent, [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine) return false;
    if (dwarf_haspc(&die, pc) != 1) return false;
    path.push_back(die);
    descend(die, pc, depth + 1, path);
    return true;
  });
}

}  // namespace

InlineTree::InlineTree(const Cubin& cubin) : dwarf_(cubin.dwarf()) {
  if (dwarf_ == nullptr) return;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  int status = 0;
  while ((status = dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &root, nullptr)) == 0) {
    if (root.addr != nullptr) find_subprograms(root, 0, subprograms_);
  }
  if (status < 0) cubin.add_problem(format_text("a unit of its debug information is damaged ({})", dwarf_errmsg(-1)));
}

std::vector<FunctionScope> InlineTree::scopes_at(const Function& function, Address pc) const {
  const auto found = subprograms_.find(function.address);
  Dwarf_Die subprogram;
  if (found == subprograms_.end() || dwarf_offdie(dwarf_, found->second, &subprogram) == nullptr) return {};
  std::vector<Dwarf_Die> path = {subprogram};
  descend(subprogram, pc, 0, path);

  std::vector<FunctionScope> scopes;
  for (Dwarf_Die& die : path) {
    if (dwarf_tag(&die) != DW_TAG_lexical_block) {
      Dwarf_Addr start = 0;
      dwarf_lowpc(&die, &start);
      scopes.push_back({die_linkage_name(die), start, place_of(die, DW_AT_decl_file, DW_AT_decl_line),
                        place_of(die, DW_AT_call_file, DW_AT_call_line)});
    }
    scopes.back().dies.push_back(dwarf_dieoffset(&die));
  }
  return scopes;
}

}  // namespace gpucore
