// A hand-built warp at one memory instruction, with no cubin and no replay.
#pragma once

#include <memory>

#include "analysis/attribution/lane_classifier.hpp"
#include "io/byte_reader.hpp"
#include "support/dump_builder.hpp"

namespace gpucore::test {

inline constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;
inline constexpr Address buffer_start = 0x7f00'0000'0000;
inline constexpr Address kernel_entry = buffer_start + 1024 * mebibyte;
inline constexpr Address pie_heap = 0x5600'0000'0000;

struct WarpOptions {
  Address argument = buffer_start;  ///< The kernel's only argument, a `float* data`.
  Address context_id = pie_heap;
  Address entry = kernel_entry;
  std::optional<std::uint64_t> mapped_size;  ///< From `buffer_start`. If unset, the dump has no global memory.
  std::uint32_t sm_count = 1;                ///< Each runs one block.
  std::uint32_t faulting_sm_count = 1;
  std::uint32_t device_count = 1;
  AccessErrorKind error_kind = AccessErrorKind::unmapped;
  AddressSpace space = AddressSpace::global;
};

inline DumpSpec make_warp_spec(const WarpOptions& options) {
  DumpSpec spec{.flags = options.mapped_size ? 0 : lite_flags};
  if (options.mapped_size) spec.memory.push_back({buffer_start, std::string(*options.mapped_size, '\0')});
  spec.devices.resize(options.device_count);
  DeviceSpec& device = spec.devices[0];
  device.contexts.push_back({.id = options.context_id});
  Address argument = options.argument;
  device.grids.push_back({.context = options.context_id,
                          .entry = options.entry,
                          .grid_size = {options.sm_count, 1, 1},
                          .parameters = std::string(as_text(bytes_of(argument)))});
  for (std::uint32_t sm = 0; sm < options.sm_count; ++sm) {
    const bool has_faulted = sm < options.faulting_sm_count;
    WarpSpec warp;
    if (has_faulted) warp.error_pc = options.entry;
    for (std::uint32_t lane = 0; lane < lanes_per_warp; ++lane) {
      warp.lanes.push_back(
          {.id = lane, .thread_index = {lane, 0, 0}, .pc = options.entry, .exception = has_faulted ? 14U : 0U});
    }
    device.sms.push_back({.blocks = {{.index = {sm, 0, 0}, .shared_size = 2048, .warps = {warp}}}});
  }
  return spec;
}

/// Every lane starts as one that certainly loaded 4 bytes from `data[lane]`, with an unknown result.
class BuiltWarp {
 public:
  explicit BuiltWarp(const WarpOptions& options = {})
      : dump_(open_bytes(build_dump(make_warp_spec(options)))),
        evidence_(dump_),
        threads_(dump_.threads(*dump_.warps().front())),
        pointers_{{"data", options.argument, "float", sizeof(float), true}},
        replays_(lanes_per_warp) {
    instruction_.operation = sass::Operation::load;
    instruction_.accesses.push_back({.space = options.space, .size = sizeof(float)});
    context_ = {&evidence_, dump_.warps().front(), options.error_kind, &instruction_, 0, sizeof(float), pointers_};
    for (sass::LaneReplay& replay : replays_) {
      replay.participation = sass::Participation::certain;
      replay.accesses.emplace_back();
      if (options.space == AddressSpace::global) replay.accesses[0].base_parameter = GridSpec{}.parameter_offset;
    }
    set_addresses(options.argument);
  }

  AccessContext& get_context() { return context_; }
  std::vector<sass::LaneReplay>& get_replays() { return replays_; }

  void set_address(std::size_t lane, Address address) {
    replays_[lane].accesses[0].address = sass::KnownBits::make_constant(address);
  }

  /// Gives the lanes consecutive elements from `start`.
  void set_addresses(Address start) {
    for (std::size_t lane = 0; lane < replays_.size(); ++lane) set_address(lane, start + lane * sizeof(float));
  }

  void add_argument(Address address) {
    pointers_.push_back({"other", address, "float", sizeof(float), true});
    context_.pointers = pointers_;
  }

  void remove_base() {
    for (sass::LaneReplay& replay : replays_) replay.accesses[0].base_parameter.reset();
  }

  LaneClassification classify() const {
    std::vector<LaneAccess> lanes;
    lanes.reserve(threads_.size());
    for (std::size_t i = 0; i < threads_.size(); ++i)
      lanes.push_back(make_lane_access(context_, threads_[i], replays_[i]));
    return classify_lanes(context_, std::move(lanes));
  }

 private:
  Dump dump_;
  Evidence evidence_;
  std::vector<Thread> threads_;
  std::vector<PointerArgument> pointers_;
  std::vector<sass::LaneReplay> replays_;
  sass::Instruction instruction_;
  AccessContext context_;
};

}  // namespace gpucore::test
