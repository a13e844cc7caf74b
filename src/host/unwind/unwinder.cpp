#include "host/unwind/unwinder.hpp"

#include "host/unwind/call_site.hpp"
#include "host/unwind/stack_scan.hpp"
#include "host/unwind/stack_steps.hpp"
#include "messages/catalog/host.hpp"

namespace gpucore::host {
namespace {

using core_format::word_size;

constexpr std::size_t max_frames = 1024;

/// The caller of a function that has set up no frame: on x86-64 a wild jump's, and on AArch64 any leaf's.
std::optional<NativeFrame> caller_of_leaf(const ProcessImage& image, const NativeFrame& frame) {
  const core_format::Machine& machine = image.machine();
  if (frame.pc_is_return_address) return std::nullopt;
  NativeFrame caller =
      caller_at_slot(image, frame.stack_floor, frame.registers[machine.frame_pointer], FrameOrigin::code);
  if (machine.link_register) {
    caller.pc = frame.registers[*machine.link_register].value_or(0) & machine.code_address_mask;
    caller.stack_floor = frame.stack_floor;
    // After a call has returned, the link register points into the function itself; after its prologue, the frame
    // record has the same address.
    const auto recorded = caller_by_frame_pointer(image, frame);
    if (image.module_at(caller.pc) == image.module_at(frame.pc) || (recorded && recorded->pc == caller.pc)) return {};
  } else if (image.is_code(frame.pc)) {
    return std::nullopt;
  }
  return is_return_address(image, caller.pc) ? std::optional(caller) : std::nullopt;
}

/// In code without frame pointers, that register can point at any data. So a second sign is asked for.
bool is_borne_out(const ProcessImage& image, const NativeFrame& caller) {
  const bool may_start_thread =
      caller.registers[image.machine().frame_pointer] == Address{0} && image.is_in(caller.pc, ModuleKind::system);
  return may_start_thread || call_site_before(image, caller.pc).kind != CallSite::Kind::code_not_at_hand ||
         caller_by_frame_pointer(image, caller).has_value();
}

/// The caller of the last of `frames`, which no unwind table covers.
std::optional<NativeFrame> caller_without_table(const ProcessImage& image, const std::vector<NativeFrame>& frames) {
  const NativeFrame& frame = frames.back();
  if (auto caller = caller_of_leaf(image, frame)) return caller;
  const auto recorded = caller_by_frame_pointer(image, frame);
  const LoadedModule* module = image.module_at(frame.code_address());
  const bool keeps_frame_pointers =
      module != nullptr && (module->name().starts_with(driver_library) ||
                            (frame.origin == FrameOrigin::frame_pointer &&
                             module == image.module_at(frames[frames.size() - 2].code_address())));
  if (recorded && (keeps_frame_pointers || is_borne_out(image, *recorded))) {
    if (keeps_frame_pointers) return recorded;
    const auto passed = scan_for_passed_caller(image, frame, recorded->stack_floor - word_size);
    return passed ? passed : recorded;
  }
  return scan_for_caller(image, frame, ~Address{0});
}

Diagnostic reason_for_end(const ProcessImage& image, const NativeFrame& last) {
  if (!image.core().word(last.stack_floor)) return messages::host_stack_not_dumped();
  const LoadedModule* module = image.module_at(last.code_address());
  if (module == nullptr || module->file() != nullptr) return messages::host_caller_not_found();
  return messages::host_module_needed({std::string(module->name())});
}

}  // namespace

NativeStack unwind(const ProcessImage& image, const CoreThread& thread) {
  NativeStack stack;
  stack.frames.push_back({.pc = thread.pc,
                          .pc_is_return_address = false,
                          .registers = thread.registers,
                          .stack_floor = thread.registers[image.machine().stack_pointer].value_or(0)});
  while (stack.frames.size() < max_frames) {
    Step step = step_by_unwind_table(image, stack.frames.back());
    if (step.is_outermost) return stack;
    if (!step.caller) step.caller = caller_without_table(image, stack.frames);
    if (!step.caller) {
      stack.truncation = reason_for_end(image, stack.frames.back());
      return stack;
    }
    stack.frames.push_back(*step.caller);
  }
  stack.truncation = messages::host_frame_limit({max_frames});
  return stack;
}

}  // namespace gpucore::host
