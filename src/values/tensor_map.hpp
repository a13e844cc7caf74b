// A decoded CUtensorMap, and the memory that a copy through it accesses.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/tensor_map.hpp"
#include "gpucore/basics.hpp"

namespace gpucore {

struct TensorDimension {
  std::uint64_t extent = 0;  ///< In elements.
  std::uint64_t stride = 0;  ///< In bytes.
  std::uint32_t box_extent = 0;
  std::uint32_t element_stride = 1;
};

struct TensorMap {
  Address address = 0;
  std::vector<TensorDimension> dimensions;  ///< The contiguous one first. Its stride is the element size.

  /// One past the last byte that the map describes.
  Address compute_end() const;
};

/// Unset for an im2col or interleaved map, or one of an unknown element type.
std::optional<TensorMap> parse_tensor_map(const tensor_map_format::Descriptor& descriptor);

struct AddressRange {
  Address start = 0;
  Address end = 0;
};

/// The rows of the box at `coordinates`, clipped to the extents, in ascending order. Empty if the box is wholly
/// outside them, or has more rows than fit in shared memory.
std::vector<AddressRange> compute_box_rows(const TensorMap& map, std::span<const std::int32_t> coordinates);

}  // namespace gpucore
