#include "capture/capture.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <filesystem>

#include "analysis/analysis_cache.hpp"
#include "capture/driver_messages.hpp"
#include "capture/isolation.hpp"
#include "capture/live_dump_source.hpp"
#include "capture/local_memory.hpp"
#include "capture/printf_ring.hpp"
#include "capture/process_memory.hpp"
#include "capture/recording_file.hpp"
#include "capture/snapshot.hpp"
#include "dump/section_table.hpp"
#include "gpucore/analyze.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "trace/stored_recording.hpp"

namespace gpucore::capture {
namespace {

constexpr std::uint32_t illegal_address_error = 700;
constexpr std::uint32_t assert_error = 710;

template <std::size_t Size>
std::string_view to_string_view(const std::array<char, Size>& text) {
  return {text.data(), strnlen(text.data(), Size)};
}

AddedSection make_capture_section(capture_format::CaptureHeader header) {
  return {SectionType::capture, {bytes_of(header).begin(), bytes_of(header).end()}};
}

/// The driver can abandon a dump and return the CUDA error instead. What it had written is then of no use beside the
/// crash file, unless it reaches the GPU's state.
void remove_abandoned_dump(const std::string& link_path) {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink(link_path, error);
  if (error) return;
  unlink(link_path.c_str());
  try {
    Dump::open(path);
  } catch (const Error& failure) {
    if (failure.kind() == ErrorKind::truncated) unlink(path.c_str());
  }
}

std::size_t count_active_contexts(const Dump& dump) {
  std::set<const Context*> contexts;
  for (const Device& device : dump.devices()) {
    for (const Grid& grid : device.grids) contexts.insert(grid.context);
  }
  return contexts.size();
}

/// The fallback, and all that a full dump needs.
void append_recording(const CaptureOptions& options) {
  append_to_dump(
      options.path, *file_source(File::open(options.path)),
      {{SectionType::recording, trace::finalize_recording(read_recording_snapshot(options.recording_path))}});
}

/// For a dump that was taken on request. Unset if this process may not read the stacks; the requester then adds them.
std::optional<AddedSection> make_snapshot_section(const CaptureOptions& options) {
  const host::StoredSnapshot snapshot = take_snapshot(options.process_id, options.recording_path);
  if (!snapshot.stack_error.empty()) return std::nullopt;
  return AddedSection{SectionType::snapshot, host::serialize_snapshot(snapshot)};
}

void complete_dump(const CaptureOptions& options) {
  const Dump dump = Dump::open(options.path);
  if (dump.contents().global_memory) {
    if (!options.recording_path.empty()) append_recording(options);
    if (const auto stacks =
            AnalysisCache(dump).get_fault_sites().empty() ? make_snapshot_section(options) : std::nullopt)
      append_to_dump(options.path, *file_source(File::open(options.path)), {*stacks});
    return;
  }

  const FaultedProcess process(options.process_id);
  std::optional<ProcessMemory> process_memory(std::in_place, process, options.recording_path, options.recorder_library);
  std::vector<ReadableRegion> regions;
  std::vector<AddedSection> added;
  if (!options.recording_path.empty()) {
    const trace::Recording recording = read_recording_snapshot(options.recording_path);
    if (options.memory_budget > 0) regions = process_memory->list_regions(recording, dump);
    added.push_back({SectionType::recording, trace::finalize_recording(recording)});
  }
  capture_format::CaptureHeader header{.flags = capture_format::has_partial_global_memory,
                                       .unix_time = static_cast<std::uint32_t>(std::time(nullptr))};
  if (const auto ring =
          options.memory_budget > 0 && count_active_contexts(dump) == 1 ? find_printf_ring(process) : std::nullopt) {
    regions.push_back({ring->range, std::bind_front(&FaultedProcess::read_memory, &process)});
    header.printf_ring = ring->range.start;
    header.printf_capacity = ring->range.size;
    header.printf_head = ring->head;
  }
  added.push_back(make_capture_section(header));

  SavedMemory memory(std::move(regions), options.memory_budget);
  const auto live_source = std::make_shared<LiveDumpSource>(dump.source(), added, memory);
  const Report report = analyze(Dump(live_source));
  save_kernel_buffers(dump, report, process_memory->get_variables(), memory);
  if (!process_memory->get_failure().empty())
    options.log_message("some device memory could not be saved: " + process_memory->get_failure());
  process_memory.reset();
  const auto pruned_lane_tables = select_pruned_lane_tables(dump, report, live_source->get_read_offsets());

  if (!pruned_lane_tables.empty()) header.flags |= capture_format::has_partial_local_memory;
  added.back() = make_capture_section(header);
  std::ranges::move(memory.take_sections(), std::back_inserter(added));
  if (auto stacks = report.faults.empty() ? make_snapshot_section(options) : std::nullopt)
    added.push_back(std::move(*stacks));
  const bool has_only_header = added.size() == 1 && pruned_lane_tables.empty();
  if (!has_only_header) rewrite_dump(options.path, dump.source(), added, pruned_lane_tables);
}

CrashNote make_crash_note(const recording_format::Header& header, bool driver_dumps_are_disabled) {
  using namespace std::chrono;
  CrashNote note{.cuda_error = header.first_error.code,
                 .driver_dumps_were_disabled = driver_dumps_are_disabled,
                 .failed_assert = parse_assert_message(to_string_view(header.assertion_message))};
  if (note.cuda_error == 0 && note.failed_assert) note.cuda_error = assert_error;
  if (note.cuda_error == illegal_address_error) {
    const auto process_age = system_clock::now().time_since_epoch() - nanoseconds(header.start_time_ns);
    note.mmu_fault = find_mmu_fault(header.process_id, duration_cast<microseconds>(process_age));
  }
  return note;
}

}  // namespace

void capture_dump(CaptureOptions options) {
  if (options.recording_path.empty()) options.recording_path = FaultedProcess(options.process_id).find_recording();
  const bool has_recording = !options.recording_path.empty();
  const File lock(open(options.path.c_str(), O_RDWR | O_CLOEXEC));
  if (lock.descriptor() < 0) throw_system_error(options.path);
  flock(lock.descriptor(), LOCK_EX);
  if (!has_section_table(options.path)) {
    if (has_recording) {
      std::error_code ignored;
      std::filesystem::create_symlink(options.path, options.recording_path + truncated_dump_link_suffix, ignored);
    }
    return;
  }

  std::optional<std::string> error = run_isolated([&] { complete_dump(options); }, options.timeout);
  if (error) {
    unlink(make_temporary_path(options.path).c_str());
    const bool is_recording_stored =
        has_recording && !run_isolated([&] { append_recording(options); }, options.timeout);
    options.log_message(format_text("the dump was saved without {}device buffers: {}",
                                    has_recording && !is_recording_stored ? "the recording or " : "", *error));
    if (!is_recording_stored) return;
  }
  if (has_recording) unlink(options.recording_path.c_str());
}

void capture_error(const CaptureOptions& options) {
  if (access(options.recording_path.c_str(), F_OK) != 0) return;
  const CrashNote note =
      make_crash_note(read_recording_header(options.recording_path), options.driver_dumps_are_disabled);
  write_crash_file(options.path, {{SectionType::crash_note, serialize_crash_note(note)}});
  remove_abandoned_dump(options.recording_path + truncated_dump_link_suffix);
  capture_dump(options);
  unlink(options.recording_path.c_str());  // even if it was not stored, so that this error gets no second file
}

bool has_section_table(const std::string& path) {
  try {
    const auto source = file_source(File::open(path));
    return source->size() >= locate_table(*source).end();
  } catch (const Error&) {
    return false;
  }
}

void wait_for_capture(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  flock(file.descriptor(), LOCK_SH);
}

RecordedProcess read_recorded_process(const std::string& recording_path) {
  const recording_format::Header header = read_recording_header(recording_path);
  return {std::string(to_string_view(header.host_name)), header.process_id,
          header.first_error.code != 0 || parse_assert_message(to_string_view(header.assertion_message))};
}

bool lacks_recording(const std::string& path) {
  return has_section_table(path) && Dump::open(path).get_recording().empty();
}

}  // namespace gpucore::capture
