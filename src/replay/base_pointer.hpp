// Finds the kernel parameter to which offsets were added to form an address.
#pragma once

#include <functional>
#include <vector>

#include "replay/symbolic_executor.hpp"

namespace gpucore::sass {

/// One half of a variable.
struct VariableWord {
  VariableId id = 0;
  bool is_high = false;
};

/// The words that are added into `word` by its definition, neither scaled nor shifted. For a select, the alternatives.
boost::container::static_vector<VariableWord, 2> find_addends(const ConstraintSystem& system, VariableWord word);

class BasePointerFinder {
 public:
  explicit BasePointerFinder(const SymbolicExecutor& executor) : executor_(executor) {}

  /// The offset in bank 0 of the pointer that `address` is based on. Empty if there is none, or more than one.
  /// `get_bits` gives one lane's values, which select the pointer if the parameters are indexed.
  std::optional<std::uint64_t> find_base_parameter(Term address, const std::function<KnownBits(Term)>& get_bits);

 private:
  /// An index into `lists_`, or one of the values below.
  using ListId = std::uint32_t;
  static constexpr ListId empty_list = 0;
  static constexpr ListId unvisited = ~ListId{0};
  static constexpr ListId limit_exceeded = unvisited - 1;

  /// The list of the variables from bank 0 that are added into `word`.
  ListId collect_candidates(VariableWord word, unsigned depth);
  ListId merge_lists(ListId first, ListId second);

  const SymbolicExecutor& executor_;
  std::vector<ListId> list_ids_;  ///< Two for each variable.
  std::vector<std::vector<VariableId>> lists_ = std::vector<std::vector<VariableId>>(1);
};

}  // namespace gpucore::sass
