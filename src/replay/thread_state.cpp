#include "replay/thread_state.hpp"

#include "io/byte_reader.hpp"
#include "sass/known_bits.hpp"

namespace gpucore::sass {

std::optional<std::uint32_t> compute_special_register(const Thread& thread, SpecialRegister special) {
  const unsigned lane = thread.lane.id % lanes_per_warp;
  const Context* context = thread.grid().context;
  const auto to_word = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
  switch (special) {
    case SpecialRegister::lane_id: return lane;
    case SpecialRegister::thread_x: return thread.lane.thread_index.x;
    case SpecialRegister::thread_y: return thread.lane.thread_index.y;
    case SpecialRegister::thread_z: return thread.lane.thread_index.z;
    case SpecialRegister::block_x: return thread.block().index.x;
    case SpecialRegister::block_y: return thread.block().index.y;
    case SpecialRegister::block_z: return thread.block().index.z;
    case SpecialRegister::shared_window_high:
      return context == nullptr ? std::nullopt : std::optional(to_word(context->shared_window >> word_bits));
    case SpecialRegister::lanes_equal: return 1U << lane;
    case SpecialRegister::lanes_below: return to_word(make_low_mask(lane));
    case SpecialRegister::lanes_up_to: return to_word(make_low_mask(lane + 1));
    case SpecialRegister::lanes_above: return to_word(~make_low_mask(lane + 1));
    case SpecialRegister::lanes_from: return to_word(~make_low_mask(lane));
    case SpecialRegister::rank_in_cluster: return to_word(rank_in_cluster(thread.block()));
    case SpecialRegister::zero: return 0;
    default: return std::nullopt;
  }
}

std::optional<std::uint32_t> read_memory_word(const Thread& thread, SpaceAddress location, std::uint8_t bank,
                                              unsigned size) {
  std::uint32_t value = 0;
  const MutableBytes bytes = bytes_of(value).first(size);
  const MemoryStatus status = location.space == AddressSpace::constant
                                  ? thread.read_constant(bank, location.address, bytes)
                                  : thread.read(location.space, location.address, bytes);
  return status == MemoryStatus::ok ? std::optional(value) : std::nullopt;
}

std::optional<std::uint32_t> read_initial_word(const Thread& thread, SpaceAddress location, std::uint8_t bank) {
  return location.space == AddressSpace::local ? std::nullopt : read_memory_word(thread, location, bank, word_size);
}

SpaceAddress resolve_address(const Thread& thread, AddressSpace space, Address address) {
  return space == AddressSpace::generic ? thread.resolve_generic(address) : SpaceAddress{space, address};
}

bool is_active_lane(const Thread& thread) {
  return (thread.warp->active_lanes >> thread.lane.id % lanes_per_warp & 1U) != 0;
}

bool have_same_stop(const Thread& thread, const Thread& other) {
  return thread.lane.pc == other.lane.pc && thread.return_addresses == other.return_addresses;
}

}  // namespace gpucore::sass
