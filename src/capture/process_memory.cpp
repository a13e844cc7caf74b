#include "capture/process_memory.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "capture/local_memory.hpp"
#include "io/byte_reader.hpp"
#include "symbols/code_map.hpp"
#include "symbols/device_variables.hpp"

namespace gpucore::capture {
namespace {

using recording_format::AllocationKind;

/// Each costs a read of device memory.
constexpr std::size_t max_variable_count = 256;

std::map<std::int32_t, DeviceUuid> read_device_uuids(const trace::Recording& recording) {
  std::map<std::int32_t, DeviceUuid> devices;
  for (const trace::Record& record : recording.get_definitions().get_records()) {
    if (record.kind != recording_format::RecordKind::device) continue;
    const auto device = to_row<recording_format::DeviceDefinition>(record.bytes);
    devices.emplace(device.ordinal, device.uuid);
  }
  return devices;
}

/// Those with a faulting warp, or else all.
std::set<const Grid*> list_relevant_grids(const Dump& dump) {
  std::set<const Grid*> grids;
  for (const Warp* warp : dump.warps()) {
    if (is_faulting_warp(*warp)) grids.insert(warp->block->grid);
  }
  if (!grids.empty()) return grids;
  for (const Device& device : dump.devices()) {
    for (const Grid& grid : device.grids) grids.insert(&grid);
  }
  return grids;
}

bool has_gpu_fault(const Dump& dump) {
  const auto has_exception = [](const Device& device) {
    return std::ranges::any_of(device.sms, [](const Sm& sm) { return sm.exception != 0; });
  };
  return std::ranges::any_of(dump.devices(), has_exception) ||
         std::ranges::any_of(dump.warps(), [](const Warp* warp) { return is_faulting_warp(*warp); });
}

/// The variables in the modules of the relevant grids, and of the warps that exited.
std::set<AddressRange> list_module_variables(const Dump& dump) {
  const CodeMap code(dump);
  std::set<const Cubin*> cubins;
  for (const Grid* grid : list_relevant_grids(dump)) cubins.insert(code.kernel(*grid).cubin);
  for (const Device& device : dump.devices()) {
    for (const Context& context : device.contexts) {
      for (const Sm& sm : device.sms) {
        if (sm.exception != 0 && sm.error_pc) cubins.insert(code.locate({.context = &context}, *sm.error_pc).cubin);
      }
    }
  }
  cubins.erase(nullptr);
  std::set<AddressRange> variables;
  for (const Cubin* cubin : cubins) {
    for (const Symbol& symbol : list_device_variables(*cubin)) {
      if (variables.size() < max_variable_count) variables.insert({symbol.address, symbol.size});
    }
  }
  return variables;
}

/// By end address.
using RegionMap = std::map<Address, ReadableRegion>;

bool insert_region(RegionMap& regions, ReadableRegion region) {
  const auto next = regions.upper_bound(region.range.start);
  if (next != regions.end() && next->second.range.start < region.range.get_end()) return false;
  regions.emplace(region.range.get_end(), std::move(region));
  return true;
}

/// A buffer can span the mappings of one reservation, so adjacent ones are joined.
std::vector<trace::Lifetime> list_mapped_ranges(const trace::Recording& recording) {
  std::map<Address, trace::Lifetime> mappings;
  std::set<Address> reservations;
  for (const trace::Lifetime& lifetime : recording.get_lifetimes()) {
    if (lifetime.kind == AllocationKind::mapping && !lifetime.freed) mappings.emplace(lifetime.address, lifetime);
    if (lifetime.kind == AllocationKind::reservation && !lifetime.freed) reservations.insert(lifetime.address);
  }
  std::vector<trace::Lifetime> ranges;
  for (const auto& [address, mapping] : mappings) {
    if (!ranges.empty() && ranges.back().address + ranges.back().size == address && !reservations.contains(address) &&
        ranges.back().allocated.device == mapping.allocated.device) {
      ranges.back().size += mapping.size;
    } else {
      ranges.push_back(mapping);
    }
  }
  return ranges;
}

}  // namespace

/// False unless the range is in mappings that the helper can import.
bool ProcessMemory::read_mappings(const DeviceUuid& device, Address address, MutableBytes out) {
  while (!out.empty()) {
    const auto next = mapping_sizes_.upper_bound(address);
    if (next == mapping_sizes_.begin() || !helper_) return false;
    const auto [start, size] = *std::prev(next);
    const std::uint64_t offset = address - start;
    if (offset >= size) return false;
    const MutableBytes part = out.first(std::min<std::uint64_t>(out.size(), size - offset));
    if (!helper_->read({.device_uuid = device, .offset = offset, .mapping_address = start, .mapping_size = size}, part))
      return false;
    address += part.size();
    out = out.subspan(part.size());
  }
  return true;
}

ReadableRegion ProcessMemory::make_device_region(AddressRange range, const DeviceUuid& device, Bytes ipc_handle) {
  std::optional<recording_format::IpcHandle> handle;
  if (!ipc_handle.empty() && !recorder_library_.empty()) {
    handle = to_row<recording_format::IpcHandle>(ipc_handle);
    helper_request_ = {device, *handle};
  }
  return {range, [this, range, device, handle](Address address, MutableBytes out) {
            if (handle && helper_->read({device, *handle, address - range.start}, out)) return true;
            if (read_mappings(device, address, out)) return true;
            // The helper fails if the GPU has no room for another context, or allows only one.
            if (is_dump_pending_ && !in_process_) in_process_.emplace(recording_path_);
            if (in_process_ && in_process_->read({device, {}, address}, out)) return true;
            if (failure_.empty()) failure_ = (handle ? helper_ : in_process_).value().get_failure();
            return false;
          }};
}

std::optional<ReadableRegion> ProcessMemory::make_region(const trace::Lifetime& lifetime, const DeviceUuid& device) {
  const AddressRange range{lifetime.address, lifetime.size};
  ReadableRegion host_region{range, std::bind_front(&FaultedProcess::read_memory, &process_)};
  switch (lifetime.kind) {
    case AllocationKind::pinned:
    case AllocationKind::registered: return host_region;
    // Reading migrates its pages to the host, which would disturb a kernel that still runs.
    case AllocationKind::managed: return has_fault_ ? std::optional(host_region) : std::nullopt;
    case AllocationKind::reservation:
    case AllocationKind::tensor: return std::nullopt;
    default: break;
  }
  const bool has_helper = !lifetime.ipc_handle.empty() && !recorder_library_.empty();
  if (!has_helper && !is_dump_pending_) return std::nullopt;
  return make_device_region(range, device, lifetime.ipc_handle);
}

std::vector<ReadableRegion> ProcessMemory::list_regions(const trace::Recording& recording, const Dump& dump) {
  // After a gap in the events, an address may belong to another allocation than the recorded one.
  if (!recording.is_intact()) return {};
  is_dump_pending_ = has_gpu_fault(dump);
  has_fault_ = is_dump_pending_ || dump.is_crash_file();
  std::map<std::int32_t, DeviceUuid> devices = read_device_uuids(recording);
  RegionMap regions;
  const auto add_lifetime = [&](const trace::Lifetime& lifetime) {
    if (lifetime.size == 0) return;
    if (auto region = make_region(lifetime, devices[lifetime.allocated.device]))
      insert_region(regions, std::move(*region));
  };
  for (const trace::Lifetime& mapping : list_mapped_ranges(recording)) add_lifetime(mapping);
  for (const trace::Lifetime& lifetime : recording.get_lifetimes()) {
    if (lifetime.freed) continue;
    if (lifetime.kind != AllocationKind::mapping) {
      add_lifetime(lifetime);
    } else if (is_dump_pending_ && !recorder_library_.empty()) {
      mapping_sizes_.emplace(lifetime.address, lifetime.size);
      helper_request_ = {devices[lifetime.allocated.device]};
    }
  }
  if (!mapping_sizes_.empty()) in_process_.emplace(recording_path_);
  if (helper_request_) helper_.emplace(recorder_library_, *helper_request_, in_process_ ? &*in_process_ : nullptr);

  if (is_dump_pending_ && !devices.empty()) {
    // With unified addressing, any of the process's contexts can copy a variable.
    const DeviceUuid& device =
        recording.get_work().empty() ? devices.rbegin()->second : devices[recording.get_work().back().event.device];
    for (const AddressRange variable : list_module_variables(dump)) {
      if (insert_region(regions, make_device_region(variable, device, {}))) variables_.push_back(variable);
    }
  }
  std::vector<ReadableRegion> list;
  list.reserve(regions.size());
  for (auto& [end, region] : regions) list.push_back(std::move(region));
  return list;
}

void save_kernel_buffers(const Dump& dump, const Report& report, std::span<const AddressRange> variables,
                         SavedMemory& memory) {
  std::map<Address, AddressRange> ranges;  // by pointer
  for (const Fault& fault : report.faults) {
    for (const LaneFinding& lane : fault.lanes) {
      if (lane.address) memory.save_range({*lane.address, 1});
    }
    if (!fault.launch) continue;
    for (const RecordedPointer& pointer : fault.launch->pointer_arguments) {
      ranges.emplace(pointer.value, AddressRange{pointer.allocation.address, pointer.allocation.size});
    }
  }
  for (const Grid* grid : list_relevant_grids(dump)) {
    Address word = 0;
    for (std::uint64_t offset = 0; dump.read(grid->parameters, offset, bytes_of(word)); offset += sizeof word) {
      if (const ReadableRegion* region = memory.find_region(word)) ranges.emplace(word, region->range);
    }
  }
  const auto is_in_user_code = [](const Fault& fault) {
    return std::ranges::any_of(fault.frames, [](const Frame& frame) { return frame.line && !frame.is_library; });
  };
  if (std::ranges::any_of(report.faults, is_in_user_code)) {
    for (const AddressRange variable : variables) ranges.emplace(variable.start, variable);
  }
  std::vector<ArgumentBuffer> buffers;
  buffers.reserve(ranges.size());
  for (const auto& [pointer, range] : ranges) buffers.push_back({pointer, range});
  memory.save_buffers(std::move(buffers));
}

}  // namespace gpucore::capture
