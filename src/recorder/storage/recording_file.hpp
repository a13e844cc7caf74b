// The memory-mapped file of a recording.
#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <cstddef>

#include "formats/recording.hpp"

namespace gpucore::recorder {

namespace format = recording_format;

using PathBuffer = std::array<char, PATH_MAX>;

/// Stores `value` after every earlier store, for a reader in another process or after a kill.
template <class Value>
void publish(Value& field, Value value) {
  __atomic_store(&field, &value, __ATOMIC_RELEASE);
}

constexpr std::uint32_t align_record_size(std::size_t size) {
  return (size + format::record_alignment - 1) & ~std::size_t{format::record_alignment - 1};
}

inline std::byte* get_region_data(format::Header& header, const format::Region& region) {
  return reinterpret_cast<std::byte*>(&header) + region.offset;
}

inline void set_header_flag(format::Header& header, std::uint32_t flag) {
  std::atomic_ref(header.flags).fetch_or(flag, std::memory_order_relaxed);
}

/// Writes the path of this process's recording. Returns false if no directory is configured, or the path is too long.
bool format_recording_path(PathBuffer& path);

/// Creates and maps the file at `path`, with empty regions. If that fails, it prints the reason and maps
/// anonymous memory, so that faults are still flushed and handled. Returns null if that fails too.
format::Header* create_recording_file(const PathBuffer& path);

void unmap_recording_file(format::Header& header);

}  // namespace gpucore::recorder
