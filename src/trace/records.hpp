// The framing of a recording: regions of records that start with a RecordHeader.
#pragma once

#include <vector>

#include "formats/recording.hpp"
#include "io/byte_reader.hpp"

namespace gpucore::trace {

namespace format = recording_format;

inline ByteReader make_reader(Bytes bytes) { return {bytes, "the recording"}; }

struct Record {
  format::RecordKind kind = format::RecordKind::padding;
  std::uint64_t position = 0;  ///< In its region.
  Bytes bytes;                 ///< With the RecordHeader.
};

struct RegionRecords {
  std::vector<Record> records;  ///< Without padding.
  bool is_torn = false;         ///< A record has an invalid size, so those after it are unreadable.
};

/// Throws a corrupt Error if `region` is outside `file`.
RegionRecords split_region(Bytes file, const format::Region& region);

void append_bytes(std::vector<std::uint8_t>& output, Bytes bytes);

template <class T>
void append_struct(std::vector<std::uint8_t>& output, T value) {
  append_bytes(output, bytes_of(value));
}

}  // namespace gpucore::trace
