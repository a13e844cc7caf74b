#include "host/nearby_core.hpp"

#include <dirent.h>

#include <charconv>

#include "dump/file_kind.hpp"
#include "gpucore/error.hpp"
#include "host/paths.hpp"
#include "io/format.hpp"
#include "io/input_tracker.hpp"

namespace gpucore::host {
namespace {

constexpr std::size_t max_listed_entries = 256;
constexpr std::size_t max_files_opened = 16;

/// In a directory of no more entries than this, a core may have any name.
constexpr std::size_t max_entries_tried_blindly = 12;

/// A process's id is lower than its threads' ids, and on a quiet machine not by much.
constexpr std::uint32_t guessed_process_ids = 64;

constexpr std::array<std::string_view, 5> compressed_suffixes = {"", ".zst", ".xz", ".gz", ".lz4"};

struct Listing {
  std::vector<std::string> names;
  bool is_whole = false;
};

Listing list_start_of(const std::string& directory) {
  Listing listing;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(directory.empty() ? "." : directory.c_str()), closedir);
  while (stream && !listing.is_whole && listing.names.size() < max_listed_entries) {
    const dirent* entry = readdir(stream.get());
    listing.is_whole = entry == nullptr;
    if (entry != nullptr && entry->d_type != DT_DIR) listing.names.emplace_back(entry->d_name);
  }
  return listing;
}

std::vector<std::uint32_t> numbers_in(std::string_view name) {
  std::vector<std::uint32_t> numbers;
  for (const char *next = name.data(), *end = next + name.size(); next != end;) {
    std::uint32_t number = 0;
    const auto [after, error] = std::from_chars(next, end, number);
    if (error == std::errc()) numbers.push_back(number);
    next = std::max(after, next + 1);
  }
  return numbers;
}

/// The names that a core usually has, for a directory that is too large to list.
std::vector<std::string> guessed_names(std::string_view dump_name, std::string_view stem, std::uint32_t thread_id) {
  std::vector<std::string> plain = {format_text("{}.core", stem), format_text("{}.core", dump_name), "core"};
  for (const std::uint32_t number : numbers_in(dump_name)) {
    if (number <= thread_id) plain.push_back(format_text("core.{}", number));
  }
  std::vector<std::string> names;
  for (const std::string& name : plain) {
    for (const std::string_view suffix : compressed_suffixes) names.push_back(name + std::string(suffix));
  }
  for (std::uint32_t back = 0; back < std::min(thread_id, guessed_process_ids); ++back) {
    names.push_back(format_text("core.{}", thread_id - back));
  }
  return names;
}

/// The likeliest first: the dump's own name, then a number that is close to the thread's id.
std::vector<std::string> candidate_names(const std::string& directory, std::string_view dump_name,
                                         std::uint32_t thread_id) {
  const std::string_view stem = dump_name.substr(0, std::min(dump_name.find(".nvcudmp"), dump_name.rfind('.')));
  auto [names, is_whole] = list_start_of(directory);
  const bool is_small = names.size() <= max_entries_tried_blindly;
  std::erase_if(names, [&](const std::string& name) {
    return name.find(".nvcudmp") != std::string::npos || (!is_small && name.find("core") == std::string::npos);
  });
  if (!is_whole) {
    for (std::string& name : guessed_names(dump_name, stem, thread_id)) names.push_back(std::move(name));
  }

  std::vector<std::pair<std::uint32_t, std::string>> ranked;
  for (std::string& name : names) {
    std::uint32_t distance = name.starts_with(format_text("{}.", stem)) && stem != "core" ? 0 : thread_id;
    if (name == "core") distance = 0;
    for (const std::uint32_t number : numbers_in(name)) distance = std::min(distance, thread_id - number);
    if (name != dump_name) ranked.emplace_back(distance, std::move(name));
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  names.clear();
  for (auto& [distance, name] : ranked) names.push_back(std::move(name));
  return names;
}

}  // namespace

std::optional<NearbyCore> find_nearby_core(const std::string& dump_path, const ProcessFingerprint& fingerprint) {
  if (fingerprint.thread_ids.empty() || !is_regular_file(dump_path)) return std::nullopt;
  const std::string directory = get_directory(dump_path);
  std::size_t opened = 0;
  for (const std::string& name : candidate_names(directory, base_name(dump_path), fingerprint.thread_ids.front())) {
    const std::string path = directory + name;
    if (!is_regular_file(path)) continue;
    if (++opened > max_files_opened) break;
    try {
      // The head alone decides, so that another process's compressed core is not unpacked.
      const auto source = open_source(File::open_candidate(path));
      if (file_kind(*source) == FileKind::cpu_core &&
          check_pairing(fingerprint, make_core_fingerprint(CoreHead(*source))).match == Match::same_process) {
        record_input(path);
        return NearbyCore{path, source};
      }
    } catch (const Error&) {
      continue;  // Nobody asked for this file, so its faults are not news.
    }
  }
  return std::nullopt;
}

}  // namespace gpucore::host
