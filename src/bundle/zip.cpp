#include "bundle/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

/// The user who extracts a member may be in any group, so the members are private, as dumps are.
constexpr unsigned permissions = 0600;

la_ssize_t append_to_string(archive* /*writer*/, void* text, const void* bytes, std::size_t size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

std::string zip_archive(const std::vector<NamedFile>& files, std::int64_t unix_time) {
  std::string zip;
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(), archive_write_free);
  const auto check = [&](la_ssize_t status) {
    if (status >= ARCHIVE_OK) return;
    const char* reason = archive_error_string(writer.get());
    throw Error(ErrorKind::unreadable, format_text("cannot make the zip archive: {}", reason != nullptr ? reason : ""));
  };
  check(archive_write_set_format_zip(writer.get()));
  check(archive_write_set_bytes_in_last_block(writer.get(), 1));
  check(archive_write_open(writer.get(), &zip, nullptr, append_to_string, nullptr));
  for (const NamedFile& file : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), file.name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | permissions);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.contents.size()));
    archive_entry_set_mtime(entry.get(), unix_time, 0);
    check(archive_write_header(writer.get(), entry.get()));
    check(archive_write_data(writer.get(), file.contents.data(), file.contents.size()));
  }
  check(archive_write_close(writer.get()));
  return zip;
}

}  // namespace gpucore
