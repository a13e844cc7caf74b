// Finds a process's files on this machine. Every candidate is judged by its contents, never by its name.
#pragma once

#include <functional>
#include <optional>

#include "host/elf_file.hpp"

namespace gpucore::host {

struct SearchPaths {
  std::vector<std::string> files;  ///< Tried for every module.
  std::vector<std::string> sysroots;
  std::string core_directory;  ///< As get_directory gives it.
};

struct RequestedFile {
  std::string path;  ///< As the process knew it.
  std::string build_id;

  /// Without a build id, a file must start with these bytes. With neither, no file is taken.
  std::vector<std::uint8_t> first_page;
};

struct FoundFile {
  std::unique_ptr<ElfFile> file;
  std::string different;  ///< If there is no file: the path of another build that has its name.
};

class FileFinder {
 public:
  explicit FileFinder(SearchPaths paths) : paths_(std::move(paths)) {}

  FoundFile find_module(const RequestedFile& requested);

  /// The file that holds the DWARF of a build id. `links` are the paths at which another file says that it lies.
  std::unique_ptr<ElfFile> find_debug_file(const std::string& build_id, const std::vector<std::string>& links);

 private:
  /// A path as it is under each sysroot, and then on this machine.
  std::vector<std::string> rooted(const std::string& path) const;

  const std::vector<std::string>& sysroot_files();

  /// The files of the sysroots that may be the one of this name, the likeliest first.
  std::vector<std::string> sysroot_candidates(std::string_view name);

  SearchPaths paths_;
  std::optional<std::vector<std::string>> sysroot_files_;
};

}  // namespace gpucore::host
