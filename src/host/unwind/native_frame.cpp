#include "host/unwind/native_frame.hpp"

namespace gpucore::host {

MemoryStatus FrameTarget::read(SpaceAddress place, MutableBytes out) const {
  if (image_.read(place.address, out)) return MemoryStatus::ok;
  const Core& core = image_.core();
  const bool is_unmapped = core.lists_every_mapping() && core.segment_at(place.address) == nullptr;
  return is_unmapped ? MemoryStatus::not_mapped : MemoryStatus::not_dumped;
}

Reading FrameTarget::read_register(std::uint64_t number, std::uint64_t size) const {
  const core_format::Machine& machine = image_.machine();
  const bool is_general = number < machine.register_slots.size() && size <= core_format::word_size;
  if (is_general && frame_.registers[number]) {
    std::uint64_t value = *frame_.registers[number];
    const Bytes bytes = bytes_of(value);
    return {{bytes.begin(), bytes.end()}};
  }
  if (is_general && machine.is_callee_saved(number)) return {{}, "saved by a callee that has no unwind table at hand"};
  return {{}, frame_.pc_is_return_address ? absent::overwritten_by_call : "in a vector register, which is not read"};
}

Address FrameTarget::load_bias() const {
  const LoadedModule* module = image_.module_at(frame_.code_address());
  return module != nullptr ? module->bias : 0;
}

}  // namespace gpucore::host
