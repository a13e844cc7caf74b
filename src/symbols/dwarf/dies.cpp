#include "symbols/dwarf/dies.hpp"

#include <dwarf.h>

#include "formats/gpu_dwarf.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_children = 1 << 22;

}  // namespace

std::string_view die_name(Dwarf_Die die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

std::string_view die_linkage_name(Dwarf_Die die) {
  for (const unsigned name : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name}) {
    if (const std::string_view text = die_text(die, name); !text.empty()) return text;
  }
  return die_name(die);
}

std::string_view die_text(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &found));
  return text != nullptr ? text : "";
}

std::optional<std::uint64_t> die_number(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &number) != 0) return std::nullopt;
  return number;
}

std::optional<Dwarf_Die> die_reference(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Die referred;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &found), &referred) == nullptr) return std::nullopt;
  return referred;
}

std::vector<Dwarf_Die> die_children(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&die, &child); status == 0 && children.size() < max_children;
       status = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

AddressSpace die_address_space(Dwarf_Die die) {
  switch (static_cast<formats::AddressClass>(die_number(die, DW_AT_address_class).value_or(0))) {
    case formats::AddressClass::constant: return AddressSpace::constant;
    case formats::AddressClass::global: return AddressSpace::global;
    case formats::AddressClass::local: return AddressSpace::local;
    case formats::AddressClass::parameter: return AddressSpace::parameter;
    case formats::AddressClass::shared: return AddressSpace::shared;
  }
  return AddressSpace::generic;
}

}  // namespace gpucore
