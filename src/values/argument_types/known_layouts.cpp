#include "values/argument_types/known_layouts.hpp"

#include <algorithm>
#include <bit>

#include "formats/argument_layouts.hpp"
#include "io/text.hpp"
#include "symbols/names/name_syntax.hpp"
#include "symbols/names/names.hpp"
#include "values/expression/type_names.hpp"

namespace gpucore {
namespace {

using LayoutMember = argument_format::Member;
using argument_format::Coverage;
using argument_format::Layout;
using argument_format::max_dimensions;
using argument_format::MemberKind;
using TemplateArguments = std::vector<std::string_view>;

constexpr std::uint64_t min_alignment = 4;

/// User space ends here on x86-64 and AArch64.
constexpr Address address_limit = Address{1} << 48U;

constexpr std::uint64_t round_up_to(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

std::string substitute_template_argument(std::string_view text, const TemplateArguments& arguments) {
  if (!text.starts_with('$')) return std::string(text);
  const auto index = static_cast<std::size_t>(text[1] - '0');
  return index < arguments.size() ? std::string(arguments[index]).append(text.substr(2)) : "";
}

/// Of "3" or "3ul".
std::optional<unsigned> parse_template_count(std::string_view text) {
  return parse_decimal<unsigned>(text.substr(0, text.find_first_of("ul")));
}

/// A number or a pointer; otherwise null. A char pointer in these structs points at a tensor, not at text.
const Type* find_element_type(std::string_view name, TypeStore& store) {
  const Type& type = type_from_name(name, store);
  if (type.kind != TypeKind::pointer) return type.is_number() ? &type : nullptr;
  return type.target->kind == TypeKind::character ? &store.pointer_to(known_type("void")) : &type;
}

/// The multiplier and shift with which ATen divides by `divisor` (Granlund and Montgomery's method).
bool is_valid_divider(std::uint64_t divisor, std::uint64_t multiplier, std::uint64_t shift) {
  return divisor != 0 && shift < 32 && std::uint64_t{1} << shift == std::bit_ceil(divisor) &&
         multiplier == ((std::bit_ceil(divisor) - divisor) << 32U) / divisor + 1;
}

/// One attempt to read an argument as a layout, with a given operand count and start offset.
class LayoutReader {
 public:
  LayoutReader(const RawArgument& argument, const Layout& layout, std::span<const Type* const> types,
               unsigned operand_count, std::uint64_t start)
      : argument_(argument), operand_count_(operand_count), range_{start, start} {
    std::uint64_t max_alignment = min_alignment;
    for (std::size_t i = 0; i < types.size(); ++i) {
      const LayoutMember& member = layout.members[i];
      Field field{&member, types[i], round_up_to(range_.end, types[i]->size), member.count};
      if (member.count == argument_format::operand_count) field.count = operand_count;
      if (member.count == argument_format::tensor_capacity) {
        field.count =
            operand_count - 1 < layout.tensor_capacities.size() ? layout.tensor_capacities[operand_count - 1] : 0;
      }
      max_alignment = std::max(max_alignment, field.type->size);
      range_.end = field.offset + compute_size(field);
      fields_.push_back(field);
    }
    range_.end = round_up_to(range_.end, max_alignment);
  }

  ByteRange get_range() const { return range_; }

  /// Unset if the bytes cannot be of this layout. The range must lie inside the argument.
  std::optional<DecodedMembers> decode_members() const {
    DecodedMembers decoded{range_};
    std::vector<NamedValue> numbers;
    for (const Field& field : fields_) {
      if (!field.member->is_shown) continue;
      auto& members = field.type->kind == TypeKind::pointer ? decoded.members : numbers;
      if (!decode_field(field, members)) return std::nullopt;
    }
    decoded.members.insert(decoded.members.end(), numbers.begin(), numbers.end());
    return decoded;
  }

 private:
  struct Field {
    const LayoutMember* member = nullptr;
    const Type* type = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t count = 0;
  };

  static std::uint64_t get_divider_size(const Field& field) { return field.type->size == 4 ? 12 : field.type->size; }

  std::uint64_t compute_size(const Field& field) const {
    const std::uint64_t row_size = field.count * field.type->size;
    if (field.member->kind != MemberKind::offset_calculator)
      return field.member->kind == MemberKind::operand_table ? operand_count_ * row_size : row_size;
    return field.type->size + max_dimensions * (get_divider_size(field) + row_size);
  }

  std::uint64_t read_unsigned(std::uint64_t offset, std::uint64_t size) const {
    return unsigned_of(argument_.bytes.subspan(offset, size));
  }

  /// Unset if an element is no value of its type.
  std::optional<std::vector<Value>> read_elements(const Type& type, std::uint64_t offset, std::uint64_t count,
                                                  std::uint64_t stride) const {
    std::vector<Value> elements;
    for (std::uint64_t i = 0; i < count; ++i) {
      const std::uint64_t bits = read_unsigned(offset + i * stride, type.size);
      if ((type.kind == TypeKind::pointer && bits >= address_limit) || (type.kind == TypeKind::boolean && bits > 1))
        return std::nullopt;
      elements.push_back(value_of(type, bits));
    }
    return elements;
  }

  std::optional<std::uint64_t> read_length(const Field& field) const {
    if (field.member->length_member.empty()) return field.count;
    const Field& length =
        *std::ranges::find(fields_, field.member->length_member, [](const Field& other) { return other.member->name; });
    if (length.member->kind == MemberKind::scalar) return read_unsigned(length.offset, length.type->size);
    const std::uint64_t block_count = argument_.grid.grid_size.volume();
    if (block_count == 0 || block_count > length.count) return std::nullopt;
    return std::ranges::max(argument_.bytes.subspan(length.offset, block_count)) + 1U;
  }

  bool decode_field(const Field& field, std::vector<NamedValue>& members) const {
    const std::string name(field.member->name);
    if (field.member->kind == MemberKind::offset_calculator) {
      const std::optional<std::vector<NamedValue>> calculator = decode_offset_calculator(field);
      if (calculator && name.empty()) members = *calculator;
      if (calculator && !name.empty())
        members.push_back({name, make_struct_value("OffsetCalculator", *calculator, argument_.store)});
      return calculator.has_value();
    }
    const std::optional<std::uint64_t> length = read_length(field);
    if (!length || *length > field.count) return false;
    if (*length == 0) return true;
    const bool is_table = field.member->kind == MemberKind::operand_table;
    std::vector<Value> rows;
    for (std::uint64_t row = 0; row < (is_table ? operand_count_ : 1); ++row) {
      const std::uint64_t size = field.type->size;
      const auto elements = read_elements(*field.type, field.offset + row * field.count * size, *length, size);
      if (!elements) return false;
      rows.push_back(field.member->kind == MemberKind::scalar ? elements->front()
                                                              : make_array_value(*elements, argument_.store));
    }
    members.push_back({name, is_table ? make_array_value(rows, argument_.store) : rows.front()});
    return true;
  }

  std::optional<std::vector<NamedValue>> decode_offset_calculator(const Field& field) const {
    const std::uint64_t dimension_count = read_unsigned(field.offset, sizeof(std::int32_t));
    if (dimension_count > max_dimensions) return std::nullopt;
    if (dimension_count == 0) return std::vector<NamedValue>{{"dims", value_of(known_type("int"), 0)}};
    const std::uint64_t size = field.type->size;
    const std::uint64_t divider_size = get_divider_size(field);
    const std::uint64_t dividers = field.offset + size;
    std::vector<Value> sizes;
    std::vector<Value> strides;
    for (std::uint64_t dimension = 0; dimension < dimension_count; ++dimension) {
      const auto read_part = [&](unsigned index) {
        return read_unsigned(dividers + dimension * divider_size + index * size, size);
      };
      if (divider_size != size && !is_valid_divider(read_part(0), read_part(1), read_part(2))) return std::nullopt;
      sizes.push_back(value_of(*field.type, read_part(0)));
      const std::uint64_t row_offset = dividers + max_dimensions * divider_size + dimension * field.count * size;
      const auto row = read_elements(*field.type, row_offset, field.count, size);
      if (!row) return std::nullopt;
      strides.push_back(make_array_value(*row, argument_.store));
    }
    return std::vector<NamedValue>{{"sizes", make_array_value(sizes, argument_.store)},
                                   {"strides", make_array_value(strides, argument_.store)}};
  }

  const RawArgument& argument_;
  unsigned operand_count_;
  ByteRange range_;
  std::vector<Field> fields_;
};

std::optional<DecodedMembers> match_layout(const RawArgument& argument, const Layout& layout,
                                           const TemplateArguments& template_arguments) {
  std::vector<const Type*> types;
  for (const LayoutMember& member : layout.members) {
    types.push_back(find_element_type(substitute_template_argument(member.type, template_arguments), argument.store));
    if (types.back() == nullptr || types.back()->size > sizeof(std::uint64_t)) return std::nullopt;
  }
  const std::uint64_t size = argument.bytes.size();
  std::vector<LayoutReader> candidates;
  if (layout.coverage == Coverage::prefix) {
    for (unsigned count = 1; count <= argument_format::max_operands; ++count) {
      LayoutReader reader(argument, layout, types, count, 0);
      if (size - reader.get_range().end <= argument_format::max_functor_size) {
        candidates.push_back(std::move(reader));
        break;
      }
    }
  } else {
    const unsigned count =
        parse_template_count(substitute_template_argument(layout.operand_count_argument, template_arguments))
            .value_or(1);
    const std::uint64_t min_size = LayoutReader(argument, layout, types, count, 0).get_range().end;
    if (count == 0 || min_size > size) return std::nullopt;
    // A suffix can start at either of two offsets that the padding inside it makes equivalent.
    const std::uint64_t first_start = size - min_size - std::min(size - min_size, min_alignment);
    for (std::uint64_t start = first_start; start <= size - min_size + min_alignment; start += min_alignment) {
      LayoutReader reader(argument, layout, types, count, start);
      if (reader.get_range().end == size && (start == 0 || layout.coverage == Coverage::suffix))
        candidates.push_back(std::move(reader));
    }
  }
  std::optional<DecodedMembers> match;
  for (const LayoutReader& candidate : candidates) {
    std::optional<DecodedMembers> decoded = candidate.decode_members();
    if (decoded && match) return std::nullopt;
    if (decoded) match = std::move(decoded);
  }
  return match;
}

}  // namespace

const Type* find_array_type(const RawArgument& argument) {
  const std::string name = without_silent_namespaces(argument.type_name);
  if (!starts_with_any(name, argument_format::array_templates)) return nullptr;
  const TemplateArguments arguments = list_items(name_components(name).back().arguments.value_or(""));
  if (arguments.size() != 2) return nullptr;
  const Type* element = find_element_type(arguments[0], argument.store);
  const unsigned count = parse_template_count(arguments[1]).value_or(0);
  if (element == nullptr || count * element->size != argument.bytes.size()) return nullptr;
  return &argument.store.renamed(argument.store.array_of(*element, count), argument.type_name);
}

std::optional<DecodedMembers> decode_known_layout(const RawArgument& argument) {
  const std::string_view name = argument.type_name;
  if (!name.starts_with("at::") && !name.starts_with("OffsetCalculator<")) return std::nullopt;
  std::vector<NameComponent> components = name_components(name);
  const bool is_lambda = components.back().name.starts_with("{lambda");
  if (is_lambda) components.pop_back();
  if (is_lambda && components.size() > 1 && components.back().name == "operator()") components.pop_back();
  for (const Layout& layout : argument_format::layouts) {
    if (layout.name == components.back().name && layout.is_lambda == is_lambda)
      return match_layout(argument, layout, list_items(components.back().arguments.value_or("")));
  }
  return std::nullopt;
}

}  // namespace gpucore
