#include "recorder/storage/definition_table.hpp"

#include <algorithm>

namespace gpucore::recorder {

DefinitionTable::DefinitionTable(format::Header& header)
    : header_(header), data_(get_region_data(header, header.definitions)) {
  append(format::RecordKind::padding, format::RecordHeader{});
}

DefinitionId DefinitionTable::intern_string(std::string_view text) {
  return intern(format::RecordKind::string, format::StringDefinition{.length = static_cast<std::uint32_t>(text.size())},
                std::as_bytes(std::span(text)));
}

DefinitionId DefinitionTable::append_record(format::RecordKind kind, std::span<const std::byte> head,
                                            std::span<const std::byte> trailer) {
  format::Region& region = header_.definitions;
  const std::uint64_t position = region.end;
  const std::uint32_t size = align_record_size(head.size() + trailer.size());
  if (is_full_ || size > region.capacity - position) {
    is_full_ = true;
    set_header_flag(header_, format::definitions_overflowed);
    return 0;
  }
  std::ranges::copy(trailer, std::ranges::copy(head, data_ + position).out);
  *reinterpret_cast<format::RecordHeader*>(data_ + position) = {.size = size, .kind = kind};
  publish(region.end, position + size);
  return position;
}

DefinitionId DefinitionTable::intern_record(format::RecordKind kind, std::span<const std::byte> head,
                                            std::span<const std::byte> trailer) {
  const std::uint64_t head_hash = hash_bytes(static_cast<std::uint64_t>(kind) << 32, head.data(), head.size());
  const std::uint64_t hash = hash_bytes(head_hash, trailer.data(), trailer.size());
  if (const DefinitionId* id = ids_by_hash_.find(hash)) return *id;
  const DefinitionId id = append_record(kind, head, trailer);
  if (id != 0) ids_by_hash_.insert(hash, id);  // After a failed insertion, the record is only stored again.
  return id;
}

}  // namespace gpucore::recorder
