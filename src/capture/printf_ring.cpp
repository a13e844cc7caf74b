#include "capture/printf_ring.hpp"

#include <algorithm>
#include <numeric>

#include "formats/printf_buffer.hpp"
#include "io/byte_reader.hpp"

namespace gpucore::capture {
namespace {

constexpr std::uint64_t max_ring_mapping_size = 64 << 20;

/// A small ring shares its mapping with the driver's counters, which come first.
constexpr std::uint64_t max_ring_offset = 4096;

bool is_chunk_mark(std::uint64_t word) {
  return word == printf_format::first_chunk_mark || word == printf_format::later_chunk_mark;
}

}  // namespace

std::optional<PrintfRing> parse_printf_ring(Address start, Bytes contents) {
  using printf_format::chunk_size;
  std::uint64_t used_size = 0;
  std::uint64_t capacity = 0;
  std::uint64_t head = 0;
  for (ByteReader reader(contents, "the printf ring"); reader.remaining() >= chunk_size;) {
    const std::uint64_t offset = reader.offset();
    const auto record = reader.part(chunk_size).read<printf_format::RecordHeader>();
    if (is_chunk_mark(record.mark)) used_size = reader.offset();
    if (record.mark != printf_format::first_chunk_mark || record.position <= offset) continue;
    // A position exceeds its offset by a multiple of the capacity, and the ring holds at most two consecutive laps.
    capacity = std::gcd(capacity, record.position - offset);
    head = std::max(head, record.position + (std::uint64_t{record.size} + chunk_size - 1) / chunk_size * chunk_size);
  }
  if (capacity > contents.size() && capacity % used_size == 0) capacity = used_size;  // a later lap has just ended
  if (capacity == 0 || capacity < used_size || capacity > contents.size() || capacity % chunk_size != 0) {
    return std::nullopt;
  }
  return PrintfRing{{start, capacity}, head};
}

std::optional<PrintfRing> find_printf_ring(const FaultedProcess& process) {
  std::vector<AddressRange> candidates;
  for (const AddressRange& mapping : process.find_driver_mappings()) {
    for (std::uint64_t offset = 0; offset < max_ring_offset; offset += printf_format::chunk_size) {
      std::uint64_t word = 0;
      if (!process.read_memory(mapping.start + offset, bytes_of(word))) break;
      if (!is_chunk_mark(word)) continue;
      candidates.push_back({mapping.start + offset, mapping.size - offset});
      break;
    }
  }
  if (candidates.size() != 1 || candidates.front().size > max_ring_mapping_size) return std::nullopt;
  std::vector<std::uint8_t> contents(candidates.front().size);
  if (!process.read_memory(candidates.front().start, contents)) return std::nullopt;
  return parse_printf_ring(candidates.front().start, contents);
}

}  // namespace gpucore::capture
