#include "dump/memory_scan.hpp"

#include <algorithm>

#include "dump/minimised.hpp"
#include "io/byte_source.hpp"

namespace gpucore {

std::optional<std::vector<Extent>> scan_global_memory(const Dump& dump, Address address, MutableBytes out) {
  const MinimisedDump* minimised = dump.sections().minimised();
  if (minimised == nullptr) {
    dump.source().set_scanning(true);
    const MemoryStatus status = dump.read_global(address, out);
    dump.source().set_scanning(false);
    return status == MemoryStatus::ok ? std::optional(std::vector{Extent{0, out.size()}}) : std::nullopt;
  }
  std::vector<Extent> runs;
  for (std::uint64_t position = 0; position < out.size();) {
    const MemoryRegion* region = dump.region_at(address + position);
    if (region == nullptr) return std::nullopt;
    const std::uint64_t region_offset = address + position - region->address;
    const Extent part{region->extent.offset + region_offset,
                      std::min<std::uint64_t>(out.size() - position, region->extent.size - region_offset)};
    for (const Extent kept : minimised->list_kept_runs(part)) {
      const Extent run{position + kept.offset - part.offset, kept.size};
      if (dump.read_global(address + run.offset, out.subspan(run.offset, run.size)) != MemoryStatus::ok)
        return std::nullopt;
      runs.push_back(run);
    }
    position += part.size;
  }
  return runs;
}

}  // namespace gpucore
