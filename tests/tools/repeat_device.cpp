// Builds a dump of several GPUs from a dump of one, for the benchmark. Only the last keeps the fault.
#include <cstdio>
#include <exception>

#include "io/byte_reader.hpp"
#include "io/output.hpp"
#include "support/dump_builder.hpp"

namespace {

using namespace gpucore;
using namespace gpucore::test;

constexpr unsigned half_bits = 32;

/// Every address in a relocated cubin, in its symbols and its DWARF alike, is known by its upper half.
void move_cubin(std::string& cubin, std::uint64_t code_address, std::uint64_t distance) {
  const auto upper_half = [](std::uint64_t address) { return std::string(as_text(bytes_of(address))).substr(4); };
  const std::string from = upper_half(code_address);
  for (std::size_t at = 0; (at = cubin.find(from, at)) != std::string::npos; at += from.size()) {
    cubin.replace(at, from.size(), upper_half(code_address + distance));
  }
}

/// The GPUs of one process share an address space, so each has code and handles at addresses of its own.
DeviceSpec moved(DeviceSpec device, std::uint64_t distance) {
  for (ContextSpec& context : device.contexts) {
    context.id += distance;
    for (ModuleSpec& module : context.modules) {
      module.handle += distance;
      move_cubin(module.relocated_cubin, device.grids.at(0).entry, distance);
    }
  }
  for (GridSpec& grid : device.grids) {
    for (std::uint64_t* address : {&grid.context, &grid.module, &grid.entry}) *address += distance;
  }
  for (SmSpec& sm : device.sms) {
    for (BlockSpec& block : sm.blocks) {
      for (WarpSpec& warp : block.warps) {
        for (LaneSpec& lane : warp.lanes) {
          lane.pc += distance;
          for (Address& address : lane.return_addresses) address += distance;
        }
      }
    }
  }
  return device;
}

DumpSpec repeated(DumpSpec spec, std::uint64_t count) {
  DeviceSpec faulted = spec.devices.at(0);
  remove_faulting_warps(spec);
  DeviceSpec healthy = std::move(spec.devices[0]);
  for (SmSpec& sm : healthy.sms) sm = {.blocks = std::move(sm.blocks)};
  spec.devices.clear();
  for (std::uint64_t i = 1; i < count; ++i) spec.devices.push_back(moved(healthy, i << half_bits));
  spec.devices.push_back(std::move(faulted));
  return spec;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: repeat_device DUMP COUNT OUTPUT\n", stderr);
    return 2;
  }
  try {
    const DumpSpec spec = repeated(spec_of(gpucore::Dump::open(argv[1])), std::stoul(argv[2]));
    gpucore::write_output(argv[3], build_dump(spec));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "repeat_device: %s\n", error.what());
    return 1;
  }
}
