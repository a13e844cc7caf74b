// The members of a tar or zip archive, one after another.
#pragma once

#include <clocale>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/stream.hpp"

struct archive;

namespace gpucore {

/// How many archives and compressors may wrap a file.
inline constexpr unsigned max_nesting = 4;

enum class ArchiveFormat { none, tar, zip };

/// By a file's first `archive_sample_size` bytes.
ArchiveFormat archive_format(Bytes start);
inline constexpr std::size_t archive_sample_size = 512;

inline constexpr std::string_view member_mark = "!/";

/// "ARCHIVE!/MEMBER"
std::string member_path(const std::string& archive_path, std::string_view member);

/// Whether `path` is `file`, or a member of the archive `file`.
bool is_at_or_inside(std::string_view path, std::string_view file);

/// The file on disk that a path names: itself, or the archive of an "ARCHIVE!/MEMBER".
std::string stored_file(const std::string& path);

struct ArchiveMember {
  std::string name;
  std::string link_target;  ///< For a hard link, the name of the earlier member that has the data.
};

/// As a Stream, it gives the bytes of the current member. Where the archive is truncated that member just ends, and
/// next_member() throws.
class Archive final : public Stream {
 public:
  explicit Archive(std::unique_ptr<Stream> bytes);

  /// A zip file's index is at its end, so it is better read from a file, which must outlive this.
  explicit Archive(const File& file);

  ~Archive() override;
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  /// Moves to the next regular file or hard link.
  std::optional<ArchiveMember> next_member();

  std::size_t read(MutableBytes out) override;

 private:
  Archive();
  std::exception_ptr last_error() const;

  std::unique_ptr<Stream> bytes_;
  std::vector<std::uint8_t> buffer_;
  archive* reader_;
  locale_t utf8_;
  std::exception_ptr failure_;
  bool is_truncated_ = false;
};

}  // namespace gpucore
