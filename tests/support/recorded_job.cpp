#include "support/recorded_job.hpp"

#include <filesystem>
#include <fstream>
#include <map>

#include "support/catch.hpp"

namespace gpucore::test {
namespace {

std::string read_file_range(std::ifstream& file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(size, '\0');
  REQUIRE(file.seekg(offset).read(bytes.data(), size));
  return bytes;
}

/// Returns the records of `region`, without the padding.
std::vector<std::string> read_region(std::ifstream& file, const recording::Region& region) {
  REQUIRE(region.end - region.begin <= region.capacity);
  const std::string bytes = read_file_range(file, region.offset, std::min(region.end, region.capacity));
  std::vector<std::string> records;
  std::uint64_t position = region.begin;
  for (recording::RecordHeader header{}; position < region.end; position += header.size) {
    const std::uint64_t offset = position % region.capacity;
    bytes.copy(reinterpret_cast<char*>(&header), sizeof header, offset);
    if (header.size == 0 || header.size % 8 != 0 || offset + header.size > bytes.size()) break;
    if (header.kind != recording::RecordKind::padding) records.push_back(bytes.substr(offset, header.size));
  }
  REQUIRE(position == region.end);
  return records;
}

}  // namespace

RecordingContents::RecordingContents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  header_ = parse_record<recording::Header>(read_file_range(file, 0, sizeof header_));
  REQUIRE(header_.magic == recording::magic);
  REQUIRE(header_.stop_reason == recording::StopReason::none);
  definitions_ = read_file_range(file, header_.definitions.offset, header_.definitions.end);
  records_ = read_region(file, header_.definitions);

  const std::vector<std::string> ring = read_region(file, header_.ring);
  std::map<std::uint64_t, std::string> events;
  for (const std::string& event : ring) events[parse_record<recording::EventHeader>(event).sequence] = event;
  if (!ring.empty()) REQUIRE(events.rbegin()->first - events.begin()->first + 1 == ring.size());
  for (const std::string& event : read_region(file, header_.retained)) {
    events[parse_record<recording::EventHeader>(event).sequence] = event;
  }
  for (const auto& [sequence, event] : events) records_.push_back(event);
}

std::string RecordingContents::get_string(recording::DefinitionId id) const {
  const auto string = get_definition<recording::StringDefinition>(id);
  return string.trailer.substr(0, string.length);
}

std::string RecordingContents::get_kernel_name(const recording::LaunchEvent& launch) const {
  return get_string(get_definition<recording::FunctionDefinition>(launch.function).name);
}

RecordedJob::RecordedJob(const std::string& command)
    : result_(run_shell("ulimit -c 0; cd " + shell_quoted(build_path("tests/recorder")) +
                        "; recorder=" + shell_quoted(build_path("libgpucore_recorder.so")) +
                        "; timeout 60 env LD_LIBRARY_PATH=. LD_PRELOAD=$recorder GPUCORE_RECORDING_RING_SIZE=0 " +
                        "GPUCORE_RECORDING_DIR=" + shell_quoted(directory_.path("recordings")) + " " + command +
                        "; exit")) {}

std::vector<std::string> RecordedJob::list_recordings() const {
  std::vector<std::string> paths;
  std::error_code missing_directory;
  for (const auto& file : std::filesystem::directory_iterator(directory_.path("recordings"), missing_directory)) {
    paths.push_back(file.path());
  }
  return paths;
}

RecordingContents RecordedJob::read_recording() const {
  const std::vector<std::string> paths = list_recordings();
  CAPTURE(result_.status, result_.err);
  REQUIRE(result_.status != 100);  // A driver call failed in the job.
  REQUIRE(paths.size() == 1);
  return RecordingContents(paths.front());
}

}  // namespace gpucore::test
