#include "crash/data/memory_map.hpp"

#include "crash/data/thread_environment.hpp"
#include "io/format.hpp"
#include "messages/catalog/query.hpp"
#include "values/arguments.hpp"

namespace gpucore {
namespace {

void add_label(MemoryMap& map, SpaceAddress location, std::string name) {
  if (location.space == AddressSpace::constant) location.space = AddressSpace::global;
  for (MappedRange& range : map.ranges) {
    if (range.space == location.space && location.address - range.address < range.size)
      return range.labels.push_back(std::move(name));
  }
}

void add_thread_ranges(MemoryMap& map, const AnalysisCache& cache, const Thread& thread) {
  const Grid& grid = thread.grid();
  const auto add = [&](AddressSpace space, Address address, Extent extent) {
    if (!extent.empty()) map.ranges.push_back({space, address, extent.size});
  };
  add(AddressSpace::shared, 0, thread.block().shared_memory);
  add(AddressSpace::local, thread.local_memory.address, thread.local_memory.extent);
  add(AddressSpace::parameter, grid.parameter_offset, grid.parameters);

  for (const PointerArgument& pointer : pointer_arguments(cache.get_debug_index(), grid)) {
    add_label(map, {AddressSpace::global, pointer.address}, "*" + pointer.name);
  }
  for (const ConstantBank& bank : grid.constant_banks) {
    add_label(map, {AddressSpace::global, bank.address}, format_text("constant bank {}", bank.number));
  }
  const GridNames names(cache.get_debug_index(), grid);
  if (names.find_globals() == nullptr) return;
  for (const GlobalVariable& variable : names.find_globals()->variables())
    add_label(map, {variable.space, variable.address}, variable.name);
}

std::vector<std::string> make_omission_notes(const Dump& dump) {
  std::vector<std::string> notes;
  if (dump.truncation()) notes.push_back(dump.truncation()->description);
  if (!dump.contents().global_memory) {
    notes.push_back(format_diagnostic(messages::memory_map_incomplete()));
  }
  if (!dump.contents().shared_memory) notes.push_back(format_diagnostic(messages::memory_map_lacks_shared()));
  if (!dump.contents().local_memory) notes.push_back(format_diagnostic(messages::memory_map_lacks_local()));
  return notes;
}

}  // namespace

MemoryMap read_memory_map(const AnalysisCache& cache, const ThreadSelector& selector) {
  const Dump& dump = cache.get_dump();
  MemoryMap map{.notes = make_omission_notes(dump)};
  for (const MemoryRegion& region : dump.memory_map()) {
    map.ranges.push_back({AddressSpace::global, region.address, region.extent.size, region.managed});
  }
  if (!dump.warps().empty() || selector.has_thread_filter()) {
    map.focus = select_thread(cache, selector).focus;
    add_thread_ranges(map, cache, map.focus->thread);
  }
  return map;
}

}  // namespace gpucore
