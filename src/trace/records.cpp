#include "trace/records.hpp"

#include <algorithm>

namespace gpucore::trace {

RegionRecords split_region(Bytes file, const format::Region& region) {
  ByteReader file_reader = make_reader(file);
  ByteReader reader = file_reader.seek(region.offset).part(region.capacity);
  if (region.end < region.begin || region.end - region.begin > region.capacity)
    file_reader.fail("a region's begin and end exceed its capacity");

  RegionRecords result;
  for (std::uint64_t position = region.begin; position < region.end;) {
    const std::uint64_t offset = position % region.capacity;
    const std::uint64_t available = std::min(region.end - position, region.capacity - offset);
    const auto header = available < sizeof(format::RecordHeader) ? format::RecordHeader{}
                                                                 : reader.seek(offset).read<format::RecordHeader>();
    if (header.size == 0 || header.size % format::record_alignment != 0 || header.size > available) {
      result.is_torn = true;
      break;
    }
    if (header.kind != format::RecordKind::padding)
      result.records.push_back({header.kind, position, reader.seek(offset).take(header.size)});
    position += header.size;
  }
  return result;
}

void append_bytes(std::vector<std::uint8_t>& output, Bytes bytes) {
  output.insert(output.end(), bytes.begin(), bytes.end());
}

}  // namespace gpucore::trace
