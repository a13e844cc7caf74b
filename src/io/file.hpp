#pragma once

#include <string>
#include <string_view>

#include "gpucore/basics.hpp"

namespace gpucore {

/// Throws an unreadable Error: `action` and the text of errno.
[[noreturn]] void throw_system_error(std::string_view action);

/// An open file descriptor. Its errors do not name the file; the caller, who knows what the file is for, does.
class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// Opens for reading. "-" is standard input. Refuses a directory. Calls record_input().
  static File open(const std::string& path);

  /// As open(), for a file that a search only probes. The caller calls record_input() if it uses the contents.
  static File open_candidate(const std::string& path);

  /// A private file with no name, in $TMPDIR, so that it is gone however the process ends.
  static File temporary();

  int descriptor() const { return descriptor_; }
  bool is_regular() const;
  std::uint64_t size() const;

  /// These return how many bytes were read, which is fewer than asked for only at the end of the file.
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const;
  std::size_t read_next(MutableBytes out) const;
  void write_at(std::uint64_t offset, Bytes bytes) const;

 private:
  int descriptor_;
};

/// `path` made absolute, with symbolic links and dots resolved. Empty if there is no such file.
std::string resolve_path(const std::string& path);

}  // namespace gpucore
