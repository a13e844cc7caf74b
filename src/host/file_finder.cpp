#include "host/file_finder.hpp"

#include <fts.h>

#include <algorithm>
#include <array>

#include "host/debuginfod.hpp"
#include "io/format.hpp"

namespace gpucore::host {
namespace {

constexpr std::size_t max_sysroot_entries = 500'000;

/// In a sysroot with no more files than this, all are tried, whatever their names.
constexpr std::size_t max_files_tried_blindly = 256;

/// "libcuda" for libcuda.so.1 and libcuda.so.580.178.04, and "libc" for libc-2.28.so.
std::string_view stem(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.substr(0, name.find_first_of(".-"));
}

bool is_requested(const ElfFile& file, const RequestedFile& requested) {
  if (!requested.build_id.empty()) return file.build_id() == requested.build_id;
  const Bytes start = file.image().first(std::min(file.image().size(), requested.first_page.size()));
  return !start.empty() && std::equal(start.begin(), start.end(), requested.first_page.begin());
}

void list_files(std::string root, std::vector<std::string>& files) {
  std::array<char*, 2> roots = {root.data(), nullptr};
  const std::unique_ptr<FTS, int (*)(FTS*)> walk(
      fts_open(roots.data(), FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, nullptr), fts_close);
  for (std::size_t seen = 0; walk && seen < max_sysroot_entries; ++seen) {
    const FTSENT* entry = fts_read(walk.get());
    if (entry == nullptr) break;
    if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP) files.emplace_back(entry->fts_path);
  }
}

std::string build_id_path(const std::string& id, std::string_view suffix) {
  return format_text("/usr/lib/debug/.build-id/{}/{}{}", id.substr(0, 2), id.substr(2), suffix);
}

void append(std::vector<std::string>& paths, const std::vector<std::string>& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

}  // namespace

std::vector<std::string> FileFinder::rooted(const std::string& path) const {
  std::vector<std::string> paths;
  paths.reserve(paths_.sysroots.size() + 1);
  for (const std::string& root : paths_.sysroots) paths.push_back(root + path);
  paths.push_back(path);
  return paths;
}

const std::vector<std::string>& FileFinder::sysroot_files() {
  if (!sysroot_files_) {
    sysroot_files_.emplace();
    for (const std::string& root : paths_.sysroots) list_files(root, *sysroot_files_);
    std::ranges::sort(*sysroot_files_);
  }
  return *sysroot_files_;
}

std::vector<std::string> FileFinder::sysroot_candidates(std::string_view name) {
  std::vector<std::string> alike;
  std::vector<std::string> others;
  for (const std::string& path : sysroot_files()) {
    if (stem(path) == stem(name)) {
      alike.push_back(path);
    } else if (sysroot_files().size() <= max_files_tried_blindly) {
      others.push_back(path);
    }
  }
  append(alike, others);
  return alike;
}

FoundFile FileFinder::find_module(const RequestedFile& requested) {
  FoundFile found;
  const auto try_paths = [&](const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      auto file = ElfFile::try_open(path);
      if (!file) continue;
      // A debug file has the build id of its program, but none of the code.
      if (is_requested(*file, requested) && (file->has_section(".text") || file->header().e_shnum == 0)) {
        found = {std::move(file)};
        return true;
      }
      const bool is_namesake = base_name(path) == base_name(requested.path) && !is_requested(*file, requested);
      if (is_namesake && found.different.empty()) found.different = path;
    }
    return false;
  };
  if (requested.build_id.empty() && requested.first_page.empty()) return found;

  std::vector<std::string> paths = paths_.files;
  append(paths, rooted(requested.path));
  paths.push_back(paths_.core_directory + std::string(base_name(requested.path)));
  if (!requested.build_id.empty()) append(paths, rooted(build_id_path(requested.build_id, "")));
  if (!try_paths(paths) && !try_paths(sysroot_candidates(requested.path))) {
    try_paths({ask_debuginfod("executable", requested.build_id)});
  }
  return found;
}

std::unique_ptr<ElfFile> FileFinder::find_debug_file(const std::string& build_id,
                                                     const std::vector<std::string>& links) {
  const auto first_match = [&](const std::vector<std::string>& paths) -> std::unique_ptr<ElfFile> {
    for (const std::string& path : paths) {
      auto file = ElfFile::try_open(path);
      if (file && file->build_id() == build_id &&
          (file->has_section(".debug_info") || file->has_section(".debug_str"))) {
        return file;
      }
    }
    return nullptr;
  };
  if (build_id.empty()) return nullptr;

  std::vector<std::string> paths = paths_.files;
  append(paths, rooted(build_id_path(build_id, ".debug")));
  for (const std::string& link : links) append(paths, rooted(link));
  auto file = first_match(paths);
  if (!file && !links.empty()) file = first_match(sysroot_candidates(links.front()));
  return file ? std::move(file) : first_match({ask_debuginfod("debuginfo", build_id)});
}

}  // namespace gpucore::host
