#include "jobs/name_pattern.hpp"

#include <algorithm>
#include <array>

#include "formats/dump_names.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "io/text.hpp"

namespace gpucore::jobs {
namespace {

using Field = NamePattern::Field;
using Part = NamePattern::Part;

constexpr std::size_t max_parts = 64;
constexpr std::size_t max_name_size = 1024;

struct Spelling {
  std::string_view text;
  Field field;
};

constexpr std::array spellings = {
    Spelling{"*", Field::anything},  Spelling{"{host}", Field::host}, Spelling{"{job}", Field::job},
    Spelling{"{rank}", Field::rank}, Spelling{"{size}", Field::size}, Spelling{"{pid}", Field::pid},
    Spelling{"{time}", Field::time}, Spelling{"%h", Field::host},     Spelling{"%p", Field::pid},
    Spelling{"%t", Field::time},
};

bool accepts(Field field, char character) {
  const bool is_text = field == Field::anything || field == Field::host || field == Field::job;
  return is_text ? character != '/' : is_digit(character);
}

/// Backtracks, but tries each part at each offset only once.
class Matcher {
 public:
  Matcher(const std::vector<Part>& parts, std::string_view name)
      : parts_(parts), name_(name), tried_(parts.size() * (name.size() + 1)) {}

  std::optional<Origin> match() { return match_from(0, 0) ? std::optional(origin_) : std::nullopt; }

 private:
  bool match_from(std::size_t index, std::size_t start) {
    if (index == parts_.size()) return start == name_.size();
    auto tried = tried_[index * (name_.size() + 1) + start];
    if (tried) return false;
    tried = true;

    const Part& part = parts_[index];
    if (part.field == Field::literal) {
      return name_.substr(start).starts_with(part.text) && match_from(index + 1, start + part.text.size());
    }
    if (part.field == Field::anything && match_from(index + 1, start)) return true;
    for (std::size_t end = start + 1; end <= name_.size() && accepts(part.field, name_[end - 1]); ++end) {
      if (splits_number(part.field, start, end) || !match_from(index + 1, end)) continue;
      keep(part.field, name_.substr(start, end - start));
      return true;
    }
    return false;
  }

  /// Otherwise "rank{rank}*" would read rank 12 as rank 1.
  bool splits_number(Field field, std::size_t start, std::size_t end) const {
    const auto has_digit = [&](std::size_t at) { return at < name_.size() && is_digit(name_[at]); };
    return !accepts(field, 'a') && (has_digit(end) || (start > 0 && has_digit(start - 1)));
  }

  void keep(Field field, std::string_view text) {
    if (field == Field::host) origin_.host = text;
    if (field == Field::job) origin_.job = text;
    if (field == Field::rank) origin_.rank = parse_decimal<std::uint32_t>(text);
    if (field == Field::size) origin_.job_size = parse_decimal<std::uint32_t>(text);
    if (field == Field::pid) origin_.process_id = parse_decimal<std::uint32_t>(text);
  }

  const std::vector<Part>& parts_;
  std::string_view name_;
  std::vector<bool> tried_;
  Origin origin_;
};

/// The file's name and the `directory_count` directories above it.
std::string_view path_end(std::string_view path, std::size_t directory_count) {
  for (std::size_t start = path.size(); start > 0; --start) {
    if (path[start - 1] == '/' && directory_count-- == 0) return path.substr(start);
  }
  return path;
}

}  // namespace

bool has_any_suffix(std::string_view path, std::span<const std::string_view> suffixes) {
  return std::ranges::any_of(suffixes, [&](std::string_view suffix) { return path.ends_with(suffix); });
}

std::string_view remove_compressor_suffix(std::string_view path) {
  return has_any_suffix(path, dump_names::compressor_suffixes) ? path.substr(0, path.rfind('.')) : path;
}

NamePattern::NamePattern(std::string_view pattern) : directory_count_(std::ranges::count(pattern, '/')) {
  const auto refuse = [pattern](std::string_view problem) {
    throw Error(ErrorKind::usage, format_text("the name pattern '{}' {}", pattern, problem));
  };
  for (std::string_view rest = pattern; !rest.empty();) {
    const auto* const found =
        std::ranges::find_if(spellings, [&](const Spelling& each) { return rest.starts_with(each.text); });
    if (found != spellings.end()) {
      parts_.push_back({found->field});
      rest.remove_prefix(found->text.size());
      continue;
    }
    if (rest.front() == '{') refuse("has an unknown field; use {host}, {job}, {rank}, {size}, {pid}, {time} or *");
    if (parts_.empty() || parts_.back().field != Field::literal) parts_.emplace_back();
    parts_.back().text += rest.front();
    rest.remove_prefix(1);
  }
  if (parts_.size() > max_parts) refuse("has too many fields");
  if (std::ranges::all_of(parts_, [](const Part& part) { return part.field <= Field::anything; })) {
    refuse("has no field; write one such as 'core.{host}.rank{rank}.*'");
  }
}

std::optional<Origin> NamePattern::match(std::string_view path) const {
  const std::string_view name = path_end(path, directory_count_);
  if (name.size() > max_name_size) return std::nullopt;
  const std::string_view bare = remove_compressor_suffix(name);
  std::optional<Origin> origin = Matcher(parts_, bare).match();
  return origin || bare == name ? origin : Matcher(parts_, name).match();
}

DumpNames::DumpNames(const std::vector<std::string>& patterns)
    : given_(patterns.begin(), patterns.end()), usual_(dump_names::usual.begin(), dump_names::usual.end()) {}

Origin DumpNames::origin_of(std::string_view path) const {
  Origin origin;
  for (const NamePattern& pattern : given_) origin.fill_from(pattern.match(path).value_or(Origin{}));
  for (const NamePattern& pattern : usual_) {
    if (const std::optional<Origin> found = pattern.match(path)) {
      origin.fill_from(*found);
      break;
    }
  }
  return origin;
}

bool DumpNames::matches_user_pattern(std::string_view path) const {
  return std::ranges::any_of(given_, [&](const NamePattern& pattern) { return pattern.match(path).has_value(); });
}

bool DumpNames::suggests_dump(std::string_view path) const {
  if (base_name(path).starts_with("._")) return false;  // macOS puts one of these beside each file in an archive
  return has_any_suffix(remove_compressor_suffix(path), dump_names::dump_suffixes) ||
         std::ranges::any_of(usual_, [&](const NamePattern& pattern) { return pattern.match(path).has_value(); });
}

}  // namespace gpucore::jobs
