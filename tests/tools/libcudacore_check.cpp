// Reads one plain dump with NVIDIA's libcudacore and with gpucore, and fails on any difference.
// It is a program of its own because the library links only without position independence.
#include <libcudacore.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>
#include <stdexcept>

#include "gpucore/dump.hpp"
#include "io/format.hpp"

namespace {

using namespace gpucore;

constexpr std::uint64_t sample_size = 64;
constexpr std::uint64_t samples_per_range = 5;

Dim3 to_dim3(CuDim3 value) { return {value.x, value.y, value.z}; }

class Comparison {
 public:
  Comparison(const Dump& dump, CUDBGAPI api) : dump_(dump), api_(api) {}

  /// Returns how many values agreed.
  std::uint64_t run() {
    agree("devices", ask<std::uint32_t>(api_->getNumDevices), dump_.devices().size());
    for (const Device& device : dump_.devices()) {
      agree("SMs", ask<std::uint32_t>(api_->getNumSMs, device.id), device.sms.size());
      for (const Sm& sm : device.sms) compare(sm);
    }
    for (const MemoryRegion& region : dump_.memory_map()) {
      place_ = hex(region.address);
      if (region.managed) {
        compare_managed(region);
        continue;
      }
      compare_samples(
          "global memory", region.address, region.extent.size,
          [&](Address at, MutableBytes out) { return api_->readGlobalMemory(at, out.data(), out.size()); },
          [&](Address at, MutableBytes out) { return dump_.read_global(at, out); });
    }
    return agreements_;
  }

 private:
  void require(bool holds, std::string_view what) {
    if (!holds) throw std::runtime_error(format_text("the readers differ on {} at {}", what, place_));
    ++agreements_;
  }

  void agree(std::string_view what, const auto& theirs, const auto& ours) { require(theirs == ours, what); }

  template <class T>
  T ask(auto function, auto... place) const {
    T value{};
    if (function(place..., &value) != CUDBG_SUCCESS) {
      throw std::runtime_error(format_text("libcudacore failed at {}: {}", place_, cuCoreErrorMsg()));
    }
    return value;
  }

  void compare_words(std::string_view what, const std::vector<std::uint32_t>& ours, auto function, auto... place) {
    std::vector<std::uint32_t> theirs(ours.size());
    require(!ours.empty() && function(place..., theirs.size(), theirs.data()) == CUDBG_SUCCESS && theirs == ours, what);
  }

  void compare_samples(std::string_view what, Address start, std::uint64_t size, auto read_theirs, auto read_ours) {
    const std::uint64_t length = std::min(size, sample_size);
    for (std::uint64_t i = 0; i < samples_per_range && size != 0; ++i) {
      const Address at = start + (size - length) * i / (samples_per_range - 1);
      std::vector<std::uint8_t> theirs(length);
      std::vector<std::uint8_t> ours(length);
      require(read_theirs(at, theirs) == CUDBG_SUCCESS && read_ours(at, ours) == MemoryStatus::ok && theirs == ours,
              what);
    }
  }

  /// libcudacore lists managed memory but refuses to read it.
  void compare_managed(const MemoryRegion& region) {
    CUDBGMemoryInfo theirs{};
    agree("managed regions", ask<std::uint32_t>(api_->getManagedMemoryRegionInfo, region.address, &theirs, 1), 1U);
    agree("managed memory", std::pair(theirs.startAddress, theirs.size), std::pair(region.address, region.extent.size));
  }

  void compare(const Sm& sm) {
    std::uint64_t valid = 0;
    std::uint64_t broken = 0;
    for (const Block& block : sm.blocks) {
      for (const Warp& warp : block.warps) {
        valid |= std::uint64_t{1} << warp.id;
        if (warp.at_breakpoint) broken |= std::uint64_t{1} << warp.id;
        compare(warp, sm.device->id, sm.id, warp.id);
      }
    }
    place_ = format_text("SM {}", sm.id);
    agree("warps", ask<std::uint64_t>(api_->readValidWarps, sm.device->id, sm.id), valid);
    agree("broken warps", ask<std::uint64_t>(api_->readBrokenWarps, sm.device->id, sm.id), broken);
  }

  /// `at` is the warp's device, SM and slot.
  void compare(const Warp& warp, auto... at) {
    place_ = format_text("warp {} of SM {}", warp.id, warp.block->sm->id);
    const Grid& grid = *warp.block->grid;
    agree("the grid", ask<std::uint64_t>(api_->readGridId, at...), static_cast<std::uint64_t>(grid.id));
    agree("the block", to_dim3(ask<CuDim3>(api_->readBlockIdx, at...)), warp.block->index);
    agree("active lanes", ask<std::uint32_t>(api_->readActiveLanes, at...), warp.active_lanes);
    std::uint64_t error_pc = 0;
    const bool has_error_pc = ask<bool>(api_->readErrorPC, at..., &error_pc);
    agree("the error PC", has_error_pc ? std::optional(error_pc) : std::nullopt, warp.error_pc);

    const std::vector<Thread> threads = dump_.threads(warp);
    LaneMask lanes = 0;
    for (const Thread& thread : threads) {
      lanes |= 1U << thread.lane.id;
      compare(thread, at..., thread.lane.id);
    }
    agree("lanes", ask<std::uint32_t>(api_->readValidLanes, at...), lanes);

    const Thread& first = threads.at(0);
    compare_words("uniform registers", first.uniform_registers, api_->readUniformRegisterRange, at..., 0);
    compare_words("uniform predicates", first.uniform_predicates, api_->readUniformPredicates, at...);
    compare_memory("shared memory", first, AddressSpace::shared, 0, warp.block->shared_memory.size,
                   api_->readSharedMemory, at...);
    compare_memory("parameters", first, AddressSpace::parameter, grid.parameter_offset, grid.parameters.size,
                   api_->readParamMemory, at...);
  }

  void compare(const Thread& thread, auto... at) {
    agree("a thread index", to_dim3(ask<CuDim3>(api_->readThreadIdx, at...)), thread.lane.thread_index);
    agree("a PC", ask<std::uint64_t>(api_->readVirtualPC, at...), thread.lane.pc);
    agree("an exception", static_cast<ExceptionCode>(ask<CUDBGException_t>(api_->readLaneException, at...)),
          thread.lane.exception);
    agree("a call depth", ask<std::uint32_t>(api_->readCallDepth, at...), thread.return_addresses.size());
    for (std::uint32_t level = 0; level < thread.return_addresses.size(); ++level) {
      agree("a return address", ask<std::uint64_t>(api_->readVirtualReturnAddress, at..., level),
            thread.return_addresses[level]);
    }
    compare_words("registers", thread.registers, api_->readRegisterRange, at..., 0);
    compare_words("predicates", thread.predicates, api_->readPredicates, at...);
    compare_memory("local memory", thread, AddressSpace::local, thread.local_memory.address,
                   thread.local_memory.extent.size, api_->readLocalMemory, at...);
  }

  void compare_memory(std::string_view what, const Thread& thread, AddressSpace space, Address start,
                      std::uint64_t size, auto function, auto... at) {
    compare_samples(
        what, start, size,
        [&](Address address, MutableBytes out) { return function(at..., address, out.data(), out.size()); },
        [&](Address address, MutableBytes out) {
          return thread.read(space, space == AddressSpace::shared ? thread.own_shared_address(address) : address, out);
        });
  }

  const Dump& dump_;
  CUDBGAPI api_;
  std::string place_ = "the top";
  std::uint64_t agreements_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: libcudacore_check PLAIN_DUMP\n", stderr);
    return 2;
  }
  try {
    const std::unique_ptr<CudaCore, void (*)(CudaCore*)> core(cuCoreOpenByName(argv[1]), cuCoreFree);
    if (core == nullptr) throw std::runtime_error(cuCoreErrorMsg());
    const Dump dump = Dump::open(argv[1]);
    std::puts(format_text("{} values agree", Comparison(dump, cuCoreGetApi(core.get())).run()).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[1], error.what());
    return 1;
  }
}
