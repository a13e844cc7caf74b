// Writes results, completely or not at all.
#pragma once

#include <string>
#include <string_view>

#include "io/file.hpp"

namespace gpucore {

enum class OutputKind {
  general,
  bundle,  ///< It may replace an earlier bundle, although that contains a minimised dump.
};

/// A file that takes its name only at commit(). Until then it is private, and an error or an interrupt removes it.
/// "-", pipes and devices are written as the bytes come, and a reader that has gone away is no error.
/// It grants the group and others no permission that a recorded input denies them: see io/input_tracker.hpp.
/// One may be open at a time. Its errors name the file.
class OutputFile {
 public:
  /// Throws a usage Error if `path` is a recorded input, or contains a GPU dump or a CPU core.
  explicit OutputFile(std::string path, OutputKind kind = OutputKind::general);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(Bytes bytes);
  void commit();

 private:
  void start_draft();
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;  // what the draft replaces; empty if there is no draft
  unsigned permissions_ = 0;
  File file_{-1};
};

/// Writes `contents` to `path`, or to standard output for "-", as an OutputFile does.
void write_output(const std::string& path, std::string_view contents, OutputKind kind = OutputKind::general);

}  // namespace gpucore
