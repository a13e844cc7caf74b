#include "triage/duplicates.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>

#include "io/archive.hpp"
#include "io/format.hpp"
#include "jobs/name_pattern.hpp"

namespace gpucore::triage {
namespace {

/// Removes each record whose key equals an earlier record's. A record without a key is kept.
template <class FindKey>
void keep_first_of_each(std::vector<DumpRecord>& dumps, FindKey find_key) {
  std::set<CrashIdentity> seen;
  std::erase_if(dumps, [&](const DumpRecord& dump) {
    std::optional<CrashIdentity> key = find_key(dump);
    return key && !seen.insert(std::move(*key)).second;
  });
}

std::string normalize_path(const DumpRecord& dump) {
  return dump.stored_on + ":" + std::filesystem::path(dump.path).lexically_normal().native();
}

/// "a.tar.gz!/core.xz" gives "a.tar!/core".
std::string remove_compressor_suffixes(std::string_view path) {
  std::string result;
  for (std::size_t end = path.find(member_mark); end != std::string_view::npos; end = path.find(member_mark)) {
    result.append(jobs::remove_compressor_suffix(path.substr(0, end))).append(member_mark);
    path.remove_prefix(end + member_mark.size());
  }
  return result.append(jobs::remove_compressor_suffix(path));
}

/// One file is listed by each stored result that read it, under any spelling. A reused path has another time.
void remove_repeated_files(std::vector<DumpRecord>& dumps) {
  keep_first_of_each(dumps, [](const DumpRecord& dump) -> std::optional<CrashIdentity> {
    if (dump.match_keys.real_path.empty()) return std::nullopt;
    return CrashIdentity(dump.match_keys.real_path, dump.stored_on, dump.unix_time);
  });
  keep_first_of_each(dumps, [](const DumpRecord& dump) {
    return std::optional(CrashIdentity(normalize_path(dump), "", dump.unix_time));
  });
}

void remove_compressed_copies(std::vector<DumpRecord>& dumps) {
  keep_first_of_each(dumps, [](const DumpRecord& dump) -> std::optional<CrashIdentity> {
    if (!dump.is_analysed()) return std::nullopt;
    return make_crash_identity(remove_compressor_suffixes(normalize_path(dump)), dump);
  });
}

std::string_view get_uncompressed_name(std::string_view path) {
  return jobs::remove_compressor_suffix(base_name(path));
}

/// A report duplicates its dump, and a ticket's minimised dump duplicates the report beside it.
void remove_derived_forms(std::vector<DumpRecord>& dumps) {
  std::set<CrashIdentity> dump_names;
  std::set<CrashIdentity> report_directories;
  for (const DumpRecord& dump : dumps) {
    const DumpForm form = dump.match_keys.form;
    if (form == DumpForm::dump) dump_names.insert(make_crash_identity(get_uncompressed_name(dump.path), dump));
    if (form == DumpForm::report) report_directories.insert(make_crash_identity(dump.get_directory(), dump));
  }
  std::erase_if(dumps, [&](const DumpRecord& dump) {
    const MatchKeys& keys = dump.match_keys;
    if (keys.form == DumpForm::report)
      return dump_names.contains(make_crash_identity(get_uncompressed_name(keys.dump_name), dump));
    return keys.form == DumpForm::minimised_dump &&
           report_directories.contains(make_crash_identity(dump.get_directory(), dump));
  });
}

/// An archive often remains beside its extracted files. Only a name with a process id identifies a copy.
void remove_archived_copies(std::vector<DumpRecord>& dumps) {
  const auto is_member = [](const DumpRecord& dump) { return dump.path.find(member_mark) != std::string::npos; };
  std::set<CrashIdentity> extracted;
  for (const DumpRecord& dump : dumps) {
    if (dump.is_analysed() && dump.match_keys.origin.process_id && !is_member(dump))
      extracted.insert(make_crash_identity(get_uncompressed_name(dump.path), dump));
  }
  std::erase_if(dumps, [&](const DumpRecord& dump) {
    return is_member(dump) && extracted.contains(make_crash_identity(get_uncompressed_name(dump.path), dump));
  });
}

void remove_duplicate_dumps(std::vector<DumpRecord>& dumps) {
  const auto get_path_order = [](const DumpRecord& dump) {
    return std::tie(dump.stored_on, dump.path, dump.unix_time);
  };
  // The first of several duplicates is kept, so the most complete records are sorted first.
  std::ranges::sort(dumps, {}, [&](const DumpRecord& dump) {
    const bool lacks_fingerprint = dump.match_keys.fingerprint.driver_objects.empty();
    return std::tuple_cat(std::tuple(dump.status, lacks_fingerprint), get_path_order(dump));
  });
  remove_repeated_files(dumps);
  remove_compressed_copies(dumps);
  remove_derived_forms(dumps);
  remove_archived_copies(dumps);
  std::ranges::sort(dumps, {}, get_path_order);
}

void remove_duplicate_cores(std::vector<CoreRecord>& cores) {
  // A stored final result lists its cores without a process id, so those are sorted last.
  std::ranges::sort(cores, [](const CoreRecord& left, const CoreRecord& right) {
    return std::tie(left.path, right.origin.process_id) < std::tie(right.path, left.origin.process_id);
  });
  std::set<std::pair<std::string, std::optional<std::uint32_t>>> seen;
  std::erase_if(cores, [&](const CoreRecord& core) {
    const std::string path = remove_compressor_suffixes(core.path);
    const bool is_new_path = seen.emplace(path, std::nullopt).second;
    return core.origin.process_id ? !seen.emplace(path, core.origin.process_id).second : !is_new_path;
  });
}

}  // namespace

void remove_duplicates(Inventory& inventory) {
  remove_duplicate_dumps(inventory.dumps);
  remove_duplicate_cores(inventory.cores);
  std::ranges::sort(inventory.workers);
  inventory.workers.erase(std::ranges::unique(inventory.workers).begin(), inventory.workers.end());
}

}  // namespace gpucore::triage
