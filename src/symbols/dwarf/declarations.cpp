#include "symbols/dwarf/declarations.hpp"

#include <dwarf.h>

#include <map>

#include "io/byte_reader.hpp"
#include "symbols/dwarf/dies.hpp"

namespace gpucore {
namespace {

void add_literal(Location& location, Dwarf_Op& operation, Bytes bytes) {
  operation.number2 = location.literals.size();
  location.literals.emplace_back(bytes.begin(), bytes.end());
}

/// Takes into the operation what it keeps elsewhere in the DWARF, so that evaluating it needs no libdw.
void settle(Dwarf_Attribute& attribute, const Dwarf_Op& original, Location& location) {
  Dwarf_Op operation = original;
  if (operation.atom == DW_OP_implicit_value) {
    Dwarf_Block block{};
    if (dwarf_getlocation_implicit_value(&attribute, &original, &block) != 0) block = {};
    add_literal(location, operation, {block.data, block.length});
  } else if (operation.atom == DW_OP_addrx || operation.atom == DW_OP_GNU_addr_index) {
    Dwarf_Attribute address;
    if (dwarf_getlocation_attr(&attribute, &original, &address) == 0 &&
        dwarf_formaddr(&address, &operation.number) == 0) {
      operation.atom = DW_OP_addr;
    }
  }
  location.operations.push_back(operation);
}

bool is_expression(Dwarf_Attribute& attribute) {
  const unsigned form = dwarf_whatform(&attribute);
  return form == DW_FORM_exprloc || form == DW_FORM_block || form == DW_FORM_block1 || form == DW_FORM_block2 ||
         form == DW_FORM_block4;
}

std::vector<Binding> bindings_in(Dwarf_Attribute& list) {
  std::vector<Binding> bindings;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  for (std::ptrdiff_t next = 0;
       (next = dwarf_getlocations(&list, next, &base, &start, &end, &operations, &count)) > 0;) {
    bindings.push_back({start, count == 1 && operations->atom == DW_OP_regx ? operations->number : 0});
  }
  return bindings;
}

Location location_in(Dwarf_Attribute& attribute, Address pc) {
  Location location{.from_list = !is_expression(attribute)};
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation_addr(&attribute, pc, &operations, &count, 1) != 1) return location;
  for (const Dwarf_Op& operation : std::span(operations, count)) settle(attribute, operation, location);
  if (location.from_list && count == 1 && operations->atom == DW_OP_regx) location.bindings = bindings_in(attribute);
  return location;
}

Location constant_in(Dwarf_Attribute& attribute) {
  Location location{.from_list = true};
  Dwarf_Op operation{.atom = DW_OP_implicit_value};
  Dwarf_Block block{};
  Dwarf_Word number = 0;
  if (is_expression(attribute) && dwarf_formblock(&attribute, &block) == 0) {
    add_literal(location, operation, {block.data, block.length});
  } else if (dwarf_formudata(&attribute, &number) == 0) {
    add_literal(location, operation, bytes_of(number));
  } else {
    return location;
  }
  location.operations.push_back(operation);
  return location;
}

/// nvcc lists a block's variables by where it keeps them, so they are put back in the order of the source.
void add_declarations(Dwarf_Die scope, Address pc, DwarfTypes& types, std::vector<Declaration>& found) {
  std::multimap<std::uint32_t, Declaration> locals;
  for (Dwarf_Die& child : die_children(scope)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_formal_parameter) {
      found.push_back(declaration_of(child, pc, types));
    } else if (tag == DW_TAG_GNU_formal_parameter_pack) {
      for (const Dwarf_Die& parameter : die_children(child)) found.push_back(declaration_of(parameter, pc, types));
    } else if (tag == DW_TAG_variable && dwarf_hasattr(&child, DW_AT_declaration) == 0 && !die_name(child).empty()) {
      const Declaration local = declaration_of(child, pc, types);
      locals.emplace(local.line, local);
    }
  }
  for (auto& [line, local] : locals) found.push_back(std::move(local));
}

}  // namespace

Declaration declaration_of(Dwarf_Die variable, Address pc, DwarfTypes& types) {
  Declaration declaration{.name = std::string(die_name(variable)),
                          .type = &types.type_of(variable),
                          .line = static_cast<std::uint32_t>(die_number(variable, DW_AT_decl_line).value_or(0)),
                          .is_parameter = dwarf_tag(&variable) == DW_TAG_formal_parameter};
  Dwarf_Attribute attribute;
  if (dwarf_attr_integrate(&variable, DW_AT_location, &attribute) != nullptr) {
    declaration.location = location_in(attribute, pc);
  } else if (dwarf_attr_integrate(&variable, DW_AT_const_value, &attribute) != nullptr) {
    declaration.location = constant_in(attribute);
  }
  declaration.location.space = die_address_space(variable);
  return declaration;
}

std::vector<Declaration> declarations_in(std::span<const Dwarf_Die> scopes, Address pc, DwarfTypes& types) {
  std::vector<Declaration> found;
  for (const Dwarf_Die& scope : scopes) add_declarations(scope, pc, types, found);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i].name.empty()) found[i].name = unnamed_parameter(i);
  }
  return found;
}

Location frame_base_of(Dwarf_Die function, Address pc) {
  Dwarf_Attribute attribute;
  return dwarf_attr(&function, DW_AT_frame_base, &attribute) != nullptr ? location_in(attribute, pc) : Location();
}

std::string unnamed_parameter(std::size_t position) { return "arg" + std::to_string(position); }

}  // namespace gpucore
