// Interval arithmetic modulo 2^64. It bounds a sum whose carries leave few of its bits known.
#pragma once

#include <cstdint>

#include "sass/known_bits.hpp"

namespace gpucore::sass {

class Solution;
struct Term;

/// The values from `first` to `first + span`, modulo 2^64. By default, all values.
struct ValueRange {
  std::uint64_t first = 0;
  std::uint64_t span = ~std::uint64_t{0};

  static ValueRange from_bits(KnownBits bits) { return {bits.get_min_value(), ~bits.mask}; }

  std::uint64_t get_last() const { return first + span; }
  bool is_wrapped() const { return get_last() < first; }
  bool contains(std::uint64_t value) const { return value - first <= span; }

  /// The leading bits that all its values share.
  KnownBits get_common_bits() const;

  bool operator==(const ValueRange&) const = default;
};

/// A range that contains both.
ValueRange unite_ranges(ValueRange a, ValueRange b);

/// The one with fewer values.
inline ValueRange select_narrower_range(ValueRange a, ValueRange b) { return a.span < b.span ? a : b; }

/// A range that contains every value of `term` that `solution` allows.
ValueRange compute_range(const Solution& solution, Term term);

}  // namespace gpucore::sass
