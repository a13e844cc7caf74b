#include "host/unwind/unwind_table.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdlib>

#include "values/location.hpp"

namespace gpucore::host {
namespace {

struct RegisterRule {
  std::vector<Dwarf_Op> location;  ///< If empty, the register is unchanged or undefined.
  bool is_undefined = false;
};

RegisterRule rule_for(Dwarf_Frame* rules, int number) {
  std::array<Dwarf_Op, 3> storage{};
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(rules, number, storage.data(), &operations, &count) != 0) return {.is_undefined = true};
  return {{operations, operations + count}, count == 0 && operations != nullptr};
}

std::span<const Dwarf_Op> frame_address_rule(Dwarf_Frame* rules) {
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  return dwarf_frame_cfa(rules, &operations, &count) == 0 ? std::span(operations, count) : std::span<Dwarf_Op>();
}

int return_address_column(Dwarf_Frame* rules) { return dwarf_frame_info(rules, nullptr, nullptr, nullptr); }

}  // namespace

UnwindRules::UnwindRules(const ProcessImage& image, Dwarf_Frame* rules) : image_(&image), rules_(rules, std::free) {}

std::optional<UnwindRules> UnwindRules::at(const ProcessImage& image, Address address) {
  const LoadedModule* module = image.module_at(address);
  if (module == nullptr) return std::nullopt;
  Dwarf_Frame* rules = nullptr;
  const auto covers = [&](Dwarf_CFI* table) { return dwarf_cfi_addrframe(table, address - module->bias, &rules) == 0; };
  if (covers(module->unwind_table()) || covers(dwarf_getcfi(module->dwarf()))) return UnwindRules(image, rules);
  return std::nullopt;
}

bool UnwindRules::is_signal_trampoline() const {
  bool is_trampoline = false;
  dwarf_frame_info(rules_.get(), nullptr, nullptr, &is_trampoline);
  return is_trampoline;
}

bool UnwindRules::is_outermost() const {
  return rule_for(rules_.get(), return_address_column(rules_.get())).is_undefined;
}

std::optional<std::uint64_t> UnwindRules::restore(unsigned number, const NativeFrame& frame) const {
  const RegisterRule rule = rule_for(rules_.get(), static_cast<int>(number));
  if (!rule.location.empty()) return read_word_at(rule.location, FrameTarget(*image_, frame));
  // Which registers survive a call is taken from the ABI, since libdw's defaults for x86-64 mix up rax and rbx.
  const core_format::Machine& machine = image_->machine();
  const bool survives = number < machine.register_slots.size() && machine.is_callee_saved(number);
  return survives ? frame.registers[number] : std::nullopt;
}

/// On AArch64 a frame record may lie anywhere in its frame, so a step by frame pointer loses the stack pointer. The
/// rules say how far the record is from the frame's address, and how far that is from the stack pointer.
void UnwindRules::recover_stack_pointer(NativeFrame& frame) const {
  const core_format::Machine& machine = image_->machine();
  const auto record = frame.registers[machine.frame_pointer];
  const std::vector<Dwarf_Op> saved = rule_for(rules_.get(), static_cast<int>(machine.frame_pointer)).location;
  const std::span<const Dwarf_Op> base = frame_address_rule(rules_.get());
  if (record && saved.size() == 2 && saved[1].atom == DW_OP_plus_uconst && base.size() == 1 &&
      base[0].atom == DW_OP_bregx && base[0].number == machine.stack_pointer) {
    frame.registers[machine.stack_pointer] = *record - saved[1].number - base[0].number2;
  }
}

std::optional<NativeFrame> UnwindRules::caller_of(NativeFrame& frame) const {
  const core_format::Machine& machine = image_->machine();
  if (!frame.registers[machine.stack_pointer]) recover_stack_pointer(frame);
  frame.frame_address = compute_number(frame_address_rule(rules_.get()), FrameTarget(*image_, frame));
  if (!frame.frame_address) return std::nullopt;

  const int column = return_address_column(rules_.get());
  const bool is_in_link_register = machine.link_register && rule_for(rules_.get(), column).location.empty();
  const auto pc = is_in_link_register ? frame.registers[*machine.link_register] : restore(column, frame);
  if (!pc) return std::nullopt;

  NativeFrame caller{.pc = *pc & machine.code_address_mask,
                     .origin = FrameOrigin::unwind_table,
                     .pc_is_return_address = !is_signal_trampoline()};
  for (unsigned number = 0; number < machine.register_slots.size(); ++number) {
    if (machine.is_callee_saved(number) || is_signal_trampoline()) caller.registers[number] = restore(number, frame);
  }
  caller.stack_floor = caller.registers[machine.stack_pointer].value_or(*frame.frame_address);
  caller.registers[machine.stack_pointer] = caller.stack_floor;
  return caller;
}

}  // namespace gpucore::host
