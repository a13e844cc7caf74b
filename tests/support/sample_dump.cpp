#include "support/sample_dump.hpp"

#include <algorithm>
#include <stdexcept>

#include "io/byte_reader.hpp"
#include "io/byte_source.hpp"
#include "io/format.hpp"

namespace gpucore::test {
namespace {

/// An ELF header and the null section.
std::string empty_cubin() {
  std::string cubin("\177ELF\2\1\1");
  cubin.resize(128);
  write_word(cubin, 40, 64);
  write_word(cubin, 58, 64, 2);
  write_word(cubin, 60, 1, 2);
  return cubin;
}

WarpSpec sample_warp(std::uint32_t slot, std::uint32_t first_thread, const std::vector<std::uint32_t>& lanes) {
  WarpSpec warp = {.id = slot, .uniform_registers = {7, slot}, .uniform_predicates = 0b10, .convergence_barriers = {6}};
  for (const std::uint32_t id : lanes) {
    warp.lanes.push_back({.id = id,
                          .thread_index = {first_thread + id, 0, 0},
                          .pc = sample_entry + 16 * id,
                          .registers = {100 + id, 0xffffc0},
                          .predicates = 0b101,
                          .return_addresses = std::vector<Address>(id % 3, sample_entry + 0x400),
                          .local_memory = std::string(64, static_cast<char>('a' + id))});
  }
  return warp;
}

ContextSpec sample_context(std::uint64_t id) {
  return {.id = id, .host_thread = 4242, .modules = {{id + 0x100, empty_cubin()}, {id + 0x200, empty_cubin()}}};
}

GridSpec sample_grid(std::int64_t id, std::uint64_t context, std::string parameters) {
  return {.id = id,
          .context = context,
          .module = context + 0x200,
          .entry = sample_entry,
          .grid_size = {8, 2, 1},
          .block_size = {64, 1, 1},
          .parameters = std::move(parameters),
          .constant_banks = {{0, sample_heap, 0x300}, {1, sample_heap + 0x400, 0x100}}};
}

std::string digest(const Dump& dump, Extent extent) {
  return format_text("{} bytes #{}", extent.size,
                     std::hash<std::string_view>()(as_text(dump.source().copy(extent.offset, extent.size))));
}

std::string listed(const auto& numbers) {
  std::string text;
  for (const auto number : numbers) text += hex(number) + " ";
  return text;
}

void add_warp_facts(const Dump& dump, const Warp& warp, const std::string& key,
                    std::map<std::string, std::string>& facts) {
  std::string& fact = facts["warp " + key];
  fact = format_text("{} {} {} {}", warp.valid_lanes, warp.active_lanes, warp.at_breakpoint, warp.error_pc.value_or(0));
  for (const Thread& thread : dump.threads(warp)) {
    fact += format_text("\n{} {} {} {}: {}; {}; {}; {}; {} at {}", thread.lane.id, to_text(thread.lane.thread_index),
                        thread.lane.pc, thread.lane.exception, listed(thread.registers), listed(thread.predicates),
                        listed(thread.uniform_registers), listed(thread.return_addresses),
                        digest(dump, thread.local_memory.extent), thread.local_memory.address);
  }
}

void add_device_facts(const Dump& dump, const Device& device, std::map<std::string, std::string>& facts) {
  if (!device.name.empty()) facts[format_text("name {}", device.id)] = device.name;
  for (const Grid& grid : device.grids) {
    const std::string key = format_text("{}/{}", device.id, grid.id);
    facts["grid " + key] = format_text("{} {} {}", grid.entry, to_text(grid.grid_size), to_text(grid.block_size));
    if (grid.module != nullptr) facts["cubin " + key] = digest(dump, grid.module->relocated_cubin);
    if (!grid.parameters.empty()) facts["parameters " + key] = digest(dump, grid.parameters);
    for (const ConstantBank& bank : grid.constant_banks)
      facts[format_text("bank {}/{}", key, bank.number)] = hex(bank.address);
  }
  for (const Sm& sm : device.sms) {
    facts[format_text("sm {}/{}", device.id, sm.id)] = format_text("{} {}", sm.exception, sm.error_pc.value_or(0));
    for (const Block& block : sm.blocks) {
      const std::string key = format_text("{}/{}/{}", device.id, block.grid->id, to_text(block.index));
      facts["shared " + key] = digest(dump, block.shared_memory);
      if (block.sm_id) facts["place " + key] = std::to_string(*block.sm_id);
      for (const Warp& warp : block.warps) add_warp_facts(dump, warp, format_text("{}/{}", key, warp.id), facts);
    }
  }
}

}  // namespace

DumpSpec sample_spec(std::uint32_t driver) {
  DeviceSpec idle = {.name = "First GPU", .architecture = 80, .sms = std::vector<SmSpec>(6)};
  DeviceSpec busy = {.name = "Second GPU", .pci_bus = 0x3b, .sms = std::vector<SmSpec>(6)};
  busy.contexts = {sample_context(0x550000001000), sample_context(0x550000002000)};
  busy.grids = {sample_grid(3, busy.contexts[0].id, "twelve bytes"), sample_grid(-7, busy.contexts[1].id, "four")};
  busy.grids[1].parent_id = 3;
  busy.grids[1].cluster_size = {2, 1, 1};

  const std::string shared(256, 's');
  busy.sms[1].blocks = {{3, {0, 0, 0}, {}, 0, shared, {sample_warp(0, 0, {0, 1, 2}), sample_warp(1, 32, {0, 31})}},
                        {3, {1, 1, 0}, {}, 0, shared, {sample_warp(2, 0, {4})}}};
  WarpSpec faulted = sample_warp(9, 32, {4, 5, 8});
  faulted.error_pc = sample_entry + 0x20;
  faulted.active_lanes = 0b110000;
  faulted.barrier = "barrier 2";
  for (LaneSpec& lane : faulted.lanes) lane.exception = 14;
  busy.sms[4] = {
      14, faulted.error_pc, Dim3{4, 1, 0}, "a bad address", {{-7, {5, 1, 0}, {2, 1, 0}, 0, shared, {faulted}}}};

  return {
      .driver = driver,
      .memory = {{sample_heap, std::string(128 << 10, 'g')}, {sample_heap + (128 << 10), std::string(256, 'm'), true}},
      .devices = {idle, busy}};
}

DumpSpec dense_spec(DumpSpec spec) {
  for (MemorySpec& memory : spec.memory) memory.bytes.resize(1024);
  for (DeviceSpec& device : spec.devices) {
    for (ContextSpec& context : device.contexts) {
      std::erase_if(context.modules, [&](const ModuleSpec& module) {
        return std::ranges::count(device.grids, module.handle, &GridSpec::module) == 0;
      });
      for (ModuleSpec& module : context.modules) module.original_cubin.clear();
    }
    std::erase_if(device.sms, [](const SmSpec& sm) { return sm.blocks.empty(); });
    device.sms.resize(device.sms.size() + 4);
  }
  return spec;
}

std::uint64_t read_word(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), size, offset);
  return value;
}

void write_word(std::string& bytes, std::size_t offset, std::uint64_t value, std::size_t size) {
  bytes.replace(offset, size, reinterpret_cast<const char*>(&value), size);
}

std::size_t section_table_offset(std::string_view dump) { return read_word(dump, 40); }

std::size_t section_header_offset(std::string_view dump, std::uint32_t type, std::size_t nth) {
  for (std::size_t at = section_table_offset(dump); at < dump.size(); at += 64) {
    if (read_word(dump, at + 4, 4) == 0x80000000 + type && nth-- == 0) return at;
  }
  throw std::logic_error("the dump has no such section");
}

std::map<std::string, std::string> facts_of(const Dump& dump) {
  std::map<std::string, std::string> facts;
  if (dump.metadata())
    facts["metadata"] = format_text("{} {}", dump.metadata()->driver_major, dump.metadata()->unix_time);
  for (const MemoryRegion& region : dump.memory_map()) {
    facts["memory " + hex(region.address)] = format_text("{} {}", region.extent.offset, region.extent.size);
  }
  for (const Device& device : dump.devices()) add_device_facts(dump, device, facts);
  return facts;
}

}  // namespace gpucore::test
