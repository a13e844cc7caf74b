// Which statements of a PTX function can have run, and so what can have been written. DWARF and the register map say
// where a variable is, but not whether it holds anything yet.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "symbols/ptx/ptx_writes.hpp"

namespace gpucore {

/// For each statement, whether it is in the set.
using StatementSet = std::vector<bool>;

class PtxFlow {
 public:
  /// `text` starts at the function's header, and must outlive this.
  explicit PtxFlow(std::string_view text);

  bool empty() const { return ends_.empty(); }
  const PtxWrites& writes() const { return writes_; }

  /// The statement on a line of the text, or else the next. The function must not be empty.
  std::uint32_t statement_at(std::string_view line) const;

  /// Those that can have run when `statement` is about to. It is among them only if it is in a loop.
  /// With `latest`, only those that can have run since the last of these, which is included.
  StatementSet before(std::uint32_t statement, std::span<const std::uint32_t> latest = {}) const;

  /// Those that can run from `from`, which is included, until `to` is first about to; or with `through_loops`,
  /// until it is about to at any later time.
  StatementSet between(std::uint32_t from, std::uint32_t to, bool through_loops = false) const;

  /// Whether every path from the entry to `statement` runs one of `others` first.
  bool always_after(std::uint32_t statement, std::span<const std::uint32_t> others) const;

 private:
  using Edges = std::vector<boost::container::small_vector<std::uint32_t, 2>>;

  /// What one or more edges lead to from `start`. The walk reaches a barrier, but does not go on from it.
  static StatementSet reach(const Edges& edges, std::uint32_t start, std::span<const std::uint32_t> barriers);

  std::vector<const char*> ends_;
  Edges successors_;
  Edges predecessors_;
  PtxWrites writes_;
};

}  // namespace gpucore
