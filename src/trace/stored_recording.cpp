#include "trace/stored_recording.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "formats/stored_recording.hpp"
#include "gpucore/dump.hpp"
#include "gpucore/error.hpp"
#include "io/byte_source.hpp"
#include "io/format.hpp"
#include "trace/stacks.hpp"
#include "trace/symbolize.hpp"

namespace gpucore::trace {
namespace {

/// The fastest: the job is stopped while this runs.
constexpr int compression_level = 1;

void check_zstd_status(std::size_t status) {
  if (ZSTD_isError(status) != 0)
    throw Error(ErrorKind::corrupt, format_text("zstd rejects the recording: {}", ZSTD_getErrorName(status)));
}

std::vector<std::uint8_t> compress_content(Bytes content) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, compression_level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::vector<std::uint8_t> section(ZSTD_compressBound(content.size()));
  const std::size_t size =
      ZSTD_compress2(context.get(), section.data(), section.size(), content.data(), content.size());
  check_zstd_status(size);
  section.resize(size);
  return section;
}

/// A definition's id is its position, so padding takes the positions between those that are kept.
std::vector<std::uint8_t> pack_definitions(const std::vector<Record>& definitions) {
  std::vector<std::uint8_t> region;
  for (const Record& record : definitions) {
    if (const auto gap = static_cast<std::uint32_t>(record.position - region.size()); gap != 0) {
      append_struct(region, format::RecordHeader{.size = gap});
      region.resize(record.position);
    }
    append_bytes(region, record.bytes);
  }
  return region;
}

std::vector<std::uint8_t> write_section(const Recording& recording, format::Header header,
                                        const std::vector<Record>& definitions, const std::vector<Record>& events,
                                        const Annotations& annotations, std::uint32_t flags) {
  const std::vector<std::uint8_t> definition_region = pack_definitions(definitions);
  std::uint64_t ring_size = 0;
  for (const Record& record : events) ring_size += record.bytes.size();

  // Position `ring_size` is at offset 0 too, and records that older events have aged out.
  const std::uint64_t ring_begin = recording.starts_with_process() ? 0 : ring_size;
  header.definitions = {sizeof(header), definition_region.size(), 0, definition_region.size()};
  header.ring = {sizeof(header) + definition_region.size(), ring_size, ring_begin, ring_begin + ring_size};
  header.retained = {};
  if (!recording.is_intact() && header.stop_reason == format::StopReason::none)
    header.stop_reason = format::StopReason::internal_error;

  std::vector<std::uint8_t> content;
  content.reserve(sizeof(format::StoredHeader) + header.ring.offset + ring_size);
  append_struct(content, format::StoredHeader{format::stored_version, flags, header.ring.offset + ring_size});
  append_struct(content, header);
  append_bytes(content, definition_region);
  for (const Record& record : events) append_bytes(content, record.bytes);
  append_annotations(content, annotations);
  return compress_content(content);
}

void add_with_references(const Definitions& definitions, DefinitionId id, std::set<DefinitionId>& ids) {
  for (std::vector<DefinitionId> pending{id}; !pending.empty();) {
    const DefinitionId next = pending.back();
    pending.pop_back();
    if (!ids.insert(next).second) continue;
    const std::vector<DefinitionId> references = definitions.list_references(next);
    pending.insert(pending.end(), references.begin(), references.end());
  }
}

void copy_annotations(const Recording& recording, const EventHeader& event, Annotations& output) {
  const Annotations& input = recording.get_annotations();
  for (const CodeAddress& code : recording.get_definitions().read_native_stack(event.native_stack)) {
    if (const auto frames = input.native_frames.find(code); frames != input.native_frames.end())
      output.native_frames.insert(*frames);
  }
  const RecordedStack stack = read_stack(recording.get_definitions(), input, event.python_stack, event.native_stack);
  if (!stack.user_frame) return;
  const auto line = input.source_lines.find({stack.user_frame->file, stack.user_frame->line.value_or(0)});
  if (line != input.source_lines.end()) output.source_lines.insert(*line);
}

}  // namespace

std::vector<std::uint8_t> finalize_recording(const Recording& recording) {
  return write_section(recording, recording.get_header(), recording.get_definitions().get_records(),
                       recording.get_event_records(), collect_annotations(recording), 0);
}

std::vector<std::uint8_t> minimise_recording(const Recording& recording) {
  const std::set<Sequence>& sequences = recording.get_used_events();
  const Definitions& definitions = recording.get_definitions();
  std::vector<Record> events;
  std::set<DefinitionId> ids;
  std::set<std::pair<DefinitionId, DefinitionId>> stacks;
  Annotations annotations;
  for (const Record& record : recording.get_event_records()) {
    const EventHeader event = read_event_header(record);
    if (!sequences.contains(event.sequence)) continue;
    events.push_back(record);
    if (!stacks.emplace(event.python_stack, event.native_stack).second) continue;
    add_with_references(definitions, event.python_stack, ids);
    add_with_references(definitions, event.native_stack, ids);
    copy_annotations(recording, event, annotations);
  }
  for (const Work& work : recording.get_work()) {
    if (sequences.contains(work.event.sequence)) add_with_references(definitions, work.function, ids);
  }
  std::vector<Record> kept_definitions;
  std::ranges::copy_if(definitions.get_records(), std::back_inserter(kept_definitions),
                       [&](const Record& record) { return ids.contains(static_cast<DefinitionId>(record.position)); });

  format::Header header = recording.get_header();
  header.host_name = {};
  header.executable_path = {};
  header.assertion_message = {};
  return write_section(recording, header, kept_definitions, events, annotations, format::is_minimised);
}

Recording parse_stored_content(Bytes content) {
  ByteReader reader = make_reader(content);
  const auto header = reader.read<format::StoredHeader>();
  if (header.version > format::stored_version) {
    throw Error(ErrorKind::foreign,
                format_text("the recording's section has version {}, and this gpucore reads up to version {}",
                            header.version, format::stored_version));
  }
  const Bytes file = reader.take(header.recording_size);
  return Recording({file.begin(), file.end()}, parse_annotations(reader.take(reader.remaining())),
                   (header.flags & format::is_minimised) != 0);
}

Recording parse_stored_recording(Bytes section) {
  // The results for an invalid frame and for an unknown size exceed the limit too.
  const std::uint64_t size = ZSTD_getFrameContentSize(section.data(), section.size());
  if (size > format::max_stored_content_size) {
    throw Error(ErrorKind::corrupt, format_text("the recording is not a zstd frame of at most {}",
                                                byte_size(format::max_stored_content_size)));
  }
  std::vector<std::uint8_t> content(size);
  check_zstd_status(ZSTD_decompress(content.data(), content.size(), section.data(), section.size()));
  return parse_stored_content(content);
}

std::optional<Recording> read_recording(const Dump& dump) {
  const Extent extent = dump.get_recording();
  if (extent.empty()) return std::nullopt;
  try {
    return parse_stored_recording(dump.source().map(extent.offset, extent.size).bytes());
  } catch (const Error& error) {
    dump.add_problem(format_text("The job's recording was not used: {}.", error.what()));
    return std::nullopt;
  }
}

}  // namespace gpucore::trace
