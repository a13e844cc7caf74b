#include "triage/rank_set.hpp"

#include <algorithm>

#include "io/format.hpp"
#include "messages/catalog/triage.hpp"

namespace gpucore::triage {

RankSet::RankSet(std::vector<std::uint32_t> ranks) {
  std::ranges::sort(ranks);
  for (const std::uint32_t rank : ranks) {
    if (ranges_.empty() || rank - ranges_.back().last > 1) ranges_.push_back({rank, rank});
    ranges_.back().last = rank;
  }
}

RankSet RankSet::compute_complement(std::uint32_t last) const {
  RankSet complement;
  std::uint64_t next = 0;
  for (const Range& range : ranges_) {
    if (next <= last && next < range.first) {
      complement.ranges_.push_back({static_cast<std::uint32_t>(next), std::min(range.first - 1, last)});
    }
    next = std::uint64_t{range.last} + 1;
  }
  if (next <= last) complement.ranges_.push_back({static_cast<std::uint32_t>(next), last});
  return complement;
}

bool RankSet::contains(std::uint32_t rank) const {
  const auto range = std::ranges::lower_bound(ranges_, rank, {}, &Range::last);
  return range != ranges_.end() && range->first <= rank;
}

std::string RankSet::format_ranges(std::size_t max_range_count) const {
  std::vector<std::string> parts;
  for (const auto& [first, last] : ranges_) {
    if (parts.size() == max_range_count) return join_strings(parts, ",") + ",...";
    parts.push_back(first == last ? std::to_string(first) : format_text("{}-{}", first, last));
  }
  return join_strings(parts, ",");
}

Phrase RankSet::describe_ranges() const {
  constexpr std::size_t max_range_count = 16;
  Phrase phrase;
  for (const auto& [first, last] : ranges_) {
    if (phrase.items.size() == max_range_count) {
      phrase.items.push_back(messages::triage_more_ranges());
      break;
    }
    phrase.items.push_back(first == last ? messages::triage_number({first}) : messages::triage_range({first}, {last}));
  }
  return phrase;
}

}  // namespace gpucore::triage
