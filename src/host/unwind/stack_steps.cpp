#include "host/unwind/stack_steps.hpp"

#include "host/unwind/call_site.hpp"
#include "host/unwind/unwind_table.hpp"

namespace gpucore::host {
namespace {

using core_format::word_size;

/// A program's entry point is a few instructions that end in a call.
constexpr std::size_t max_entry_code_size = 56;

}  // namespace

bool is_on_stack(const Core& core, Address place, Address floor) {
  const Segment* stack = core.segment_at(floor);
  return stack != nullptr && place >= floor && place < stack->end && place % word_size == 0;
}

bool is_return_address(const ProcessImage& image, Address address) {
  if (!image.is_code(address)) return false;
  if (call_site_before(image, address).kind != CallSite::Kind::not_a_call) return true;
  const LoadedModule* module = image.module_at(address);
  if (module != nullptr && address - image.core().notes().auxiliary(AT_SYSINFO_EHDR) < module->end - module->start) {
    return true;  // AArch64's signal trampoline, which has no unwind table
  }
  const auto rules = UnwindRules::at(image, address - 1);
  return rules && rules->is_signal_trampoline();
}

NativeFrame caller_at_slot(const ProcessImage& image, Address slot, std::optional<Address> frame_pointer,
                           FrameOrigin origin) {
  const core_format::Machine& machine = image.machine();
  NativeFrame caller{.pc = image.core().word(slot).value_or(0) & machine.code_address_mask,
                     .origin = origin,
                     .stack_floor = slot + word_size};
  caller.registers[machine.frame_pointer] = frame_pointer;
  if (!machine.link_register) caller.registers[machine.stack_pointer] = caller.stack_floor;
  return caller;
}

std::optional<NativeFrame> caller_by_frame_pointer(const ProcessImage& image, const NativeFrame& frame) {
  const auto record = frame.registers[image.machine().frame_pointer];
  if (!record || !is_on_stack(image.core(), *record, frame.stack_floor)) return std::nullopt;
  const NativeFrame caller =
      caller_at_slot(image, *record + word_size, image.core().word(*record), FrameOrigin::frame_pointer);
  return is_return_address(image, caller.pc) ? std::optional(caller) : std::nullopt;
}

Step step_by_unwind_table(const ProcessImage& image, NativeFrame& frame) {
  const auto rules = UnwindRules::at(image, frame.code_address());
  if (!rules) return {.is_outermost = frame.pc - image.core().notes().auxiliary(AT_ENTRY) < max_entry_code_size};
  if (rules->is_outermost()) return {.is_outermost = true};
  const auto caller = rules->caller_of(frame);
  if (!caller) return {};
  if (caller->pc == 0 && caller->pc_is_return_address) return {.is_outermost = true};
  // A signal can interrupt anything, and its handler can have a stack of its own.
  if (!caller->pc_is_return_address) return {caller};
  const bool climbs = caller->stack_floor > frame.stack_floor ||
                      (caller->stack_floor == frame.stack_floor && !frame.pc_is_return_address);
  return climbs && image.is_code(caller->pc) ? Step{caller} : Step{};
}

}  // namespace gpucore::host
