// Runs the programs of tests/recorder/programs under the recorder, and reads their recordings.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "formats/recording.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

namespace recording = recording_format;

/// A record, with the bytes that follow its fixed part.
template <class Fields>
struct Record : Fields {
  std::string trailer;

  template <class Value>
  Value read_trailer(std::size_t offset) const {
    Value value{};
    trailer.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
    return value;
  }
};

/// Checks the structure of a recording as it reads it.
class RecordingContents {
 public:
  explicit RecordingContents(const std::string& path);

  const recording::Header& get_header() const { return header_; }

  /// Returns the definitions or the events of `kind`, in order.
  template <class Fields>
  std::vector<Record<Fields>> find_records(recording::RecordKind kind) const {
    std::vector<Record<Fields>> records;
    for (const std::string& record : records_) {
      if (parse_record<recording::RecordHeader>(record).kind == kind) records.push_back(parse_record<Fields>(record));
    }
    return records;
  }

  auto find_launches() const { return find_records<recording::LaunchEvent>(recording::RecordKind::launch); }
  auto find_allocations() const { return find_records<recording::AllocationEvent>(recording::RecordKind::allocation); }
  auto find_frees() const { return find_records<recording::AllocationEvent>(recording::RecordKind::free); }

  template <class Fields>
  Record<Fields> get_definition(recording::DefinitionId id) const {
    const auto size =
        parse_record<recording::RecordHeader>(definitions_.substr(id, sizeof(recording::RecordHeader))).size;
    return parse_record<Fields>(definitions_.substr(id, size));
  }

  std::string get_string(recording::DefinitionId id) const;
  std::string get_kernel_name(const recording::LaunchEvent& launch) const;

 private:
  template <class Fields>
  static Record<Fields> parse_record(const std::string& bytes) {
    Fields fields{};
    bytes.copy(reinterpret_cast<char*>(&fields), sizeof fields);
    return {fields, bytes.substr(sizeof fields)};
  }

  recording::Header header_{};
  std::string definitions_;
  std::vector<std::string> records_;
};

class RecordedJob {
 public:
  /// Runs `command` in the directory of the stand-in driver, with the smallest ring. `command` may start with variable
  /// assignments, in which $recorder is the recorder's path.
  explicit RecordedJob(const std::string& command);

  const CommandResult& get_result() const { return result_; }
  std::vector<std::string> list_recordings() const;

  /// Requires that the job left exactly one recording.
  RecordingContents read_recording() const;

 private:
  ScratchDirectory directory_;
  CommandResult result_;
};

}  // namespace gpucore::test
