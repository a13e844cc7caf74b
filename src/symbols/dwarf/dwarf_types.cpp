#include "symbols/dwarf/dwarf_types.hpp"

#include <dwarf.h>

#include <algorithm>

#include "formats/gpu_dwarf.hpp"
#include "symbols/dwarf/dies.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

/// Of qualifiers, typedefs, pointers and arrays, one in another. It also ends a cycle of them.
constexpr unsigned max_type_depth = 64;
constexpr std::uint64_t max_scalar_size = 16;
constexpr std::uint64_t max_bit_field_bits = 64;

/// nvcc mangles the names of lambdas and enumerators, and Numba follows its own names with LLVM's in brackets.
std::string readable_name(Dwarf_Die die) {
  const std::string_view name = die_name(die);
  if (name.starts_with("_Z")) return demangle(name);
  const std::size_t llvm_name = std::min(name.find(" ({"), name.find(" (["));
  return std::string(name.substr(0, llvm_name));
}

Type base_type(Dwarf_Die die) {
  Type type{.name = readable_name(die), .size = die_number(die, DW_AT_byte_size).value_or(0)};
  if (type.size == 0 || type.size > max_scalar_size) return type;
  const std::uint64_t encoding = die_number(die, DW_AT_encoding).value_or(0);
  type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char || encoding == DW_ATE_float;
  switch (encoding) {
    case DW_ATE_boolean: type.kind = TypeKind::boolean; break;
    case DW_ATE_signed:
    case DW_ATE_unsigned:
    case DW_ATE_signed_char:
    case DW_ATE_unsigned_char: type.kind = TypeKind::integer; break;
    case DW_ATE_UTF: type.kind = TypeKind::character; break;
    // Beyond eight bytes, DWARF does not tell x87's format from a quad.
    case DW_ATE_float: type.kind = type.size <= sizeof(double) ? TypeKind::floating : TypeKind::word; break;
    default: type.kind = TypeKind::word;
  }
  if (type.name == "char" || type.name == "wchar_t") type.kind = TypeKind::character;
  if (const Type* known = type.kind == TypeKind::floating ? builtin_type(type.name) : nullptr)
    type.format = known->format;
  return type;
}

std::uint64_t element_count(Dwarf_Die subrange) {
  if (const auto count = die_number(subrange, DW_AT_count)) return *count;
  const auto last = die_number(subrange, DW_AT_upper_bound);
  return last ? *last + 1 - die_number(subrange, DW_AT_lower_bound).value_or(0) : 0;
}

/// Unset for a static member, and for a virtual base, whose place varies.
std::optional<std::uint64_t> member_offset(Dwarf_Die member) {
  if (dwarf_hasattr(&member, DW_AT_declaration) != 0) return std::nullopt;
  Dwarf_Attribute attribute;
  if (dwarf_attr(&member, DW_AT_data_member_location, &attribute) == nullptr) return 0;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;  // libdw gives a plain number as one DW_OP_plus_uconst too
  if (dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1) return std::nullopt;
  return operations->atom == DW_OP_plus_uconst ? std::optional(operations->number) : std::nullopt;
}

void place_bit_field(Dwarf_Die die, std::uint64_t bit_count, Member& member) {
  std::uint64_t first_bit = member.offset * 8;
  if (const auto from_top = die_number(die, DW_AT_bit_offset)) {
    first_bit += die_number(die, DW_AT_byte_size).value_or(member.type->size) * 8 - *from_top - bit_count;
  } else {
    first_bit += die_number(die, DW_AT_data_bit_offset).value_or(0);
  }
  member.offset = first_bit / 8;
  member.first_bit = first_bit % 8;
  member.bit_count = std::min(bit_count, max_bit_field_bits);
}

Enumerator enumerator_of(Dwarf_Die die) {
  const std::string name = readable_name(die);
  return {name.substr(name.rfind(':') + 1), die_number(die, DW_AT_const_value).value_or(0)};
}

}  // namespace

const Type& DwarfTypes::referred(Dwarf_Die owner, unsigned depth) {
  const std::optional<Dwarf_Die> die = die_reference(owner, DW_AT_type);
  return die ? cached(*die, depth + 1) : known_type("void");
}

const Type& DwarfTypes::cached(Dwarf_Die die, unsigned depth) {
  if (const auto known = types_.find(die.addr); known != types_.end()) return *known->second;
  if (depth > max_type_depth) return known_type("void");
  const Type& type = read(die, depth);
  types_[die.addr] = &type;
  return type;
}

const Type& DwarfTypes::read(Dwarf_Die die, unsigned depth) {
  switch (dwarf_tag(&die)) {
    case DW_TAG_base_type: {
      const Type& type = store_.add(base_type(die));
      if (die_number(die, DW_AT_encoding) != DW_ATE_complex_float) return type;
      const Type& part = known_type(type.size == 2 * sizeof(float) ? "float" : "double");
      return type.size == 2 * part.size ? store_.renamed(store_.array_of(part, 2), type.name) : type;
    }
    case DW_TAG_typedef: return store_.renamed(referred(die, depth), readable_name(die));
    case DW_TAG_const_type: {
      const Type& type = referred(die, depth);
      const bool is_plain = type.kind != TypeKind::pointer && !type.name.starts_with("const ");
      return is_plain ? store_.renamed(type, "const " + type.name) : type;
    }
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type: return referred(die, depth);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return read_pointer(die, depth);
    case DW_TAG_array_type: return read_array(die, depth);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type: return read_composite(die, depth);
    case DW_TAG_subroutine_type: return store_.add({.name = "function"});
    default: return store_.add({.name = readable_name(die)});
  }
}

const Type& DwarfTypes::read_pointer(Dwarf_Die die, unsigned depth) {
  const Type& pointer = store_.pointer_to(referred(die, depth), die_address_space(die));
  if (dwarf_tag(&die) == DW_TAG_pointer_type) return pointer;
  Type reference = pointer;
  reference.kind = TypeKind::reference;
  return store_.renamed(reference, pointer.target->name + "&");
}

const Type& DwarfTypes::read_array(Dwarf_Die die, unsigned depth) {
  std::vector<Dwarf_Die> bounds = die_children(die);
  std::erase_if(bounds, [](Dwarf_Die& bound) { return dwarf_tag(&bound) != DW_TAG_subrange_type; });
  if (bounds.size() > max_type_depth) return known_type("void");
  const Type* type = &referred(die, depth);
  if (bounds.empty()) return store_.array_of(*type, 0);
  std::ranges::reverse(bounds);
  for (const Dwarf_Die& bound : bounds) type = &store_.array_of(*type, element_count(bound));
  return *type;
}

const Type& DwarfTypes::read_composite(Dwarf_Die die, unsigned depth) {
  if (const auto definition = die_reference(die, DW_AT_signature)) return cached(*definition, depth + 1);
  Type type{.name = readable_name(die), .size = die_number(die, DW_AT_byte_size).value_or(0)};
  if (const Type* small_float = wrapped_float(type.name); small_float != nullptr && small_float->size == type.size) {
    return store_.renamed(*small_float, type.name);
  }
  if (type.name.empty()) type.name = "(unnamed)";
  if (dwarf_hasattr(&die, DW_AT_declaration) != 0) return store_.add({.name = type.name});

  type.parts = [this, die]() -> const TypeParts& { return parts_of(die); };
  type.kind = TypeKind::structure;
  type.is_union = dwarf_tag(&die) == DW_TAG_union_type;
  if (dwarf_tag(&die) == DW_TAG_enumeration_type) {
    const Type& underlying = referred(die, depth);
    type.kind = type.size > 0 && type.size <= sizeof(std::uint64_t) ? TypeKind::enumeration : TypeKind::opaque;
    type.is_signed = underlying.is_integral() ? underlying.is_signed : type.size > 1;  // nvcc does not say
  }
  return store_.add(type);
}

const TypeParts& DwarfTypes::parts_of(Dwarf_Die die) {
  const auto [entry, is_new] = parts_.try_emplace(die.addr);
  TypeParts& parts = entry->second;
  if (!is_new) return parts;
  for (Dwarf_Die& child : die_children(die)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_enumerator) parts.enumerators.push_back(enumerator_of(child));
    if (tag != DW_TAG_member && tag != DW_TAG_inheritance) continue;
    const std::optional<std::uint64_t> offset = member_offset(child);
    if (!offset) continue;
    const std::string_view name = die_name(child);
    Member member{std::string(name.starts_with(formats::base_class_prefix) ? "" : name), &type_of(child), *offset};
    if (const auto bit_count = die_number(child, DW_AT_bit_size)) place_bit_field(child, *bit_count, member);
    parts.members.push_back(std::move(member));
  }
  return parts;
}

}  // namespace gpucore
