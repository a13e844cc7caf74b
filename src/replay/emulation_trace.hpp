// The record of one lane's emulation, from which another lane of its warp gets its own values without being emulated.
#pragma once

#include <functional>
#include <vector>

#include "replay/base_pointer.hpp"
#include "replay/forward_emulator.hpp"

namespace gpucore::sass {

/// The terms of one execution of the target instruction.
struct ExecutionTerms {
  struct Access {
    Term address;
    Term condition;
  };

  boost::container::static_vector<Access, 3> accesses;
  bool is_speculative = false;  ///< An earlier branch was speculated.
};

/// The execution in the lane whose variables have `bits`.
Execution evaluate_execution(const ExecutionTerms& terms, std::span<const KnownBits> bits,
                             BasePointerFinder& base_pointers);

/// The definitions of an emulation are valid for any lane that makes the same decisions. For such a lane it suffices to
/// read the varying inputs again and to evaluate the varying definitions, which takes about a tenth of the time.
class EmulationTrace {
 public:
  /// A word of memory that was read or written.
  struct WordAccess {
    MemoryWord word;
    std::optional<SpaceAddress> location;  ///< Empty if the address is unknown.
    bool is_store = false;

    /// The stored value, or the input that was read from the dump. Empty if the address is unknown.
    Term value;
    bool is_forwarded = false;         ///< `value` is that of an earlier store.
    bool has_variable_offset = false;  ///< The definitions do not assume the address's offset in its word.
  };

  /// `system` is that of the emulation. Call each add_ function just after its terms are defined.
  explicit EmulationTrace(const ConstraintSystem& system) : system_(system) {}

  void add_special_register(SpecialRegister special, Term value);
  void add_word_access(const WordAccess& access);
  void add_execution(const ExecutionTerms& terms);

  /// Whether a load needs add_word_access(): its own address, or that of a store that it may alias, is varying.
  bool may_load_vary(const MemoryWord& word, AddressSpace space) const {
    return system_.is_varying(word.address.id) || (varying_store_spaces_ & make_space_bit(space)) != 0;
  }

  std::size_t get_execution_count() const { return executions_.size(); }

  enum class Outcome {
    stopped,   ///< By `visit`.
    ended,     ///< The lane made all the decisions of the trace.
    diverged,  ///< It made another decision, or read from another store.
  };

  /// Calls `visit` with each execution of the target by `thread` and its index, until it returns true.
  Outcome evaluate_lane(const Thread& thread, const std::function<bool(const ExecutionTerms&, std::size_t)>& visit);

  /// The bits, in the lane that evaluate_lane() last had, of the variables that the visited executions depend on.
  std::span<const KnownBits> get_lane_bits() const { return lane_bits_; }

  /// The bits of all variables in that lane, which must have reached the last execution.
  std::span<const KnownBits> compute_all_lane_bits();

 private:
  enum class EventKind : std::uint8_t { special_register, word_access, execution };

  struct Event {
    EventKind kind = EventKind::execution;
    std::uint32_t index = 0;          ///< Into the vector of its kind.
    std::uint32_t varying_count = 0;  ///< After slice_trace(), it counts `sliced_definitions_`.
    std::uint32_t observation_count = 0;
  };

  class LaneEvaluator;

  static unsigned make_space_bit(AddressSpace space) { return 1U << static_cast<unsigned>(space); }
  void add_event(EventKind kind, std::size_t index);
  void slice_trace();

  const ConstraintSystem& system_;
  std::vector<Event> events_;
  std::vector<std::pair<SpecialRegister, VariableId>> special_registers_;
  std::vector<WordAccess> word_accesses_;
  std::vector<ExecutionTerms> executions_;
  unsigned varying_store_spaces_ = 0;
  unsigned checked_load_spaces_ = 0;  ///< Only the stores to these spaces must be evaluated.
  std::vector<std::pair<VariableId, Definition>> sliced_definitions_;
  std::vector<KnownBits> lane_bits_;
};

}  // namespace gpucore::sass
