// The part of the dump builder that starts from a real dump.
#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "io/byte_reader.hpp"
#include "io/byte_source.hpp"
#include "support/dump_builder.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

std::string bytes_at(const Dump& dump, Extent extent) {
  return std::string(as_text(dump.source().copy(extent.offset, extent.size)));
}

std::uint32_t predicate_bits(const std::vector<std::uint32_t>& predicates) {
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < predicates.size(); ++i) bits |= (predicates[i] != 0 ? 1U : 0U) << i;
  return bits;
}

std::uint32_t scheduling_code(LaneState state) {
  switch (state) {
    case LaneState::exited: return 0;
    case LaneState::yielded: return 2;
    case LaneState::sleeping: return 3;
    case LaneState::awaiting_reconvergence: return 9;
    default: return 1;
  }
}

WarpSpec warp_spec(const Dump& dump, const Warp& warp) {
  WarpSpec spec = {.id = warp.id,
                   .active_lanes = warp.active_lanes,
                   .lanes_in_syscall = warp.lanes_in_syscall,
                   .at_breakpoint = warp.at_breakpoint,
                   .error_pc = warp.error_pc,
                   .convergence_barriers = dump.convergence_barriers(warp),
                   .barrier = warp.barrier};
  for (const Thread& thread : dump.threads(warp)) {
    spec.uniform_registers = thread.uniform_registers;
    spec.uniform_predicates = predicate_bits(thread.uniform_predicates);
    const Lane& lane = thread.lane;
    spec.lanes.push_back({lane.id, lane.thread_index, lane.pc, lane.exception, thread.registers,
                          predicate_bits(thread.predicates), thread.return_addresses, lane.syscall_depth,
                          scheduling_code(lane.state), bytes_at(dump, thread.local_memory.extent)});
  }
  return spec;
}

SmSpec sm_spec(const Dump& dump, const Sm& sm) {
  SmSpec spec = {sm.exception, sm.error_pc, sm.target_block, sm.exception_text};
  for (const Block& block : sm.blocks) {
    spec.blocks.push_back({.grid_id = block.grid->id,
                           .index = block.index,
                           .cluster_index = block.cluster_index.value_or(Dim3{}),
                           .shared_memory = bytes_at(dump, block.shared_memory)});
    for (const Warp& warp : block.warps) {
      spec.blocks.back().shared_size = warp.shared_size.value_or(0);
      spec.blocks.back().warps.push_back(warp_spec(dump, warp));
    }
  }
  return spec;
}

GridSpec grid_spec(const Dump& dump, const Grid& grid) {
  return {.id = grid.id,
          .parent_id = grid.parent_id,
          .context = grid.context != nullptr ? grid.context->id : 0,
          .module = grid.module != nullptr ? grid.module->handle : 0,
          .entry = grid.entry,
          .status = grid.status,
          .register_count = grid.register_count,
          .grid_size = grid.grid_size.volume() != 0 ? grid.grid_size : Dim3{1, 1, 1},
          .block_size = grid.block_size,
          .cluster_size = grid.cluster_size.value_or(Dim3{}),
          .launch_blocking = grid.launch_blocking,
          .host_thread = grid.host_thread,
          .parameter_offset = grid.parameter_offset,
          .parameters = bytes_at(dump, grid.parameters),
          .constant_banks = grid.constant_banks};
}

DeviceSpec device_spec(const Dump& dump, const Device& device) {
  DeviceSpec spec = {device.name, device.chip, device.architecture, device.pci_bus};
  for (const Context& context : device.contexts) {
    spec.contexts.push_back({context.id, context.shared_window, context.local_window, context.host_thread});
    for (const Module& module : context.modules) {
      spec.contexts.back().modules.push_back(
          {module.handle, bytes_at(dump, module.relocated_cubin), bytes_at(dump, module.original_cubin)});
    }
  }
  for (const Grid& grid : device.grids) spec.grids.push_back(grid_spec(dump, grid));
  for (const Sm& sm : device.sms) spec.sms.push_back(sm_spec(dump, sm));
  return spec;
}

bool has_faulted(const WarpSpec& warp) {
  return warp.error_pc || warp.at_breakpoint ||
         std::ranges::any_of(warp.lanes, [](const LaneSpec& lane) { return lane.exception != 0; });
}

}  // namespace

DumpSpec spec_of(const Dump& dump) {
  DumpSpec spec = {.flags = dump.contents().local_memory ? 0 : lite_flags};
  if (dump.metadata()) spec.unix_time = dump.metadata()->unix_time;
  for (const MemoryRegion& region : dump.memory_map()) {
    spec.memory.push_back({region.address, bytes_at(dump, region.extent), region.managed});
  }
  for (const Device& device : dump.devices()) spec.devices.push_back(device_spec(dump, device));
  return spec;
}

DumpSpec fixture_spec(std::string_view name) { return spec_of(Dump::open(fixture(name))); }

WarpSpec& faulting_warp(DumpSpec& spec) {
  for (DeviceSpec& device : spec.devices) {
    for (SmSpec& sm : device.sms) {
      for (BlockSpec& block : sm.blocks) {
        if (const auto warp = std::ranges::find_if(block.warps, has_faulted); warp != block.warps.end()) return *warp;
      }
    }
  }
  throw std::logic_error("no warp has faulted");
}

void remove_faulting_warps(DumpSpec& spec) {
  for (DeviceSpec& device : spec.devices) {
    for (SmSpec& sm : device.sms) {
      for (BlockSpec& block : sm.blocks) std::erase_if(block.warps, has_faulted);
      std::erase_if(sm.blocks, [](const BlockSpec& block) { return block.warps.empty(); });
    }
  }
}

std::vector<std::string> whole_fixtures() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(project_path("fixtures/dumps"))) {
    const std::string name = entry.path().stem().stem();
    if (!name.ends_with(".abandoned")) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string fixture_bytes(std::string_view name) {
  return std::string(as_text(open_source(fixture(name))->start(UINT64_MAX)));
}

Dump open_bytes(std::string_view bytes) { return Dump(memory_source({bytes.begin(), bytes.end()})); }

}  // namespace gpucore::test
