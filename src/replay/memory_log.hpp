// The loads and stores along a path, and the constraints that link them to each other and to the dump's memory.
#pragma once

#include "gpucore/thread.hpp"
#include "replay/solution.hpp"
#include "replay/symbolic_executor.hpp"
#include "replay/writer_search.hpp"

namespace gpucore::sass {

/// Which of the dump's memory is taken to hold what a load read.
enum class MemoryTrust {
  thread_private,  ///< Local and constant memory.
  unwritten,       ///< Also memory that no store of the lane and no barrier can have changed since the load.
  unchanged,       ///< Also memory that is not known to have changed.
  staged,          ///< Also, a shared load reads what another lane wrote in the last shared store before it.
};

/// The loads from global, shared or generic memory that a variable depends on.
struct LoadDependences {
  bool has_load = false;

  /// For each of the last two loads outside shared memory, latest first: the address and size of the part used.
  std::vector<std::pair<Term, unsigned>> global_loads;
};

class MemoryLog {
 public:
  void add_event(const MemoryEvent& event);

  /// Links each load to the store that it read from, or to the dump. Outside local memory, it links only the steps
  /// for which `is_required` is set, which must be the same in every call.
  void link_loads(Solution& solution, const Thread& thread, MemoryTrust trust,
                  const std::vector<bool>& is_required) const;

  /// Each word of a shared load, paired with each word of the same size of the last shared store before it.
  std::vector<std::pair<const MemoryEvent*, const MemoryEvent*>> find_staged_loads() const;

  /// The address that the variable was loaded from, unless that is in local memory. A generic one can still be.
  Term find_common_source(VariableId id) const;

  /// Follows only the operands of selects that `solution` does not rule out.
  LoadDependences find_dependences(Term term, const Solution& solution, const Thread& thread) const;

 private:
  const MemoryEvent* find_load(VariableId id) const;

  std::vector<MemoryEvent> events_;
  std::vector<std::size_t> load_indexes_;                           ///< Into `events_`. Their variables ascend.
  mutable std::optional<std::vector<std::size_t>> linked_indexes_;  ///< The events that link_loads() may link.
  mutable std::vector<WriterSearch> searches_;                      ///< One for each round of link_loads().
};

}  // namespace gpucore::sass
