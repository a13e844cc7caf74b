#include "io/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <elf.h>
#include <tar.h>
#include <unistd.h>

#include <cstring>

#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

constexpr std::size_t block_size = 64 << 10;
constexpr std::size_t tar_magic_offset = 257;
constexpr std::string_view zip_magic = "PK\x03\x04";

/// libarchive has no code for this, only wordings such as "Truncated ZIP file data", or zlib's Z_BUF_ERROR.
bool says_truncated(archive* reader) {
  const char* message = archive_error_string(reader);
  return message != nullptr && (strcasestr(message, "truncated") != nullptr ||
                                std::string_view(message).ends_with("decompression failed (-5)"));
}

/// The v7 format has no magic number, so libarchive validates the header's checksum and fields.
bool is_tar_header(Bytes start) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  archive_read_support_format_tar(reader.get());
  return archive_read_open_memory(reader.get(), start.data(), start.size()) == ARCHIVE_OK;
}

}  // namespace

ArchiveFormat archive_format(Bytes start) {
  const std::string_view text = as_text(start);
  if (text.starts_with(zip_magic)) return ArchiveFormat::zip;
  // A tar header starts with a name, and pads it with null bytes.
  if (text.size() <= tar_magic_offset || text.front() == '\0' || text.find('\0') == std::string_view::npos ||
      text.starts_with(ELFMAG)) {
    return ArchiveFormat::none;
  }
  const bool is_tar = text.substr(tar_magic_offset).starts_with(TMAGIC) || is_tar_header(start);
  return is_tar ? ArchiveFormat::tar : ArchiveFormat::none;
}

std::string member_path(const std::string& archive_path, std::string_view member) {
  return format_text("{}{}{}", archive_path, member_mark, member.substr(member.starts_with("./") ? 2 : 0));
}

bool is_at_or_inside(std::string_view path, std::string_view file) {
  return path.starts_with(file) && (path.size() == file.size() || path.substr(file.size()).starts_with(member_mark));
}

std::string stored_file(const std::string& path) {
  for (std::size_t mark = path.find(member_mark); mark != std::string::npos; mark = path.find(member_mark, mark + 1)) {
    // A directory's name may end in '!' too.
    const bool is_directory = access(path.substr(0, mark + member_mark.size()).c_str(), F_OK) == 0;
    if (!is_directory) return path.substr(0, mark);
  }
  return path;
}

Archive::Archive() : reader_(archive_read_new()), utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)) {
  archive_read_support_format_tar(reader_);
  archive_read_support_format_zip(reader_);
}

Archive::Archive(std::unique_ptr<Stream> bytes) : Archive() {
  bytes_ = std::move(bytes);
  buffer_.resize(block_size);
  const auto read_block = [](archive*, void* context, const void** block) -> la_ssize_t {
    auto& self = *static_cast<Archive*>(context);
    *block = self.buffer_.data();
    try {
      return static_cast<la_ssize_t>(self.bytes_->read(self.buffer_));
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(reader_, this, nullptr, read_block, nullptr) != ARCHIVE_OK) failure_ = last_error();
}

Archive::Archive(const File& file) : Archive() {
  if (archive_read_open_fd(reader_, file.descriptor(), block_size) != ARCHIVE_OK) failure_ = last_error();
}

Archive::~Archive() {
  archive_read_free(reader_);
  if (utf8_ != nullptr) freelocale(utf8_);
}

std::optional<ArchiveMember> Archive::next_member() {
  while (!failure_) {
    archive_entry* entry = nullptr;
    const locale_t earlier = uselocale(utf8_);  // libarchive drops a name that the locale cannot spell
    const int status = archive_read_next_header(reader_, &entry);
    const bool has_entry = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    const char* name = has_entry ? archive_entry_pathname(entry) : nullptr;
    const char* link_target = has_entry ? archive_entry_hardlink(entry) : nullptr;
    uselocale(earlier);

    if (status == ARCHIVE_EOF) return std::nullopt;
    if (!has_entry) {
      failure_ = last_error();
    } else if (archive_entry_filetype(entry) == AE_IFREG || link_target != nullptr) {
      return ArchiveMember{name != nullptr ? name : format_text("member {}", archive_file_count(reader_)),
                           link_target != nullptr ? link_target : ""};
    }
  }
  std::rethrow_exception(failure_);
}

std::size_t Archive::read(MutableBytes out) {
  std::size_t filled = 0;
  while (filled < out.size() && !is_truncated_) {
    const la_ssize_t count = archive_read_data(reader_, out.data() + filled, out.size() - filled);
    if (count == 0) break;
    if (count > 0) {
      filled += count;
      continue;
    }
    is_truncated_ = !failure_ && says_truncated(reader_);
    if (count == ARCHIVE_FATAL || is_truncated_) failure_ = last_error();
    if (!is_truncated_) std::rethrow_exception(last_error());
  }
  return filled;
}

std::exception_ptr Archive::last_error() const {
  if (failure_) return failure_;
  if (says_truncated(reader_)) {
    return std::make_exception_ptr(
        Error(ErrorKind::truncated, "the archive is truncated, and may have held more dumps"));
  }
  const char* message = archive_error_string(reader_);
  const std::string_view reason = message != nullptr ? message : "it is corrupt";
  return std::make_exception_ptr(
      Error(ErrorKind::corrupt, format_text("cannot read the archive: {}", reason.substr(0, reason.find('\n')))));
}

}  // namespace gpucore
