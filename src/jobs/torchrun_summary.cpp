// An entry of the summary has these three consecutive lines:
//
//   host      : node7
//   rank      : 2 (local_rank: 2)
//   exitcode  : -6 (pid: 76628)
#include "jobs/torchrun_summary.hpp"

#include <algorithm>

#include "io/format.hpp"
#include "io/text.hpp"

namespace gpucore::jobs {
namespace {

constexpr std::size_t max_line_size = 1024;
constexpr std::size_t max_worker_count = 1 << 20;
constexpr std::size_t max_pending_count = 1 << 16;
constexpr std::uint32_t max_rank = 1 << 20;

/// An entry that has had no line for this many lines of the log was abandoned, and no longer makes the next ambiguous.
constexpr std::uint64_t max_entry_line_gap = 100;

constexpr std::string_view host_label = "host      : ";
constexpr std::string_view rank_label = "rank      : ";
constexpr std::string_view exit_code_label = "exitcode  : ";

/// The host name or number that follows `label`. Empty if there is none.
std::string_view find_value(std::string_view line, std::string_view label) {
  const std::size_t index = line.find(label);
  if (index == std::string_view::npos) return {};
  line.remove_prefix(index + label.size());
  const auto is_value_character = [](char character) {
    return is_word_character(character) || is_one_of(character, ".-:");
  };
  return {line.begin(), std::ranges::find_if_not(line, is_value_character)};
}

/// Whether `number`, a maximal run of digits and separators, is a time, a date or a duration.
bool is_timestamp(std::string_view number) {
  constexpr std::size_t unix_time_digit_count = 10;
  const auto count = [&](char separator) { return std::ranges::count(number, separator); };
  const bool is_date = number.size() >= 8 && (count('-') >= 2 || count('/') >= 2);
  return count(':') >= 2 || is_date || count('.') == 1 || (count('.') == 0 && number.size() >= unix_time_digit_count);
}

/// Identifies the writer of a line by its `prefix`, without whitespace and the timestamps that vary between lines.
std::string identify_writer(std::string_view prefix) {
  std::string writer;
  for (std::size_t index = 0; index < prefix.size();) {
    // A number directly after a letter or a hyphen is part of a name, as in "trainer-1".
    const bool continues_name =
        index > 0 && (is_word_character(prefix[index - 1]) || is_one_of(prefix[index - 1], "-."));
    if (!is_digit(prefix[index]) || continues_name) {
      if (!is_one_of(prefix[index], " \t")) writer += prefix[index];
      ++index;
      continue;
    }
    std::string_view number = prefix.substr(index, prefix.find_first_not_of("0123456789:.,-+/TZ", index) - index);
    while (!is_digit(number.back()) && number.back() != 'Z') number.remove_suffix(1);
    index += number.size();
    const bool is_line_number = prefix.substr(index).starts_with('\t');
    if (!is_timestamp(number) && !is_line_number) writer += number;
  }
  return writer;
}

}  // namespace

void TorchrunLogReader::add_text(std::string_view text) {
  const auto end_line = [this] {
    read_line(partial_line_);
    partial_line_.clear();
  };
  // A progress bar separates its updates with carriage returns, so those end a line too.
  for (std::size_t newline = 0; newline != std::string_view::npos; text.remove_prefix(newline + 1)) {
    newline = text.find('\n');
    std::string_view line = text.substr(0, newline);
    for (std::size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
      end = line.find('\r');
      partial_line_ += line.substr(0, std::min(end, max_line_size - partial_line_.size()));
      if (end != std::string_view::npos) end_line();
    }
    if (newline != std::string_view::npos) end_line();
  }
}

std::vector<Origin> TorchrunLogReader::take_workers() {
  add_text("\n");
  return std::move(workers_);
}

void TorchrunLogReader::read_line(std::string_view line) {
  if (line.find_first_not_of(" \t") == std::string_view::npos) return;
  ++line_number_;
  const auto find_writer = [&](std::string_view label) { return identify_writer(line.substr(0, line.find(label))); };
  if (const std::string_view host = find_value(line, host_label); !host.empty())
    return start_entry(find_writer(host_label), host);
  if (pending_entries_.empty()) return;

  const std::string_view rank = find_value(line, rank_label);
  const bool has_exit_code = !find_value(line, exit_code_label).empty();
  // Any other line shows that a second writer may be interleaved with an entry that has no prefix.
  const auto found = pending_entries_.find(!rank.empty()   ? find_writer(rank_label)
                                           : has_exit_code ? find_writer(exit_code_label)
                                                           : "");
  if (found == pending_entries_.end()) return;
  PendingEntry& entry = found->second;
  if (rank.empty() && !has_exit_code) {
    entry.is_ambiguous = true;
    return;
  }
  entry.line_number = line_number_;
  if (!rank.empty()) {
    entry.is_ambiguous |= entry.worker.rank.has_value();
    entry.worker.rank = parse_decimal<std::uint32_t>(rank);
    return;
  }
  entry.worker.process_id = parse_decimal<std::uint32_t>(find_value(line, "(pid: "));
  if (!entry.is_ambiguous && entry.worker.rank && entry.worker.process_id) add_worker(entry.worker);
  if (--entry.open_count == 0) pending_entries_.erase(found);
}

void TorchrunLogReader::start_entry(const std::string& writer, std::string_view host) {
  if (pending_entries_.size() == max_pending_count) pending_entries_.clear();
  PendingEntry& entry = pending_entries_[writer];
  const unsigned open_count = line_number_ - entry.line_number > max_entry_line_gap ? 0 : entry.open_count;
  entry = {.worker = {.host = std::string(host)},
           .open_count = open_count + 1,
           .is_ambiguous = open_count > 0,
           .line_number = line_number_};
}

/// Each node of a job prints its own summary, so a new job starts only where a rank repeats.
void TorchrunLogReader::add_worker(Origin worker) {
  const std::uint32_t rank = *worker.rank;
  if (rank >= max_rank || workers_.size() == max_worker_count) return;
  if (rank < ranks_of_job_.size() && ranks_of_job_[rank]) {
    ranks_of_job_.clear();
    ++job_number_;
  }
  if (rank >= ranks_of_job_.size()) ranks_of_job_.resize(rank + 1);
  ranks_of_job_[rank] = true;
  if (worker.host == "localhost" || worker.host.starts_with("localhost.")) worker.host.clear();
  worker.job = job_number_ == 1 ? log_name_ : format_text("{}#{}", log_name_, job_number_);
  workers_.push_back(std::move(worker));
}

}  // namespace gpucore::jobs
