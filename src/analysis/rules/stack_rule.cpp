// The rule for a stack overflow.
#include <algorithm>
#include <map>

#include "analysis/attribution/thresholds.hpp"
#include "analysis/rules/rules.hpp"
#include "formats/exception_codes.hpp"
#include "formats/launch_constants.hpp"
#include "messages/catalog/fault.hpp"
#include "symbols/function_info.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

using launch_format::stack_pointer;

/// Whether `instruction` accesses a fixed slot of its function's frame, which is out of range only if the frame is.
bool accesses_own_frame(const GridCode& code, const sass::Instruction& instruction) {
  if (instruction.accesses.size() != 1) return false;
  const sass::MemoryAccess& access = instruction.accesses[0];
  if (access.space != AddressSpace::local || access.base.kind != sass::OperandKind::general_register ||
      access.base.number != stack_pointer || (access.uniform && !access.uniform.is_zero()) || access.offset < 0) {
    return false;
  }
  const CodeLocation location = code.get_code_map().locate(code.get_grid(), instruction.pc);
  const std::optional<std::uint32_t> size = frame_size(*location.cubin, *location.function);
  return !size || *size == 0 || static_cast<std::uint32_t>(access.offset) < *size;
}

/// 0 if unknown. An optimised callee has no frame size record, so its prologue is decoded.
std::uint32_t compute_frame_size(const GridCode& code, Address pc) {
  const CodeLocation location = code.get_code_map().locate(code.get_grid(), pc);
  if (!location) return 0;
  if (const std::uint32_t recorded = frame_size(*location.cubin, *location.function).value_or(0)) return recorded;
  for (std::uint64_t i = 0; i < thresholds::max_prologue_length; ++i) {
    const sass::Instruction instruction =
        code.decode_instruction(location.function->address + i * sass::instruction_size);
    const bool is_add = instruction.operation == sass::Operation::add || instruction.operation == sass::Operation::add3;
    if (!is_add || !instruction.written().general[stack_pointer]) continue;
    const auto amount = std::ranges::find(instruction.sources, sass::OperandKind::immediate, &sass::Operand::kind);
    if (amount == instruction.sources.end()) return 0;
    return std::max<std::int64_t>(-std::int64_t{static_cast<std::int32_t>(amount->value)}, 0);
  }
  return 0;
}

/// `pc` is inside a known function.
Explanation explain_overflow(const GridCode& code, Address pc, const Thread& thread) {
  std::map<const Function*, std::size_t> call_counts;
  ++call_counts[code.find_function(pc)];
  for (const Address address : thread.return_addresses) ++call_counts[code.find_function(address)];
  call_counts.erase(nullptr);
  const auto [most_called, call_count] =
      *std::ranges::max_element(call_counts, {}, [](const auto& entry) { return entry.second; });
  const Function& function = call_count > 1 ? *most_called : *code.find_function(pc);

  const SymbolName name{short_name(demangle(function.name))};
  const std::uint32_t size = compute_frame_size(code, call_count > 1 ? function.address : pc);
  const Phrase frames = make_phrase(size != 0 ? std::optional(messages::with_frame_size({size})) : std::nullopt);
  if (call_count > 1) {
    return {{}, {messages::recursion_overflow({call_count}, name, frames), messages::check_recursion()}};
  }
  return {{},
          {messages::frame_overflow(name, {thread.return_addresses.size()}, frames), messages::raise_stack_limit()}};
}

}  // namespace

std::optional<FaultDiagnosis> diagnose_stack_overflow(const FaultContext& context) {
  const GridCode& code = context.code;
  if (context.cause != Cause::stack_overflow &&
      (context.site.code != exceptions::out_of_range_address || !accesses_own_frame(code, context.instruction))) {
    return std::nullopt;
  }

  // The stack grows down, so the thread with the lowest stack pointer is among those that overflowed.
  std::uint32_t lowest = ~std::uint32_t{0};
  for (const Thread& thread : context.threads) {
    if (thread.registers.size() > stack_pointer) lowest = std::min(lowest, thread.registers[stack_pointer]);
  }
  const Function* function = context.site.pc ? code.find_function(*context.site.pc) : nullptr;
  std::optional<FaultDiagnosis> diagnosis =
      attribute_to_lanes(context, Certainty::exact, messages::lowest_stack_pointer({lowest}), [&](std::size_t i) {
        const Thread& thread = context.threads[i];
        const bool is_in_function =
            code.find_function(thread.lane.pc) == function ||
            (!thread.return_addresses.empty() && code.find_function(thread.return_addresses[0]) == function);
        return function != nullptr && is_in_function && thread.registers.size() > stack_pointer &&
               thread.registers[stack_pointer] == lowest;
      });
  if (diagnosis) {
    diagnosis->explanation = explain_overflow(code, *context.site.pc, context.threads[*diagnosis->faulting_lane_index]);
  } else {
    diagnosis = attribute_by_participation(context);
  }
  diagnosis->cause = Cause::stack_overflow;
  return diagnosis;
}

}  // namespace gpucore
