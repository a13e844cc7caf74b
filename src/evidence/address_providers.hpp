// The providers of an AddressMap, one for each source of evidence.
#pragma once

#include "evidence/address_map.hpp"

namespace gpucore {

class Dump;

namespace trace {
class MappedRanges;
class Recording;
}  // namespace trace

namespace host {
class ProcessImage;
}

/// The memory that the dump holds.
std::optional<AddressInfo> find_in_dumped_memory(const Dump& dump, Address address);

/// The allocations of the job's recording.
std::optional<AddressInfo> find_in_recording(const trace::Recording& recording, const trace::MappedRanges& ranges,
                                             Address address);

/// The mappings of the host process.
std::optional<AddressInfo> find_in_cpu_core(const host::ProcessImage& process, Address address);

/// The main thread's stack and the brk heap, located from the host addresses in the dump. Never exact.
std::optional<AddressInfo> find_in_process_layout(const Dump& dump, Address address);

}  // namespace gpucore
