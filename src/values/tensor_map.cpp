#include "values/tensor_map.hpp"

#include <algorithm>

#include "formats/address_spaces.hpp"

namespace gpucore {

Address TensorMap::compute_end() const {
  Address end = address + dimensions.front().stride;
  for (const TensorDimension& dimension : dimensions) end += (dimension.extent - 1) * dimension.stride;
  return end;
}

std::optional<TensorMap> parse_tensor_map(const tensor_map_format::Descriptor& descriptor) {
  using namespace tensor_map_format;
  const auto get_field = [&](Field field) { return descriptor.flags >> field.shift & field.mask; };
  const auto get_item = [](std::uint32_t packed, unsigned index, unsigned bit_count) {
    return packed >> (index * bit_count) & ((1U << bit_count) - 1);
  };
  const unsigned rank = get_field(rank_field) + 1;
  const unsigned element_type = get_field(element_type_field);
  if (get_field(im2col_field) != 0 || get_field(interleave_field) != 0 || rank > max_rank ||
      element_type >= element_sizes.size()) {
    return std::nullopt;
  }
  const std::uint32_t element_strides = descriptor.element_strides[0] | std::uint32_t{descriptor.element_strides[1]}
                                                                            << 8U;
  TensorMap map{descriptor.address};
  for (unsigned i = 0; i < rank; ++i) {
    TensorDimension dimension{std::uint64_t{descriptor.extents.at(i)} + 1, element_sizes.at(element_type),
                              descriptor.box.at(i) + 1U};
    if (i != 0) {
      const std::uint64_t high_bits = get_item(descriptor.stride_high_bits, i - 1, stride_high_bit_count);
      dimension.stride = (high_bits << 32U | descriptor.strides.at(i - 1)) * stride_unit;
      dimension.element_stride = get_item(element_strides, i, element_stride_bit_count) + 1;
    }
    map.dimensions.push_back(dimension);
  }
  return map;
}

std::vector<AddressRange> compute_box_rows(const TensorMap& map, std::span<const std::int32_t> coordinates) {
  constexpr std::size_t max_row_count = address_format::max_shared_size / address_format::bulk_unit;
  if (coordinates.size() != map.dimensions.size()) return {};
  std::vector<AddressRange> rows;
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    const TensorDimension& dimension = map.dimensions[i];
    const std::int64_t end =
        std::min(std::int64_t{coordinates[i]} + dimension.box_extent, static_cast<std::int64_t>(dimension.extent));
    if (i == 0) {
      const std::int64_t start = std::max(coordinates[0], 0);
      if (start < end) rows = {{map.address + start * dimension.stride, map.address + end * dimension.stride}};
      continue;
    }
    std::vector<AddressRange> expanded;
    for (std::int64_t index = coordinates[i]; index < end; index += dimension.element_stride) {
      if (index < 0) continue;
      if (expanded.size() + rows.size() > max_row_count) return {};
      for (const AddressRange& row : rows)
        expanded.push_back({row.start + index * dimension.stride, row.end + index * dimension.stride});
    }
    rows = std::move(expanded);
  }
  std::ranges::sort(rows, {}, &AddressRange::start);
  return rows;
}

}  // namespace gpucore
