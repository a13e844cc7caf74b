#include "triage/file_list.hpp"

#include <filesystem>
#include <map>
#include <tuple>

#include "io/file.hpp"

namespace gpucore::triage {
namespace {

namespace fs = std::filesystem;

/// Returns `path` itself if it does not resolve, as for a pipe.
fs::path find_real_path(const fs::path& path) {
  const std::string real_path = resolve_path(path);
  return real_path.empty() ? path : fs::path(real_path);
}

class FileListBuilder {
 public:
  void add_operand(const std::string& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) return add_directory(path, find_real_path(path));
    add_file({.path = path, .real_path = find_real_path(path), .is_operand = true}, fs::is_symlink(path, ignored));
  }

  std::vector<ListedFile> take_files() {
    std::vector<ListedFile> files;
    files.reserve(entries_.size());
    for (auto& [real_path, entry] : entries_) files.push_back(std::move(entry.file));
    return files;
  }

 private:
  struct Entry {
    ListedFile file;
    bool is_link = false;
  };

  /// The recursion depth is bounded by PATH_MAX.
  void add_directory(const fs::path& directory, const fs::path& real_path) {
    std::error_code error;
    for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      std::error_code ignored;
      const fs::path& path = entry->path();
      const bool is_link = entry->is_symlink(ignored);
      if (entry->is_regular_file(ignored)) {
        add_file({.path = path, .real_path = is_link ? find_real_path(path) : real_path / path.filename()}, is_link);
      } else if (!is_link && entry->is_directory(ignored)) {
        add_directory(path, real_path / path.filename());
      } else if (is_link && !entry->exists(ignored)) {
        add_file({.path = path, .real_path = real_path / path.filename(), .is_dangling_link = true}, is_link);
      }
    }
    if (error)
      add_file({.path = directory, .real_path = real_path, .problem = "cannot list the directory: " + error.message()},
               false);
  }

  /// The path that is kept does not depend on the directory's order, so that every task of a job keeps the same one.
  void add_file(const ListedFile& file, bool is_link) {
    Entry& kept = entries_.try_emplace(file.real_path, Entry{file, is_link}).first->second;
    const bool is_operand = kept.file.is_operand || file.is_operand;
    if (std::tie(is_link, file.path) < std::tie(kept.is_link, kept.file.path)) kept = {file, is_link};
    kept.file.is_operand = is_operand;
  }

  std::map<std::string, Entry> entries_;  // by real path
};

}  // namespace

std::vector<ListedFile> list_files(const std::vector<std::string>& paths) {
  FileListBuilder builder;
  for (const std::string& path : paths) builder.add_operand(path);
  return builder.take_files();
}

bool is_same_file(const std::string& left, const std::string& right) {
  std::error_code ignored;
  return fs::equivalent(left, right, ignored);
}

}  // namespace gpucore::triage
