// Searches the saved contents of a buffer of indices.
#pragma once

#include "analysis/recording/buffer_rule.hpp"
#include "analysis/recording/thread_search.hpp"

namespace gpucore {

/// All its searches together read at most `max_scanned_bytes`. `dump` must outlive it.
class IndexScanner {
 public:
  static constexpr std::uint64_t max_scanned_bytes = 32 << 20;

  explicit IndexScanner(const Dump& dump) : dump_(dump) {}

  /// The addresses of the greatest and the least element, as signed integers. Empty if any cannot be read.
  const std::vector<Address>& find_extreme_elements(IndexRange range);

  /// The element of `indices` that explains an access at `offset` from the start of a buffer of `buffer_size` bytes.
  /// Multiplied by a row size that divides `buffer_size`, it must come within `buffer_size` of `offset`, while every
  /// other element selects a row of the buffer. Unset unless exactly one element does.
  std::optional<IndexLoad> find_outlier(const trace::Lifetime& indices, std::int64_t offset, std::uint64_t buffer_size);

 private:
  /// Calls `visit` with each element's address and value until it returns false. True if all were visited. A minimised
  /// dump has only the elements given to mark_used(), so a search must give the same result from those alone.
  template <class Visitor>
  bool visit_elements(IndexRange range, Visitor visit);

  void mark_used(Address element, unsigned element_size) const;

  std::optional<IndexLoad> find_outlier(IndexRange range, std::int64_t offset, std::uint64_t buffer_size);

  const Dump& dump_;
  std::uint64_t remaining_bytes_ = max_scanned_bytes;
  std::map<IndexRange, std::vector<Address>> extreme_elements_;
};

/// For an invalid index whose load replay cannot trace: searches the buffers of the arguments of `execution`.
std::optional<IndexLoad> search_invalid_index(const Dump& dump, const trace::Recording& recording,
                                              const trace::Execution& execution, const Allocation& buffer,
                                              Address address);

/// Whether the saved memory around `address` shows that its 4-byte integer is the low word of an 8-byte one (8), or is
/// not (4). Unset if it could be either.
std::optional<std::uint64_t> infer_element_size(const Dump& dump, Address address);

}  // namespace gpucore
