// The rules for calls and jumps to an address that holds no function.
#include <algorithm>

#include "analysis/rules/rules.hpp"
#include "messages/catalog/fault.hpp"

namespace gpucore {
namespace {

std::optional<Address> read_register_pair(const Thread& thread, const sass::Operand& pair) {
  const auto& file = pair.kind == sass::OperandKind::uniform_register ? thread.uniform_registers : thread.registers;
  if (pair.number + 1U >= file.size()) return std::nullopt;
  return Address{file[pair.number + 1]} << sass::word_bits | file[pair.number];
}

/// If a cubin is unreadable, a valid PC can be outside every known function.
bool has_all_code(const GridCode& code) {
  const Grid& grid = code.get_grid();
  if (code.find_function(grid.entry) == nullptr) return false;
  if (code.get_code_map().dump().problems().empty()) return true;
  return grid.context != nullptr && std::ranges::all_of(grid.context->modules, [&](const Module& module) {
           return code.get_code_map().cubin(module) != nullptr;
         });
}

}  // namespace

// The GPU rejects a null or misaligned pointer at the call, and leaves the callers' PCs at its target.
std::optional<FaultDiagnosis> diagnose_rejected_call(const FaultContext& context) {
  const sass::Instruction& call = context.instruction;
  if (context.cause != Cause::bad_call || !is_indirect_call(call)) return std::nullopt;
  const sass::Operand& pair = *std::ranges::find_if(call.sources, &sass::Operand::is_register);
  std::optional<FaultDiagnosis> diagnosis =
      attribute_to_lanes(context, Certainty::exact, messages::stopped_at_pointer(), [&](std::size_t i) {
        const std::optional<Address> pointer = read_register_pair(context.threads[i], pair);
        const Address target = call.target.value_or(0) + pointer.value_or(0);
        const Function* callee = context.code.find_function(target);
        const bool is_valid = callee != nullptr && callee->address == target && !callee->is_kernel;
        return pointer && !is_valid && target - context.threads[i].lane.pc < sass::instruction_size;
      });
  // The register's value is not reported: an optimised build may have replaced a null pointer by 1.
  if (diagnosis) diagnosis->explanation.diagnostics = {messages::call_rejected(), messages::check_function_pointer()};
  return diagnosis;
}

std::optional<FaultDiagnosis> diagnose_invalid_jump(const FaultContext& context) {
  const GridCode& code = context.code;
  if (!context.site.pc || code.find_function(*context.site.pc) != nullptr || context.warp->lanes_in_syscall != 0 ||
      !has_all_code(code)) {
    return std::nullopt;
  }
  const Address target = *context.site.pc;
  std::optional<FaultDiagnosis> diagnosis =
      attribute_to_lanes(context, Certainty::exact, messages::stopped_at_target(), [&](std::size_t i) {
        const Lane& lane = context.threads[i].lane;
        return lane.pc - (target - target % sass::instruction_size) <= sass::instruction_size &&
               lane.syscall_depth == 0;
      });
  if (!diagnosis) return std::nullopt;
  diagnosis->cause = Cause::bad_call;

  const Thread& thread = context.threads[*diagnosis->faulting_lane_index];
  const CallStack stack = compute_stop_stack(code, thread.lane.pc, thread.return_addresses);
  const sass::Instruction call =
      stack.size() > 1 && stack[1].pc ? code.decode_previous_instruction(*stack[1].pc) : sass::Instruction{};
  if (!is_indirect_call(call)) {
    diagnosis->explanation.diagnostics = {messages::jump_to_no_code({target}), messages::enable_stack_protector()};
    return diagnosis;
  }
  // An optimised call takes its pointer as an offset from the kernel's entry.
  const Address pointer = target - call.target.value_or(0);
  if (pointer == 0) {
    diagnosis->explanation = {{RootCause::null_pointer}, {messages::call_through_null()}};
  } else {
    diagnosis->explanation.diagnostics = {pointer == target
                                              ? messages::call_through_invalid_pointer({pointer})
                                              : messages::call_through_invalid_offset({pointer}, {target})};
  }
  diagnosis->explanation.diagnostics.push_back(messages::check_function_pointer());
  return diagnosis;
}

}  // namespace gpucore
