#include "analysis/output/printf_buffer.hpp"

#include <algorithm>

#include "dump/capture_sections.hpp"
#include "formats/printf_buffer.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "messages/catalog/dump.hpp"
#include "symbols/cubin.hpp"

namespace gpucore {
namespace {

using namespace printf_format;

constexpr std::string_view record_description = "a record of the printf buffer";
constexpr std::uint64_t mark_size = sizeof(first_chunk_mark);
constexpr std::uint64_t max_driver_bytes = 4096;
constexpr std::uint64_t max_ring_bytes = 64 << 20;
constexpr std::uint64_t max_record_chunks = 256;
constexpr std::uint64_t max_block_size = 64 << 10;

template <class T>
std::optional<T> read_value(const Dump& dump, Address address) {
  T value;
  return dump.read_global(address, bytes_of(value)) == MemoryStatus::ok ? std::optional(value) : std::nullopt;
}

struct Ring {
  Address start = 0;
  std::uint64_t capacity = 0;
  std::uint64_t head = 0;
};

std::optional<Ring> read_ring_descriptor(const Dump& dump, Address address) {
  const auto descriptor = read_value<Descriptor>(dump, address);
  if (!descriptor || descriptor->capacity == 0 || descriptor->capacity % chunk_size != 0) return std::nullopt;
  const auto mark = read_value<std::uint64_t>(dump, descriptor->ring);
  if (mark != first_chunk_mark && mark != later_chunk_mark) return std::nullopt;
  const auto head = read_value<std::uint64_t>(dump, descriptor->head);
  if (!head || *head < descriptor->capacity || *head % chunk_size != 0) return std::nullopt;
  return Ring{descriptor->ring, descriptor->capacity, *head};
}

/// Tries each word of the driver's part of bank 0, since the offsets differ between architectures. This reads none of
/// the program's own memory, as a search for the mark would.
std::optional<Ring> find_ring(const Dump& dump, const Grid& grid) {
  if (const auto saved = read_capture_header(dump); saved && saved->printf_capacity != 0) {
    const Ring ring{saved->printf_ring, saved->printf_capacity, saved->printf_head};
    if (ring.head >= ring.capacity && (ring.capacity | ring.head) % chunk_size == 0) return ring;
  }
  const auto bank = std::ranges::find(grid.constant_banks, 0U, &ConstantBank::number);
  if (bank == grid.constant_banks.end()) return std::nullopt;
  std::vector<std::uint8_t> words(std::min(grid.parameter_offset, max_driver_bytes));
  if (dump.read_global(bank->address, words) != MemoryStatus::ok) return std::nullopt;
  for (ByteReader reader(words, "constant bank 0"); reader.remaining() >= sizeof(Address);) {
    if (const std::optional<Ring> ring = read_ring_descriptor(dump, reader.u64())) return ring;
  }
  return std::nullopt;
}

/// Iterates over a ring's chunks from newest to oldest, with reads that double in size.
class ChunkReader {
 public:
  ChunkReader(const Dump& dump, const Ring& ring)
      : dump_(dump),
        ring_(ring),
        position_(ring.head),
        oldest_(ring.head - std::min({ring.head - ring.capacity, ring.capacity, max_ring_bytes})) {}

  /// Of the chunk last returned.
  std::uint64_t get_position() const { return position_; }

  /// Empty when there are no more.
  Bytes read_previous_chunk() {
    if (unread_ == 0 && !read_block()) return {};
    unread_ -= chunk_size;
    position_ -= chunk_size;
    return Bytes(block_).subspan(unread_, chunk_size);
  }

 private:
  bool read_block() {
    const std::uint64_t before_wrap = (position_ - 1) % ring_.capacity + 1;
    const std::uint64_t preferred_size = std::clamp<std::uint64_t>(2 * block_.size(), chunk_size, max_block_size);
    block_.resize(std::min({preferred_size, before_wrap, position_ - oldest_}));
    const Address address = ring_.start + before_wrap - block_.size();
    unread_ = dump_.read_global(address, block_) == MemoryStatus::ok ? block_.size() : 0;
    return unread_ != 0;
  }

  const Dump& dump_;
  Ring ring_;
  std::uint64_t position_;
  std::uint64_t oldest_;
  std::vector<std::uint8_t> block_;
  std::size_t unread_ = 0;
};

}  // namespace

PrintfRecord::PrintfRecord(Bytes bytes) : bytes_(bytes) {
  ByteReader reader(bytes, record_description);
  const auto header = reader.read<RecordHeader>();
  is_assert_ = header.is_assert != 0;
  arguments_ = reader.take(header.argument_count * sizeof(std::uint64_t));
  format_ = reader.c_string();
}

std::uint64_t PrintfRecord::get_number(std::size_t argument) const {
  return ByteReader(arguments_, record_description).seek(argument * sizeof(std::uint64_t)).u64();
}

std::string_view PrintfRecord::get_text(std::size_t argument) const {
  const std::uint64_t offset = get_number(argument);
  if (offset == 0) return "(null)";
  const std::uint64_t past_mark = std::max(offset % chunk_size, mark_size);
  return string_at(bytes_, offset / chunk_size * (chunk_size - mark_size) + past_mark + 1);
}

void visit_printf_records(const Dump& dump, const Grid& grid, const std::function<bool(const PrintfRecord&)>& visit) {
  const std::optional<Ring> ring = find_ring(dump, grid);
  if (!ring) return;
  ChunkReader reader(dump, *ring);
  std::vector<std::uint8_t> record;
  std::uint64_t chunks = 0;
  for (Bytes chunk; !(chunk = reader.read_previous_chunk()).empty();) {
    const auto header = ByteReader(chunk, record_description).read<RecordHeader>();
    const bool continues = header.mark == later_chunk_mark && chunks < max_record_chunks;
    record.insert(record.begin(), chunk.begin() + (continues ? mark_size : 0), chunk.end());
    ++chunks;
    if (continues) continue;
    // A thread that stopped while it wrote leaves a gap, or the chunks of an earlier wrap-around.
    const bool is_complete = header.mark == first_chunk_mark && header.position == reader.get_position() &&
                             header.size <= chunks * chunk_size;
    try {
      if (is_complete && !visit(PrintfRecord(record))) return;
    } catch (const Error& error) {
      dump.add_notice(messages::dump_output_skipped({error.what()}));
    }
    record.clear();
    chunks = 0;
  }
}

}  // namespace gpucore
