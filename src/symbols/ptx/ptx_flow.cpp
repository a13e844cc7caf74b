#include "symbols/ptx/ptx_flow.hpp"

#include <algorithm>
#include <map>

namespace gpucore {
namespace {

/// Past this a function is taken to have no flow that can be followed. Only jump tables add many edges at once.
constexpr std::size_t max_edges = 1 << 22;

/// Inline assembly can use one label several times.
using Labels = std::multimap<std::string_view, std::uint32_t>;

boost::container::small_vector<std::uint32_t, 2> successors_of(std::span<const PtxStatement> statements,
                                                               std::uint32_t index, const Labels& labels) {
  const PtxStatement& statement = statements[index];
  boost::container::small_vector<std::uint32_t, 2> next;
  const bool jumps = statement.is("bra") || statement.is("brx");
  if (jumps && !statement.operands.empty()) {
    const auto [first, last] =
        statement.is("bra") ? labels.equal_range(statement.operands[0]) : std::pair(labels.begin(), labels.end());
    for (auto label = first; label != last; ++label) next.push_back(label->second);
  }
  const bool leaves = jumps || statement.is("ret") || statement.is("exit");
  if ((statement.is_guarded || !leaves) && index + 1 < statements.size()) next.push_back(index + 1);
  return next;
}

}  // namespace

PtxFlow::PtxFlow(std::string_view text) {
  const std::vector<PtxStatement> statements = parse_ptx_body(text);
  Labels labels;
  for (std::uint32_t index = 0; index < statements.size(); ++index) {
    for (const std::string_view label : statements[index].labels) labels.emplace(label, index);
  }
  successors_.reserve(statements.size());
  predecessors_.resize(statements.size());
  std::size_t edge_count = 0;
  for (std::uint32_t index = 0; index < statements.size(); ++index) {
    successors_.push_back(successors_of(statements, index, labels));
    for (const std::uint32_t next : successors_.back()) predecessors_[next].push_back(index);
    edge_count += successors_.back().size();
    if (edge_count > max_edges) return;
  }
  for (const PtxStatement& statement : statements) ends_.push_back(statement.end);
  writes_ = find_writes(statements);
}

std::uint32_t PtxFlow::statement_at(std::string_view line) const {
  const auto found = std::ranges::lower_bound(ends_, line.data());
  return std::min<std::size_t>(found - ends_.begin(), ends_.size() - 1);
}

StatementSet PtxFlow::reach(const Edges& edges, std::uint32_t start, std::span<const std::uint32_t> barriers) {
  StatementSet reached(edges.size());
  StatementSet is_barrier(edges.size());
  for (const std::uint32_t barrier : barriers) is_barrier[barrier] = true;
  for (std::vector<std::uint32_t> pending = {start}; !pending.empty();) {
    const std::uint32_t statement = pending.back();
    pending.pop_back();
    for (const std::uint32_t next : edges[statement]) {
      if (!reached[next] && !is_barrier[next]) pending.push_back(next);
      reached[next] = true;
    }
  }
  return reached;
}

StatementSet PtxFlow::before(std::uint32_t statement, std::span<const std::uint32_t> latest) const {
  return reach(predecessors_, statement, latest);
}

StatementSet PtxFlow::between(std::uint32_t from, std::uint32_t to, bool through_loops) const {
  const std::vector<std::uint32_t> ends = through_loops ? std::vector<std::uint32_t>() : std::vector{from, to};
  StatementSet passed = reach(successors_, from, ends);
  const StatementSet leading = reach(predecessors_, to, ends);
  for (std::size_t i = 0; i < passed.size(); ++i) passed[i] = passed[i] && leading[i];
  if (!through_loops) passed[to] = false;
  passed[from] = true;
  return passed;
}

bool PtxFlow::always_after(std::uint32_t statement, std::span<const std::uint32_t> others) const {
  constexpr std::uint32_t entry = 0;
  if (statement == entry) return false;
  return std::ranges::find(others, entry) != others.end() || !reach(predecessors_, statement, others)[entry];
}

}  // namespace gpucore
