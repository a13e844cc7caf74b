// Where the tests find the project's files, and a place for their own.
#pragma once

#include <string>
#include <string_view>

namespace gpucore::test {

/// A file of the checkout, such as "formats/report.schema.json".
std::string project_path(std::string_view relative);

/// A file of the build directory, such as "gpucore".
std::string build_path(std::string_view relative);

/// The real dump fixtures/dumps/NAME.nvcudmp.xz.
std::string fixture(std::string_view name);

std::string read_file(const std::string& path);

/// A fresh directory that is removed, with all that it holds, at the end of the scope.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ~ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const;

  /// Writes a file, making its directories, and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

}  // namespace gpucore::test
