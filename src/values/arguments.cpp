#include "values/arguments.hpp"

#include <algorithm>

#include "io/format.hpp"
#include "symbols/function_info.hpp"
#include "symbols/names/names.hpp"
#include "values/argument_types/inferred_type.hpp"
#include "values/argument_types/triton_names.hpp"
#include "values/describe.hpp"
#include "values/expression/type_names.hpp"
#include "values/frame_plan.hpp"
#include "values/gpu_memory.hpp"

namespace gpucore {
namespace {

/// CUDA allows 32,764 bytes of parameters.
constexpr std::uint32_t max_argument_size = 1 << 15;
constexpr unsigned max_pointer_depth = 16;
constexpr std::size_t max_parts_searched = 1 << 14;

/// A struct with decoded members gets a longer summary than one of raw words.
constexpr std::size_t decoded_summary_width = 200;

struct Parameter {
  std::string name;
  const Type* type = nullptr;  ///< Opaque if no more than its name is known.
  ParameterSlot slot;
};

/// Empty unless the declarations account for the slots exactly. Numba passes each field of an array in its own slot.
std::vector<Parameter> from_dwarf(const DebugIndex& index, const CodeLocation& kernel,
                                  std::span<const ParameterSlot> slots) {
  if (kernel.cubin->debug_level() != DebugLevel::full) return {};
  const std::vector<SourceFrame>& frames = kernel.cubin->frames_at(kernel.function->address);
  const std::vector<Dwarf_Die> scopes =
      frames.empty() ? std::vector<Dwarf_Die>() : scope_dies(*kernel.cubin, frames.back());
  std::vector<Parameter> parameters;
  for (const Declaration& declaration : declarations_in(scopes, kernel.function->address, index.dwarf_types())) {
    if (!declaration.is_parameter) break;
    if (slots.empty()) return {};
    ParameterSlot slot = {slots.front().offset, 0};
    for (; !slots.empty() && slot.size < declaration.type->size; slots = slots.subspan(1)) {
      slot.size = slots.front().offset + slots.front().size - slot.offset;
    }
    if (slot.size != declaration.type->size) return {};
    parameters.push_back({declaration.name, declaration.type, slot});
  }
  return slots.empty() ? parameters : std::vector<Parameter>();
}

std::vector<Parameter> from_symbol(const DebugIndex& index, const Function& kernel,
                                   std::span<const ParameterSlot> slots) {
  TypeStore& store = index.types();
  std::vector<std::string> names = parameter_types(kernel.name).value_or(std::vector<std::string>());
  if (names.size() != slots.size()) names.assign(slots.size(), "");
  std::vector<Parameter> parameters;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Type& type = type_from_name(names[i], store);
    const bool fits = type.size == slots[i].size;
    parameters.push_back({unnamed_parameter(i), &store.renamed(fits ? type : Type(), names[i]), slots[i]});
  }
  return parameters;
}

Value read_argument(const DebugIndex& index, const Grid& grid, const Parameter& parameter,
                    const ParameterLayout& layout, std::optional<Bytes> recorded, PaddingPolicy padding) {
  const Dump& dump = index.code().dump();
  const Address address = Address{layout.bank_offset} + parameter.slot.offset;
  if (parameter.slot.size > max_argument_size) return missing_value(*parameter.type, absent::unknown_location);
  Value value = value_at(*parameter.type, {AddressSpace::parameter, address});
  value.bytes.resize(parameter.slot.size);
  if (recorded && std::uint64_t{parameter.slot.offset} + parameter.slot.size <= recorded->size()) {
    std::ranges::copy(recorded->subspan(parameter.slot.offset, parameter.slot.size), value.bytes.begin());
  } else if (recorded || !dump.read(grid.parameters, address - grid.parameter_offset, value.bytes)) {
    return missing_value(*parameter.type, absent::not_dumped);
  }
  if (value.type->kind == TypeKind::opaque) {
    const RawArgument argument{
        dump, grid, index.types(), value.type->name, value.bytes, static_cast<std::uint32_t>(address)};
    infer_argument_type(
        argument, [&]() -> const auto& { return index.get_constant_reads(grid, layout); }, padding, value);
  }
  return value;
}

struct PointerSearch {
  std::vector<PointerArgument> found;
  std::size_t parts_left = max_parts_searched;

  /// Decoded members have no address. They are listed in the order of their offsets, so each is the next word of the
  /// argument that has its value.
  void search_argument(const std::string& name, const Value& argument) {
    const std::size_t first_index = found.size();
    search(name, argument, 0);
    std::uint64_t offset = 0;
    for (PointerArgument& pointer : std::span(found).subspan(first_index)) {
      for (; !pointer.bank_offset && argument.place && offset + sizeof(Address) <= argument.type->size;
           offset += sizeof(Address)) {
        if (unsigned_of(Bytes(argument.bytes).subspan(offset)) == pointer.address)
          pointer.bank_offset = argument.place->address + offset;
      }
    }
  }

  void search(const std::string& name, const Value& value, unsigned depth) {
    const Type& type = *value.type;
    if (value.bytes.empty() || depth > max_pointer_depth || parts_left == 0) return;
    --parts_left;
    if (type.kind == TypeKind::array) return search_elements(name, value, depth);
    if (type.target != nullptr) {
      const std::string_view element = unqualified_name(*type.target);
      found.push_back({name, unsigned_of(value.bytes), std::string(element == "void" ? "" : element), type.target->size,
                       type.kind != TypeKind::word, value.place ? std::optional(value.place->address) : std::nullopt});
    }
    for (const Member& member : flat_members(type)) {
      const std::string path = format_text("{}{}{}", name, member.name.starts_with('+') ? "" : ".", member.name);
      search(path, part_of(value, member.offset, *member.type), depth + 1);
    }
  }

  void search_elements(const std::string& name, const Value& array, unsigned depth) {
    const Type& element = *array.type->target;
    for (std::uint64_t i = 0; i < array.type->count && !element.is_number() && element.size != 0; ++i) {
      search(format_text("{}[{}]", name, i), part_of(array, i * element.size, element), depth + 1);
    }
  }
};

std::vector<NamedValue> get_shown_arguments(const DebugIndex& index, const Grid& grid, std::optional<Bytes> recorded) {
  return recorded ? read_arguments(index, grid, recorded, PaddingPolicy::omit) : index.get_arguments(grid);
}

}  // namespace

std::vector<NamedValue> read_arguments(const DebugIndex& index, const Grid& grid, std::optional<Bytes> recorded,
                                       PaddingPolicy padding) {
  const CodeLocation kernel = index.code().kernel(grid);
  const std::optional<ParameterLayout> layout =
      kernel ? parameter_layout(*kernel.cubin, *kernel.function) : std::nullopt;
  if (!layout) return {};
  std::vector<Parameter> parameters = from_dwarf(index, kernel, layout->slots);
  if (parameters.empty()) parameters = from_symbol(index, *kernel.function, layout->slots);
  std::vector<NamedValue> values;
  values.reserve(parameters.size());
  for (const Parameter& parameter : parameters) {
    values.push_back({parameter.name, read_argument(index, grid, parameter, *layout, recorded, padding)});
  }
  if (const SourceOptions* sources = index.get_source_options()) name_triton_arguments(kernel, *sources, values);
  return values;
}

std::vector<Variable> kernel_arguments(const DebugIndex& index, const Grid& grid, std::optional<Bytes> recorded) {
  const GlobalMemory memory(index.code().dump());
  std::vector<Variable> arguments;
  for (const auto& [name, value] : get_shown_arguments(index, grid, recorded)) {
    ValueLimits limits{.shows_binary_strings = false};  // Libraries pass tensors as char pointers.
    if (has_decoded_members(value)) limits.summary_width = decoded_summary_width;
    arguments.push_back(describe(name, value, memory, limits));
    arguments.back().is_parameter = true;
  }
  return arguments;
}

std::vector<PointerArgument> pointer_arguments(const DebugIndex& index, const Grid& grid,
                                               std::optional<Bytes> recorded) {
  PointerSearch pointers;
  for (const auto& [name, value] : get_shown_arguments(index, grid, recorded)) pointers.search_argument(name, value);
  return std::move(pointers.found);
}

}  // namespace gpucore
