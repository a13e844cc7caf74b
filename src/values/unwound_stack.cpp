#include "values/unwound_stack.hpp"

#include "dump/driver_calls.hpp"
#include "formats/launch_constants.hpp"
#include "io/byte_reader.hpp"
#include "symbols/dwarf/call_frames.hpp"
#include "values/value.hpp"

namespace gpucore {

namespace {

constexpr Address instruction_size = 16;

}  // namespace

Word read_local_word(const Thread& thread, Address address) {
  Word word;
  const MemoryStatus status = thread.read(AddressSpace::local, address, bytes_of(word.bits));
  if (status != MemoryStatus::ok) word.reason = reason_for(status, AddressSpace::local);
  return word;
}

bool UnwoundStack::is_in_driver() const { return is_in_driver_call(*thread_.warp, thread_.lane); }

Word UnwoundStack::general_register(std::size_t frame, unsigned number) const {
  const Registers& slots = registers(frame);
  const Slot slot = number < slots.size() ? slots[number] : Slot();
  switch (slot.kind) {
    case Slot::Kind::held: return {slot.bits};
    case Slot::Kind::saved: return read_local_word(thread_, slot.bits);
    case Slot::Kind::overwritten: return {0, absent::overwritten_by_call};
    case Slot::Kind::not_unwound: break;
  }
  return {0, frame == 0 ? absent::not_dumped : absent::not_unwound};
}

std::optional<Address> UnwoundStack::frame_address(std::size_t frame) const {
  const UnwindRow* row = index_.unwind_row(thread_.grid(), pc(frame));
  if (row == nullptr) return std::nullopt;
  const Word base = general_register(frame, row->base_register);
  return base ? std::optional(base.bits + static_cast<Address>(row->base_offset)) : std::nullopt;
}

const UnwoundStack::Registers& UnwoundStack::registers(std::size_t frame) const {
  while (frames_.size() <= frame) frames_.push_back(frames_.empty() ? innermost() : caller_of(frames_.size() - 1));
  return frames_[frame];
}

UnwoundStack::Registers UnwoundStack::innermost() const {
  Registers slots(std::min<std::size_t>(thread_.registers.size(), general_register_count));
  for (unsigned number = 0; number < slots.size(); ++number) {
    const bool is_kept = number == launch_format::stack_pointer || !is_in_driver();
    slots[number] = {is_kept ? Slot::Kind::held : Slot::Kind::overwritten, thread_.registers[number]};
  }
  return slots;
}

UnwoundStack::Registers UnwoundStack::caller_of(std::size_t frame) const {
  const Registers& callee = frames_[frame];
  const UnwindRow* row = index_.unwind_row(thread_.grid(), pc(frame));
  // A wild call faults before anything at its target runs, so the registers are still the caller's.
  const std::optional<Address> error_pc = thread_.warp->error_pc;
  if (frame == 0 && row == nullptr && error_pc && pc(0) - *error_pc <= instruction_size &&
      !index_.code().locate(thread_.grid(), *error_pc))
    return callee;
  const std::optional<Address> address = frame_address(frame);
  if (!address || callee.size() <= launch_format::stack_pointer) return {};
  Registers caller(callee.size(), {Slot::Kind::overwritten});
  for (unsigned number = 0; number < caller.size(); ++number) {
    const auto [kind, operand] = row->rules[number];
    const std::size_t source = kind == RegisterRule::Kind::moved ? operand : number;
    if (kind == RegisterRule::Kind::saved) {
      caller[number] = {Slot::Kind::saved, static_cast<std::uint32_t>(*address + operand)};
    } else if (kind != RegisterRule::Kind::lost && source < callee.size()) {
      caller[number] = callee[source];
    }
  }
  caller[launch_format::stack_pointer] = {Slot::Kind::held, static_cast<std::uint32_t>(*address)};
  return caller;
}

}  // namespace gpucore
