#include "analysis/recording/index_buffers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "analysis/recording/launch_description.hpp"
#include "dump/memory_scan.hpp"
#include "io/byte_reader.hpp"
#include "trace/allocations.hpp"

namespace gpucore {
namespace {

/// A scan that stops at once, as one of floating-point data does, reads little.
constexpr std::uint64_t first_chunk_size = 64;
constexpr std::uint64_t max_chunk_size = 1 << 20;

constexpr std::size_t max_searched_buffers = 16;

/// Row sizes that fit an offset are tried in turn. More than this many means that the index is barely out of range.
constexpr std::uint64_t max_row_size_count = 4096;

/// Padding in a table of indices.
constexpr std::int64_t padding_index = -1;

/// Of the aligned bytes around an element.
constexpr std::uint64_t neighborhood_size = 128;

/// An array of 4-byte indices seldom has this many nonzero elements that are each followed by a zero, and no other.
constexpr std::size_t min_wide_element_count = 4;

template <class Integer>
std::int64_t load_integer(const std::uint8_t* bytes) {
  Integer value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::int64_t load_element(const std::uint8_t* bytes, unsigned size) {
  switch (size) {
    case sizeof(std::int64_t): return load_integer<std::int64_t>(bytes);
    case sizeof(std::int32_t): return load_integer<std::int32_t>(bytes);
    case sizeof(std::int16_t): return load_integer<std::int16_t>(bytes);
    default: return *bytes;
  }
}

/// Whether some row size makes `index` the only invalid one, and the cause of `offset`.
bool has_fitting_row_size(std::int64_t index, std::uint64_t max_other_index, std::int64_t offset,
                          std::uint64_t buffer_size) {
  if ((index < 0) != (offset < 0) || index == 0) return false;
  const std::uint64_t count = compute_magnitude(index);
  const std::uint64_t distance = compute_magnitude(offset);
  if (distance / 2 < buffer_size) return false;
  const std::uint64_t min_size = (distance - buffer_size) / count + 1;
  const std::uint64_t max_size =
      std::min((distance + buffer_size) / count, buffer_size / std::max<std::uint64_t>(max_other_index, 1));
  if (max_size < min_size || max_size - min_size >= max_row_size_count) return false;
  for (std::uint64_t size = min_size; size <= max_size; ++size) {
    if (buffer_size % size == 0) return true;
  }
  return false;
}

}  // namespace

template <class Visitor>
bool IndexScanner::visit_elements(IndexRange range, Visitor visit) {
  const unsigned size = range.element_size;
  if (!std::has_single_bit(size) || size > sizeof(std::int64_t) || range.last - range.first >= remaining_bytes_)
    return false;
  const std::uint64_t total_size = (range.last - range.first) / size * size + size;
  std::vector<std::uint8_t> chunk;
  for (std::uint64_t offset = 0; offset < total_size; offset += chunk.size()) {
    chunk.resize(std::min(std::clamp(offset, first_chunk_size, max_chunk_size), total_size - offset));
    remaining_bytes_ -= std::min<std::uint64_t>(remaining_bytes_, chunk.size());
    const std::optional<std::vector<Extent>> runs = scan_global_memory(dump_, range.first + offset, chunk);
    if (!runs) return false;
    for (const Extent& run : *runs) {
      for (std::size_t position = (run.offset + size - 1) / size * size; position + size <= run.offset + run.size;
           position += size) {
        if (!visit(range.first + offset + position, load_element(chunk.data() + position, size))) return false;
      }
    }
  }
  return true;
}

void IndexScanner::mark_used(Address element, unsigned element_size) const {
  std::uint64_t value = 0;
  dump_.read_global(element, bytes_of(value).first(std::min<std::size_t>(element_size, sizeof value)));
}

const std::vector<Address>& IndexScanner::find_extreme_elements(IndexRange range) {
  const auto [entry, is_new] = extreme_elements_.try_emplace(range);
  if (!is_new) return entry->second;
  std::pair greatest{std::numeric_limits<std::int64_t>::min(), range.first};
  std::pair least{std::numeric_limits<std::int64_t>::max(), range.first};
  const bool is_complete = visit_elements(range, [&](Address address, std::int64_t value) {
    if (value > greatest.first) greatest = {value, address};
    if (value < least.first) least = {value, address};
    return true;
  });
  if (is_complete) entry->second = {greatest.second, least.second};
  for (const Address element : entry->second) mark_used(element, range.element_size);
  return entry->second;
}

std::optional<IndexLoad> IndexScanner::find_outlier(IndexRange range, std::int64_t offset, std::uint64_t buffer_size) {
  IndexLoad outlier{.address = range.first, .size = range.element_size, .is_from_search = true};
  std::int64_t outlier_value = 0;
  std::uint64_t max_other_index = 0;
  Address max_other_element = range.first;
  const bool is_complete = visit_elements(range, [&](Address address, std::int64_t value) {
    if (value == padding_index) return true;
    if (outlier_value >= 0 && (value < 0 || value > outlier_value)) {
      std::swap(address, outlier.address);
      std::swap(value, outlier_value);
    }
    if (static_cast<std::uint64_t>(value) > max_other_index) {
      max_other_index = static_cast<std::uint64_t>(value);
      max_other_element = address;
    }
    return max_other_index <= buffer_size;
  });
  mark_used(outlier.address, range.element_size);
  mark_used(max_other_element, range.element_size);
  if (!is_complete || !has_fitting_row_size(outlier_value, max_other_index, offset, buffer_size)) return std::nullopt;
  outlier.value = outlier_value;
  return outlier;
}

std::optional<IndexLoad> IndexScanner::find_outlier(const trace::Lifetime& indices, std::int64_t offset,
                                                    std::uint64_t buffer_size) {
  const auto search = [&](unsigned size) -> std::optional<IndexLoad> {
    if (indices.size % size != 0 || indices.size <= size) return std::nullopt;
    return find_outlier({indices.address, indices.address + indices.size - size, size}, offset, buffer_size);
  };
  std::optional<IndexLoad> load = search(sizeof(std::int64_t));
  if (!load) return search(sizeof(std::int32_t));
  // 4-byte indices of which every second one is 0 look the same.
  if (load->value == static_cast<std::int32_t>(load->value.value_or(0)))
    load->size = infer_element_size(dump_, load->address);
  return load;
}

std::optional<IndexLoad> search_invalid_index(const Dump& dump, const trace::Recording& recording,
                                              const trace::Execution& execution, const Allocation& buffer,
                                              Address address) {
  std::vector<const trace::Lifetime*> candidates;
  for (const trace::PointerWord& word : trace::list_pointer_words(*execution.work)) {
    if (candidates.size() == max_searched_buffers) break;
    const trace::Lifetime* candidate = find_argument_buffer(recording, word.value, execution);
    if (candidate != nullptr && candidate->address != buffer.address &&
        candidate->is_live_at(execution.get_argument_sequence()) &&
        std::ranges::find(candidates, candidate) == candidates.end()) {
      candidates.push_back(candidate);
    }
  }
  std::ranges::stable_sort(candidates, {}, &trace::Lifetime::size);

  IndexScanner scanner(dump);
  std::optional<IndexLoad> found;
  for (const trace::Lifetime* candidate : candidates) {
    const auto load =
        scanner.find_outlier(*candidate, static_cast<std::int64_t>(address - buffer.address), buffer.size);
    if (load && found) return std::nullopt;
    if (load) found = load;
  }
  return found;
}

std::optional<std::uint64_t> infer_element_size(const Dump& dump, Address address) {
  if (address % sizeof(std::int64_t) != 0) return sizeof(std::int32_t);
  const auto fits_one_word = [](std::int64_t value) { return value == static_cast<std::int32_t>(value); };
  std::int64_t own_value = 0;
  if (dump.read_global(address, bytes_of(own_value)) != MemoryStatus::ok) return std::nullopt;
  if (!fits_one_word(own_value)) return sizeof(std::int32_t);

  // Allocations are aligned more coarsely, so other words are of this buffer or of the padding after it.
  std::size_t nonzero_count = 0;
  for (std::uint64_t offset = 0; offset < neighborhood_size; offset += sizeof(std::int64_t)) {
    std::int64_t value = 0;
    if (dump.read_global(address - address % neighborhood_size + offset, bytes_of(value)) != MemoryStatus::ok) continue;
    if (!fits_one_word(value)) return std::nullopt;
    nonzero_count += value != 0 ? 1 : 0;
  }
  return nonzero_count >= min_wide_element_count ? std::optional<std::uint64_t>(sizeof(std::int64_t)) : std::nullopt;
}

}  // namespace gpucore
