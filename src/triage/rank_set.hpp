#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpucore/diagnostic.hpp"

namespace gpucore::triage {

/// A set of integers, stored as ranges because one dump can state that its job had a million ranks.
class RankSet {
 public:
  struct Range {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  RankSet() = default;
  explicit RankSet(std::vector<std::uint32_t> ranks);

  /// The integers from 0 to `last` that are not in this set.
  RankSet compute_complement(std::uint32_t last) const;

  const std::vector<Range>& get_ranges() const { return ranges_; }
  bool empty() const { return ranges_.empty(); }
  bool has_one_rank() const { return ranges_.size() == 1 && ranges_[0].first == ranges_[0].last; }
  bool contains(std::uint32_t rank) const;

  /// "0-1,3", with "..." instead of the ranges past `max_range_count`.
  std::string format_ranges(std::size_t max_range_count = SIZE_MAX) const;

  /// "0-1 and 3", as a message argument of bounded length.
  Phrase describe_ranges() const;

 private:
  std::vector<Range> ranges_;
};

}  // namespace gpucore::triage
