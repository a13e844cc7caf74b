#include "symbols/source_text.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "formats/code_names.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/file.hpp"
#include "io/format.hpp"
#include "io/text.hpp"

namespace gpucore {
namespace {

constexpr std::uint64_t max_source_size = 64 << 20;
constexpr std::size_t max_line_length = 500;

std::string with_forward_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

/// What follows `directory` in `path`, from the separator on. Unset if the path is not under the directory.
std::optional<std::string_view> part_under(std::string_view directory, std::string_view path) {
  while (directory.ends_with('/')) directory.remove_suffix(1);
  if (!path.starts_with(directory) || !path.substr(directory.size()).starts_with('/')) return std::nullopt;
  return path.substr(directory.size());
}

/// Adds `root` with each tail of the path, the longest first, since a tree can have been moved to any depth.
void add_tails(const std::string& root, std::string_view path, std::vector<std::string>& candidates) {
  for (std::size_t start = 0; start < path.size(); start = std::min(path.find('/', start), path.size()) + 1) {
    if (path[start] != '/') candidates.push_back(format_text("{}/{}", root, path.substr(start)));
  }
}

std::vector<std::string> candidate_paths(const SourceFile& file, const SourceOptions& options) {
  const std::string path = with_forward_slashes(file.path);
  std::vector<std::string> candidates;
  for (const SourceOptions::PrefixMap& map : options.prefix_maps) {
    if (const auto rest = part_under(with_forward_slashes(map.from), path))
      candidates.push_back(map.to + std::string(*rest));
  }
  for (const std::string& root : options.roots) add_tails(root, path, candidates);
  candidates.push_back(path);
  // Unasked, a file that only shares the name is taken on the evidence of its size alone.
  if (file.size != 0) add_tails(".", path, candidates);
  return candidates;
}

bool is_in_trusted_directory(std::string_view path, const SourceOptions& options) {
  const auto is_under = [&](const std::string& directory) {
    const std::string resolved = resolve_path(directory);
    return !resolved.empty() && part_under(resolved, path).has_value();
  };
  return path.find("/site-packages/") != std::string_view::npos ||
         path.find("/dist-packages/") != std::string_view::npos || is_under(".") ||
         std::ranges::any_of(options.roots, is_under);
}

std::vector<std::string_view> split_lines(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const char line_end = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view& line = lines.emplace_back(text.substr(0, text.find(line_end)));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

/// Whether the text had `size` bytes as it is, or before a checkout or an editor rewrote its line ends.
bool could_have_size(std::string_view text, const std::vector<std::string_view>& lines, std::uint64_t size) {
  std::uint64_t characters = 0;
  for (const std::string_view line : lines) characters += line.size();
  const std::uint64_t mark = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  const std::uint64_t ends_present = lines.size() - (text.ends_with('\n') || text.ends_with('\r') ? 0 : 1);
  for (const std::uint64_t ends : {ends_present, lines.size()}) {
    for (const std::uint64_t total : {characters + ends, characters + 2 * ends}) {
      if (size == total || size == total + mark) return true;
    }
  }
  return size == text.size();
}

[[noreturn]] void refuse(const std::string& reason) { throw Error(ErrorKind::foreign, reason); }

/// Throws an Error with the reason, if the file may not be read. `path` is a real path.
std::string read_source(const std::string& path, const SourceFile& recorded, const SourceOptions& options) {
  if (!has_source_suffix(path)) refuse("it leads to a file with no source suffix");
  if (recorded.size == 0 && !is_in_trusted_directory(path, options)) {
    throw Error(ErrorKind::foreign, "the dump records no size to check it by, and it is under no source root",
                Remedy::set_source_root);
  }
  // Before opening it, which for a pipe or a device can block or have effects.
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) refuse("it is not a regular file");
  if (static_cast<std::uint64_t>(status.st_size) > max_source_size) {
    refuse(format_text("it is larger than {}", byte_size(max_source_size)));
  }
  std::string text(status.st_size, '\0');
  text.resize(File::open(path).read_at(0, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}));
  return text;
}

void fill_lines(SourceExcerpt& excerpt, std::string_view text, std::uint64_t size, std::uint32_t context_lines) {
  const std::vector<std::string_view> lines = split_lines(text);
  if (size != 0 && !could_have_size(text, lines, size)) {
    refuse(format_text("it has changed since it was compiled ({} bytes then, {} now)", size, text.size()));
  }
  if (excerpt.line == 0 || excerpt.line > lines.size()) refuse(format_text("it has no line {}", excerpt.line));
  excerpt.first_line = excerpt.line - std::min(excerpt.line - 1, context_lines);
  const std::size_t last = std::min(lines.size(), std::size_t{excerpt.line} + context_lines);
  for (std::size_t number = excerpt.first_line; number <= last; ++number) {
    const std::string_view line = lines[number - 1];
    excerpt.lines.push_back(
        format_text("{}{}", line.substr(0, max_line_length), line.size() > max_line_length ? "..." : ""));
  }
}

}  // namespace

bool has_source_suffix(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::string suffix = lower_case(name.substr(std::min(name.size(), name.rfind('.'))));
  return std::ranges::count(code_names::source_suffixes, suffix) != 0;
}

SourceExcerpt source_excerpt(const SourceFile& file, std::uint32_t line, const SourceOptions& options,
                             std::uint32_t context_lines) {
  SourceExcerpt excerpt{.file = file.path, .line = line};
  if (!has_source_suffix(file.path) || file.path.size() > PATH_MAX) {
    excerpt.reason = format_text("{} is not shown: it is not named as a source file.", file.path);
    return excerpt;
  }
  for (const std::string& candidate : candidate_paths(file, options)) {
    // One system call rules out most candidates, where resolving takes one for each directory.
    if (struct stat status; stat(candidate.c_str(), &status) != 0) continue;
    try {
      fill_lines(excerpt, read_source(resolve_path(candidate), file, options), file.size, context_lines);
      excerpt.reason.clear();
      excerpt.remedy = Remedy::none;
      return excerpt;
    } catch (const Error& error) {
      if (!excerpt.reason.empty()) continue;
      excerpt.reason = format_text("{} is not shown: {}.", candidate, error.what());
      excerpt.remedy = error.get_remedy();
    }
  }
  if (excerpt.reason.empty()) {
    const bool has_roots = !options.roots.empty() || !options.prefix_maps.empty();
    excerpt.reason =
        format_text("{} was not found{}.", file.path, has_roots ? ", nor under the directories given" : "");
    excerpt.remedy = Remedy::set_source_root;
  }
  return excerpt;
}

}  // namespace gpucore
