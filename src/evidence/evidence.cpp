#include "evidence/evidence.hpp"

#include "evidence/address_providers.hpp"
#include "trace/allocations.hpp"
#include "trace/stored_recording.hpp"

namespace gpucore {

struct Evidence::RecordingState {
  explicit RecordingState(trace::Recording parsed) : recording(std::move(parsed)), mapped_ranges(recording) {}

  trace::Recording recording;
  trace::MappedRanges mapped_ranges;
};

Evidence::Evidence(const Dump& dump, const host::ProcessImage* host_process)
    : code_map_(dump), debug_index_(code_map_), host_process_(host_process) {
  address_map_.add_provider([&dump](Address address) { return find_in_dumped_memory(dump, address); });
  if (!dump.get_recording().empty()) {
    address_map_.add_provider([this](Address address) -> std::optional<AddressInfo> {
      if (find_recording() == nullptr) return std::nullopt;
      return find_in_recording((*recording_)->recording, (*recording_)->mapped_ranges, address);
    });
  }
  if (host_process != nullptr) {
    address_map_.add_provider([host_process](Address address) { return find_in_cpu_core(*host_process, address); });
  }
  address_map_.add_provider([&dump](Address address) { return find_in_process_layout(dump, address); });
}

Evidence::~Evidence() = default;

const trace::Recording* Evidence::find_recording() const {
  if (!recording_) {
    std::optional<trace::Recording> recording = trace::read_recording(get_dump());
    recording_ = recording ? std::make_unique<RecordingState>(std::move(*recording)) : nullptr;
  }
  return *recording_ ? &(*recording_)->recording : nullptr;
}

}  // namespace gpucore
