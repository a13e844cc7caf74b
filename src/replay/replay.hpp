// Recovers the registers and addresses that a warp's lanes had at an instruction, from their state at the stop.
// docs/replay.md describes the method.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "gpucore/diagnostic.hpp"
#include "gpucore/thread.hpp"
#include "replay/value_range.hpp"
#include "sass/instruction.hpp"
#include "sass/known_bits.hpp"
#include "symbols/code_map.hpp"

namespace gpucore::sass {

class Program;

/// A lane's registers just before an instruction. Empty where a value is unavailable; a predicate is 0 or 1.
struct Registers {
  using File = std::vector<std::optional<std::uint32_t>>;

  File general;
  File uniform;
  File predicates;
  File uniform_predicates;
};

/// Whether a lane executed the instruction with its guard true.
enum class Participation { no, possible, certain };

/// A load whose data went into an address.
struct DataSource {
  Address address = 0;  ///< Generic or global. Of a vector load, that of the first word that was used.
  std::optional<std::uint64_t> base_parameter;
  unsigned size = 0;  ///< The number of loaded bytes that were used.

  bool operator==(const DataSource&) const = default;
};

/// Describes an address whose only unknown inputs are values that other lanes may have read too.
struct MissingData {
  std::vector<Address>
      sources;              ///< The addresses that they were loaded from, or the lanes that they were shuffled from.
  KnownBits trial_address;  ///< The address if all their unknown bits were 0.
};

/// One of the instruction's memory accesses, in one lane.
struct ReplayedAccess {
  KnownBits address;
  bool is_skipped = false;  ///< The access's own predicate was false, though the instruction's guard held.

  /// The offset in constant bank 0 of the pointer, among the kernel's parameters, that the address is based on.
  std::optional<std::uint64_t> base_parameter;

  std::vector<DataSource> sources;  ///< Latest first. Only loads whose own address is known.
  bool depends_on_load = false;     ///< Data from global or shared memory went into it. False proves nothing.
  ValueRange range;                 ///< Contains the address. It can be narrower than its known bits show.
};

struct LaneReplay {
  Participation participation = Participation::possible;

  /// The remaining fields are valid if the lane executed the instruction, and describe its last execution.
  std::vector<ReplayedAccess> accesses;  ///< In the order of Instruction::accesses.
  Registers registers;
  std::vector<KnownBits> results;  ///< The words that the instruction wrote.

  /// The addresses assume that the lane went to its stop without repeating a loop, and that memory is unchanged.
  bool is_assumed = false;

  /// The lane is assumed to have passed a branch before the instruction whose condition is unavailable.
  bool is_speculative = false;

  /// The lane may have executed the instruction again since the fault.
  bool may_have_repeated = false;

  /// This describes an execution before the last one.
  bool is_earlier_iteration = false;

  /// The lane passed a branch after the instruction, at which other lanes may have diverged and exited.
  bool passed_branch = true;

  std::optional<MissingData> missing_data;

  /// For an instruction that takes its address from uniform registers: this lane wrote them.
  bool supplied_address = false;

  /// Set if an address is not fully known: a clause from messages/catalog/replay.hpp.
  std::optional<Diagnostic> unavailable_reason;

  /// Only for ReplayMode::operands: the first two words of each of Instruction::sources.
  std::vector<KnownBits> operands;
};

/// An instruction in the backward slice of an address.
struct AddressStep {
  Address pc = 0;
  std::optional<std::uint64_t> result;  ///< Of its first register or register pair.
};

struct WarpReplay {
  Instruction instruction;        ///< Unknown if the dump lacks the code.
  std::vector<LaneReplay> lanes;  ///< In the order of the threads.
  bool was_stalled = false;       ///< The warp waited for the instruction's data, so it stopped near the first use.
};

enum class ReplayMode {
  fault,     ///< The instruction raised the warp's exception, so the warp stopped soon after it.
  operands,  ///< Any instruction. For a lane that stopped at it, the execution that is about to happen.
};

/// Replays any number of warps of one grid to one PC. They share the graphs and constraint systems.
/// Each `threads` is all the threads of one warp. Never throws: what cannot be recovered is unknown.
class Replayer {
 public:
  /// `warp` is any warp of the grid.
  Replayer(const CodeMap& code, const Warp& warp, Address pc, ReplayMode mode = ReplayMode::fault);
  Replayer(std::unique_ptr<const Program> program, Address pc, ReplayMode mode);
  Replayer(Replayer&&) noexcept;
  Replayer& operator=(Replayer&&) noexcept;
  ~Replayer();

  WarpReplay replay_warp(std::span<const Thread> threads);

  /// Adds to `warp`, the result of replay_warp(), the addresses that follow if each lane took the shortest way to its
  /// stop, and read from shared memory what its warp last stored there. Returns whether there were any.
  bool assume_straight_paths(std::span<const Thread> threads, WarpReplay& warp);

  /// The address of one access in one lane, if only one that `is_excluded` does not reject fits its registers.
  std::optional<Address> find_unique_address(std::span<const Thread> threads, std::size_t lane_index,
                                             std::size_t access_index,
                                             const std::function<bool(KnownBits)>& is_excluded);

  /// The last instructions that computed the address of one access in one lane, in execution order.
  std::vector<AddressStep> find_address_steps(std::span<const Thread> threads, std::size_t lane_index,
                                              std::size_t access_index);

 private:
  class Cache;
  class WarpSolver;

  std::unique_ptr<Cache> cache_;
};

/// As the members of Replayer, for a single warp.
WarpReplay replay_warp(const CodeMap& code, std::span<const Thread> threads, Address error_pc);
std::vector<AddressStep> find_address_steps(const CodeMap& code, std::span<const Thread> threads, Address error_pc,
                                            std::size_t lane_index, std::size_t access_index);

/// The replay of a single warp in ReplayMode::operands.
WarpReplay evaluate_operands(const CodeMap& code, std::span<const Thread> threads, Address pc);

}  // namespace gpucore::sass
