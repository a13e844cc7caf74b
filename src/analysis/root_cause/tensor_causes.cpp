#include "analysis/root_cause/tensor_causes.hpp"

#include <algorithm>
#include <functional>

#include "analysis/attribution/bulk_copies.hpp"
#include "analysis/root_cause/global_causes.hpp"
#include "messages/catalog/root_cause.hpp"
#include "symbols/function_info.hpp"
#include "values/tensor_map.hpp"
#include "values/value.hpp"

namespace gpucore {
namespace {

using enum RootCause;

Diagnostic describe_parameter_offset(const AccessContext& context, std::uint64_t bank_offset) {
  const CodeLocation kernel = context.evidence->get_code_map().kernel(context.get_grid());
  const auto layout = kernel ? parameter_layout(*kernel.cubin, *kernel.function) : std::nullopt;
  const std::vector<NamedValue>& arguments = context.evidence->get_debug_index().get_arguments(context.get_grid());
  for (std::size_t i = 0; layout && arguments.size() == layout->slots.size() && i < arguments.size(); ++i) {
    const SymbolName name{arguments[i].name};
    const std::uint64_t offset = bank_offset - layout->bank_offset - layout->slots[i].offset;
    if (offset < layout->slots[i].size)
      return offset == 0 ? messages::map_in_argument(name) : messages::map_inside_argument(name, {offset});
  }
  return messages::map_in_bank({0});
}

/// Where the tensor map at `address` is stored: "in arg6".
Diagnostic describe_map_storage(const AccessContext& context, const StoredTensorMap& map, Address address) {
  if (map.bank == nullptr) return messages::map_in_global({address});
  return map.bank->number == 0 ? describe_parameter_offset(context, address - map.bank->address)
                               : messages::map_in_bank({map.bank->number});
}

/// The bytes that one copy transfers, including those that the extents clip.
std::uint64_t compute_box_size(const TensorMap& map) {
  std::uint64_t size = map.dimensions.front().stride * map.dimensions.front().box_extent;
  for (const TensorDimension& dimension : std::span(map.dimensions).subspan(1))
    size *= (dimension.box_extent + dimension.element_stride - 1) / dimension.element_stride;
  return size;
}

/// "4096 x 4096"
template <class Values, class Projection>
Phrase describe_tuple(const Values& values, const Message<Phrase, Phrase>& separator, Projection project) {
  Phrase text;
  for (const auto& value : values) {
    Phrase item = make_phrase(messages::tuple_item({static_cast<std::int64_t>(std::invoke(project, value))}));
    text = text.items.empty() ? std::move(item) : make_phrase(separator(std::move(text), std::move(item)));
  }
  return text;
}

/// The hardware clips a copy to the map's extents, so no coordinate is invalid: an index error is one in the map.
Explanation rank_tensor_causes(const AccessContext& context, const GlobalAccess& access,
                               const Diagnostic& observation) {
  std::vector<RootCause> causes = explain_global_access(context, access).root_causes;
  std::vector<RootCause> unique;
  for (RootCause cause : causes) {
    if (cause == invalid_index || cause == integer_overflow) cause = buffer_overrun;
    if (std::ranges::find(unique, cause) == unique.end()) unique.push_back(cause);
  }
  return make_explanation(observation, std::move(unique));
}

}  // namespace

TensorFault explain_tensor_copy(const AccessContext& context, const LaneAccess& lane) {
  const std::optional<StoredTensorMap> stored = read_tensor_map(*lane.thread, lane.address.ones);
  if (!stored) return {.explanation = {{}, {messages::tensor_map_not_dumped({lane.address.ones})}}};
  const FaultSpread spread = compute_fault_spread(*context.warp);
  TensorFault fault{stored->descriptor.address};
  std::vector<Diagnostic> evidence;
  if (const std::optional<TensorMap> map = parse_tensor_map(stored->descriptor)) {
    const std::vector<std::int32_t> coordinates =
        read_coordinates(*context.instruction, lane.replay->registers.uniform);
    const std::vector<AddressRange> rows = compute_box_rows(*map, coordinates);
    fault.address = find_invalid_byte(context, lane);
    const auto& sources = context.instruction->sources;
    if (!sources.empty() && sources[0].words == map->dimensions.size()) fault.box_size = compute_box_size(*map);
    evidence.push_back(
        messages::tensor_shape(describe_tuple(map->dimensions, messages::tuple_product, &TensorDimension::extent),
                               {map->dimensions.front().stride}, {map->compute_end() - map->address},
                               describe_tuple(map->dimensions, messages::tuple_product, &TensorDimension::box_extent)));
    if (!rows.empty()) {
      evidence.push_back(messages::tensor_box(
          make_phrase(lane.replay->may_have_repeated ? messages::last_copy() : messages::this_copy()),
          describe_tuple(coordinates, messages::tuple_sequence, std::identity{}), {rows.front().start},
          {rows.back().end - 1}));
    }
  }
  if (spread.is_widespread() || spread.is_localized()) evidence.push_back(spread.describe());

  const Diagnostic location = messages::in_tensor(
      {stored->descriptor.address}, make_phrase(describe_map_storage(context, *stored, lane.address.ones)));
  fault.explanation =
      rank_tensor_causes(context, {.address = fault.address, .base = fault.tensor_address, .spread = spread},
                         messages::tensor_copy_faulted(make_phrase(location)));
  fault.explanation.diagnostics.push_back(location);
  fault.explanation.diagnostics.insert(fault.explanation.diagnostics.end(), evidence.begin(), evidence.end());
  return fault;
}

}  // namespace gpucore
