// One memory access of a faulting instruction, and the hardware's rules that make a lane's address invalid.
#pragma once

#include <optional>
#include <span>

#include "evidence/evidence.hpp"
#include "gpucore/report.hpp"
#include "replay/replay.hpp"
#include "values/arguments.hpp"

namespace gpucore {

/// What the exception says was wrong with the access.
enum class AccessErrorKind { unmapped, misaligned, outside_window, wrong_space };

enum class AddressViolation {
  none,
  undecided,
  misaligned,
  outside_shared,
  missing_rank,
  outside_local,
  outside_constant,
  wrong_space,
  unmappable,  ///< In the null region, or above the virtual address space.
  unmapped,
  invalid_base,  ///< The address is unknown, but its base is a null or host pointer.
};

inline bool is_violation(AddressViolation violation) {
  return violation != AddressViolation::none && violation != AddressViolation::undecided;
}

/// One access of the faulting instruction, in one warp.
struct AccessContext {
  const Evidence* evidence = nullptr;
  const Warp* warp = nullptr;
  AccessErrorKind error_kind = AccessErrorKind::unmapped;
  const sass::Instruction* instruction = nullptr;
  std::size_t access_index = 0;
  std::optional<std::uint64_t> size;
  std::span<const PointerArgument> pointers;
  bool was_stalled = false;  ///< The warp waited for the instruction's data, so no lane has gone far.

  /// The address is computed in the instruction's basic block, neither is predicated, and every candidate still has it
  /// in its registers. Such a lane therefore executed the instruction.
  bool is_address_block_local = false;

  const sass::MemoryAccess& get_access() const { return instruction->accesses[access_index]; }
  const Dump& get_dump() const { return evidence->get_dump(); }
  const Grid& get_grid() const { return *warp->block->grid; }

  /// Whether the dump holds all global memory, so that an address outside it is not mapped on the device.
  bool has_complete_map() const { return get_dump().contents().global_memory; }

  bool is_in(Address address, MemoryKind kind) const {
    return evidence->get_address_map().find_info(address, kind).has_value();
  }
};

struct LaneAccess {
  const Thread* thread = nullptr;
  const sass::LaneReplay* replay = nullptr;
  sass::KnownBits address;  ///< The instruction's operand.
  sass::ValueRange range;   ///< Contains `address`.

  /// `address`, with a generic one resolved. The space stays generic if too few bits are known.
  AddressSpace space = AddressSpace::generic;
  sass::KnownBits resolved_address;

  std::optional<Address> base;  ///< The value of the kernel argument that the address was computed from.
  AddressViolation violation = AddressViolation::undecided;
  Verdict verdict = Verdict::candidate;

  bool is_candidate() const { return verdict == Verdict::candidate; }
  bool has_executed() const { return replay->participation == sass::Participation::certain; }

  /// A load that faults returns zeros, so a lane that loaded anything else accessed mapped memory.
  bool has_loaded_data() const;
};

/// The verdict is `candidate` or `not_involved`.
LaneAccess make_lane_access(const AccessContext& context, const Thread& thread, const sass::LaneReplay& replay);

/// `lane` with the address of `access`, and the space, base and violation that follow from it.
LaneAccess check_address(const AccessContext& context, const sass::ReplayedAccess& access, LaneAccess lane);

/// Whether a loaded value went into the address of `lane`.
bool depends_on_load(const AccessContext& context, const LaneAccess& lane);

/// Whether the warp issues it once, with its addresses in uniform registers.
bool is_bulk_copy(const sass::Instruction& instruction);

/// Whether the access is the global side of a tensor copy, whose operand is the tensor map and not the data.
bool is_tensor_access(const AccessContext& context);

/// The pointer at `offset` in constant bank 0.
std::optional<Address> read_parameter(const Thread& thread, std::optional<std::uint64_t> offset);

std::uint64_t get_required_alignment(const AccessContext& context);

/// The size of the block's shared memory, including the part that the driver reserves.
std::optional<std::uint64_t> find_shared_size(const Warp& warp);

/// At the fault, or else at the stop.
std::optional<Address> find_stack_pointer(const LaneAccess& lane);

}  // namespace gpucore
