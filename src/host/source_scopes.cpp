#include "host/source_scopes.hpp"

#include <dwarf.h>

#include <algorithm>
#include <optional>

#include "symbols/dwarf/dies.hpp"

namespace gpucore::host {
namespace {

constexpr unsigned max_nesting = 256;

std::optional<Dwarf_Die> unit_at(Dwarf* dwarf, Address pc) {
  Dwarf_Die unit;
  if (dwarf_addrdie(dwarf, pc, &unit) != nullptr) return unit;
  // That lookup needs .debug_aranges, which clang does not write.
  for (Dwarf_CU* next = nullptr; dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (dwarf_haspc(&unit, pc) == 1) return unit;
  }
  return std::nullopt;
}

bool is_call(Dwarf_Die& die) {
  const int tag = dwarf_tag(&die);
  return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
}

/// Appends the functions and blocks under `parent` that hold `pc`, outermost first. A function may be defined inside
/// a scope that does not hold it, as a lambda is; `thorough` looks in all of those, and otherwise only in namespaces.
bool find_scopes(Dwarf_Die parent, Address pc, bool thorough, unsigned depth, std::vector<Dwarf_Die>& scopes) {
  Dwarf_Die die;
  if (depth > max_nesting || dwarf_child(&parent, &die) != 0) return false;
  do {
    const int tag = dwarf_tag(&die);
    if ((is_call(die) || tag == DW_TAG_lexical_block) && dwarf_haspc(&die, pc) == 1) {
      scopes.push_back(die);
      find_scopes(die, pc, false, depth + 1, scopes);
      return true;
    }
    if ((thorough || tag == DW_TAG_namespace) && find_scopes(die, pc, thorough, depth + 1, scopes)) return true;
  } while (dwarf_siblingof(&die, &die) == 0);
  return false;
}

std::string full_path(Dwarf_Die& unit, const char* file) {
  if (file == nullptr) return {};
  const std::string directory(die_text(unit, DW_AT_comp_dir));
  return file[0] != '/' && directory.starts_with('/') ? directory + "/" + file : file;
}

std::string file_of_call(Dwarf_Die& unit, Dwarf_Die& call) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return full_path(unit, dwarf_filesrc(files, die_number(call, DW_AT_call_file).value_or(0), nullptr, nullptr));
}

}  // namespace

std::vector<SourceScope> source_scopes(Dwarf* dwarf, Address pc) {
  auto unit = dwarf != nullptr ? unit_at(dwarf, pc) : std::nullopt;
  if (!unit) return {};
  Dwarf_Line* row = dwarf_getsrc_die(&*unit, pc);
  int line = 0;
  dwarf_lineno(row, &line);
  SourceScope next{.file = full_path(*unit, dwarf_linesrc(row, nullptr, nullptr)),
                   .scope = {.pc = pc, .line = static_cast<std::uint32_t>(line)}};

  std::vector<Dwarf_Die> path;
  if (!find_scopes(*unit, pc, false, 0, path)) find_scopes(*unit, pc, true, 0, path);
  std::vector<SourceScope> found;
  for (auto die = path.rbegin(); die != path.rend(); ++die) {
    next.scope.scopes.insert(next.scope.scopes.begin(), *die);
    if (!is_call(*die)) continue;
    next.scope.function = path.front();
    next.symbol = die_text(*die, DW_AT_linkage_name);
    if (next.symbol.empty()) next.symbol = die_text(*die, DW_AT_name);
    found.push_back(std::move(next));
    if (dwarf_tag(&*die) == DW_TAG_subprogram) return found;
    next = {.file = file_of_call(*unit, *die),
            .scope = {.pc = pc, .line = static_cast<std::uint32_t>(die_number(*die, DW_AT_call_line).value_or(0))}};
  }
  next.scope.scopes.clear();
  found.push_back(std::move(next));
  return found;
}

}  // namespace gpucore::host
