#include "crash/threads/ranges.hpp"

#include <algorithm>

#include "dump/coordinates.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_listed_ranges = 8;

template <class T, class GetSuccessor>
std::vector<Range<T>> merge_consecutive(std::vector<T> values, GetSuccessor get_successor) {
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  std::vector<Range<T>> ranges;
  for (const T& value : values) {
    if (!ranges.empty() && (value == ranges.back().last || value == get_successor(ranges.back().last))) {
      ranges.back().last = value;
    } else {
      ranges.push_back({value, value});
    }
  }
  return ranges;
}

template <class T, class FormatValue>
std::string format_range_list(const std::vector<Range<T>>& ranges, FormatValue format_value) {
  std::vector<std::string> parts;
  for (const Range<T>& range : std::span(ranges).first(std::min(ranges.size(), max_listed_ranges))) {
    parts.push_back(range.first == range.last ? format_value(range.first)
                                              : format_value(range.first) + "-" + format_value(range.last));
  }
  const std::size_t omitted_count = ranges.size() - parts.size();
  return join_strings(parts, ", ") + (omitted_count > 0 ? " and " + counted(omitted_count, "more range") : "");
}

}  // namespace

NumberRanges make_ranges(std::vector<std::int64_t> numbers) {
  return merge_consecutive(std::move(numbers), [](std::int64_t number) { return number + 1; });
}

CoordinateRanges make_ranges(std::vector<Dim3> coordinates, Dim3 size) {
  return merge_consecutive(std::move(coordinates), [bounds = get_ordering_size(size)](Dim3 index) {
    if (index.x + 1 < bounds.x) return Dim3{index.x + 1, index.y, index.z};
    return index.y + 1 < bounds.y ? Dim3{0, index.y + 1, index.z} : Dim3{0, 0, index.z + 1};
  });
}

NumberRanges make_ranges(LaneMask lanes) {
  std::vector<std::int64_t> numbers;
  for (unsigned lane = 0; lane < lanes_per_warp; ++lane) {
    if (has_lane(lanes, lane)) numbers.push_back(lane);
  }
  return make_ranges(std::move(numbers));
}

std::string format_ranges(const NumberRanges& ranges) {
  return format_range_list(ranges, [](std::int64_t number) { return std::to_string(number); });
}

std::string format_ranges(const CoordinateRanges& ranges) {
  return format_range_list(ranges, [](Dim3 coordinates) { return to_text(coordinates); });
}

}  // namespace gpucore
