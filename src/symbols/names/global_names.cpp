#include "symbols/names/global_names.hpp"

#include <dwarf.h>

#include <algorithm>

#include "symbols/dwarf/declarations.hpp"
#include "symbols/dwarf/dies.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

constexpr unsigned max_qualifier_depth = 32;
constexpr std::string_view kernel_shared_prefix = ".nv.shared.";

bool ends_with_name(std::string_view whole, std::string_view name) {
  return whole == name || (whole.ends_with(name) && whole.substr(0, whole.size() - name.size()).ends_with("::"));
}

std::optional<AddressSpace> space_of_section(std::string_view section, const Function& kernel) {
  if (section.starts_with(".nv.global")) return AddressSpace::global;
  if (section.starts_with(".nv.constant")) return AddressSpace::constant;
  const bool is_own =
      section.starts_with(kernel_shared_prefix) && section.substr(kernel_shared_prefix.size()) == kernel.name;
  return is_own || section == ".nv_debug.shared" ? std::optional(AddressSpace::shared) : std::nullopt;
}

}  // namespace

GlobalNames::GlobalNames(const Cubin& cubin, const Function& kernel, DwarfTypes& types) : types_(types) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  while (dwarf_get_units(cubin.dwarf(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0) add_scope(root, "", 0);
  add_symbols(cubin, kernel);
}

void GlobalNames::add_scope(Dwarf_Die scope, const std::string& prefix, unsigned depth) {
  for (Dwarf_Die& child : die_children(scope)) {
    switch (dwarf_tag(&child)) {
      case DW_TAG_namespace:
        if (depth < max_qualifier_depth) add_scope(child, prefix + std::string(die_name(child)) + "::", depth + 1);
        break;
      case DW_TAG_variable: add_variable(child, prefix); break;
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
      case DW_TAG_union_type:
      case DW_TAG_enumeration_type:
      case DW_TAG_typedef:
        if (dwarf_hasattr(&child, DW_AT_declaration) == 0)
          type_dies_.push_back({prefix + std::string(die_name(child)), child});
        break;
      default: break;
    }
  }
}

void GlobalNames::add_variable(Dwarf_Die die, const std::string& prefix) {
  const Declaration declaration = declaration_of(die, 0, types_);
  const std::vector<Dwarf_Op>& operations = declaration.location.operations;
  if (operations.size() != 1 || operations.front().atom != DW_OP_addr) return;
  // nvcc writes no namespaces, which only the mangled name has.
  const std::string_view mangled = die_linkage_name(die);
  variables_.push_back({mangled.starts_with("_Z") ? demangle(mangled) : prefix + declaration.name, declaration.type,
                        declaration.type->size, declaration.location.space, operations.front().number});
}

void GlobalNames::add_symbols(const Cubin& cubin, const Function& kernel) {
  const auto typed_count = static_cast<std::ptrdiff_t>(variables_.size());
  for (const Symbol& symbol : cubin.symbols()) {
    if (!symbol.is_variable || symbol.name.starts_with('$') || symbol.name.starts_with('.')) continue;
    const std::optional<AddressSpace> space = space_of_section(cubin.section_name(symbol.section), kernel);
    if (!space || (symbol.address == 0 && space != AddressSpace::shared)) continue;
    std::string name = demangle(symbol.name);
    const auto typed_end = variables_.begin() + typed_count;
    if (std::ranges::find(variables_.begin(), typed_end, name, &GlobalVariable::name) != typed_end) continue;
    variables_.push_back({std::move(name), nullptr, symbol.size, *space, symbol.address});
  }
}

const GlobalVariable* GlobalNames::find_variable(std::string_view name) const {
  const GlobalVariable* partial = nullptr;
  std::size_t partial_count = 0;
  for (const GlobalVariable& variable : variables_) {
    if (variable.name == name) return &variable;
    if (!ends_with_name(variable.name, name)) continue;
    partial = &variable;
    ++partial_count;
  }
  return partial_count == 1 ? partial : nullptr;
}

const Type* GlobalNames::find_type(std::string_view name) const {
  for (const NamedDie& each : type_dies_) {
    if (ends_with_name(each.name, name) || ends_with_name(name, each.name)) return &types_.defined_by(each.die);
  }
  return nullptr;
}

std::optional<std::pair<const Type*, std::uint64_t>> GlobalNames::find_enumerator(std::string_view name) const {
  for (NamedDie each : type_dies_) {
    if (dwarf_tag(&each.die) != DW_TAG_enumeration_type) continue;
    const Type& type = types_.defined_by(each.die);
    for (const Enumerator& enumerator : type.enumerators()) {
      if (ends_with_name(each.name + "::" + enumerator.name, name)) return std::pair(&type, enumerator.value);
    }
  }
  return std::nullopt;
}

}  // namespace gpucore
