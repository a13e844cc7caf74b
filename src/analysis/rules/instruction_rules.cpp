// The rules for traps, driver calls, and instructions whose operands or descriptors the GPU rejects.
#include <bit>

#include "analysis/hang/watchdog.hpp"
#include "analysis/rules/rules.hpp"
#include "dump/coordinates.hpp"
#include "messages/catalog/fault.hpp"

namespace gpucore {
namespace {

using sass::Operand;
using sass::OperandKind;
using sass::Operation;

constexpr std::uint32_t barriers_per_block = 16;

std::optional<std::uint32_t> find_operand_value(const Operand& operand, const sass::Registers& registers) {
  if (operand.kind == OperandKind::immediate) return static_cast<std::uint32_t>(operand.value);
  if (operand.is_zero()) return 0;
  const sass::Registers::File& file =
      operand.kind == OperandKind::uniform_register ? registers.uniform : registers.general;
  return operand.is_register() && operand.number < file.size() ? file[operand.number] : std::nullopt;
}

/// Checks the operands of a barrier or a warp-wide instruction in lane `lane_id`.
std::optional<Diagnostic> find_operand_error(const sass::Instruction& instruction, const sass::Registers& registers,
                                             std::uint32_t lane_id) {
  std::vector<std::optional<std::uint32_t>> values;
  for (const Operand& source : instruction.sources) {
    if (!source.is_predicate()) values.push_back(find_operand_value(source, registers));
  }
  if (values.empty()) return std::nullopt;
  if (instruction.operation == Operation::warp_sync) {
    if (!values[0] || has_lane(*values[0], lane_id)) return std::nullopt;
    return messages::mask_excludes_lane({*values[0]}, {lane_id});
  }
  const bool is_barrier =
      instruction.operation == Operation::barrier_wait || instruction.operation == Operation::barrier_arrive;
  if (!is_barrier || values.size() < 2) return std::nullopt;
  if (values[1] && *values[1] % lanes_per_warp != 0) return messages::invalid_barrier_thread_count({*values[1]});
  if (values[0] && *values[0] >= barriers_per_block) return messages::invalid_barrier_id({*values[0]});
  return std::nullopt;
}

}  // namespace

std::optional<FaultDiagnosis> diagnose_exited_warp(const FaultContext& context) {
  if (context.warp != nullptr) return std::nullopt;
  FaultDiagnosis diagnosis{.cause = context.cause};
  const sass::Instruction instruction =
      context.site.pc ? context.code.decode_instruction(*context.site.pc) : sass::Instruction{};
  if (instruction.accesses.size() == 1) {
    const sass::MemoryAccess& access = instruction.accesses[0];
    diagnosis.access = {access.type, access.size != 0 ? std::optional<std::uint64_t>(access.size) : std::nullopt,
                        access.space};
    diagnosis.explanation.diagnostics = {messages::address_in_absent_warp()};
  }
  if (context.site.sm->has_all_warps) {
    diagnosis.diagnostics = {messages::warp_exited(), messages::make_errors_visible()};
  } else {
    diagnosis.diagnostics = {messages::warp_unreadable()};
  }
  return diagnosis;
}

std::optional<FaultDiagnosis> diagnose_trap(const FaultContext& context) {
  if (context.cause != Cause::trap) return std::nullopt;
  auto diagnosis = attribute_to_lanes(context, Certainty::exact, messages::trap_stops_warp(), [&](std::size_t i) {
    const Thread& thread = context.threads[i];
    const Operand guard = context.code.decode_previous_instruction(thread.lane.pc).guard;
    if (guard.kind != OperandKind::predicate || guard.is_true()) return true;
    return guard.number < thread.predicates.size() && (thread.predicates[guard.number] != 0) != guard.inverted;
  });
  if (!diagnosis || !diagnosis->faulting_lane_index) return diagnosis;
  if (auto cause = explain_watchdog_trap(context.code, context.threads, *diagnosis->faulting_lane_index))
    diagnosis->explanation.diagnostics = {std::move(*cause)};
  return diagnosis;
}

std::optional<FaultDiagnosis> diagnose_driver_call(const FaultContext& context) {
  const LaneMask callers = context.warp->lanes_in_syscall;
  if (callers == 0 || context.warp->error_pc) return std::nullopt;
  std::optional<FaultDiagnosis> diagnosis = attribute_to_lanes(
      context, Certainty::likely, messages::only_driver_caller(),
      [&](std::size_t i) { return std::has_single_bit(callers) && has_lane(callers, context.threads[i].lane.id); });
  if (!diagnosis) diagnosis = attribute_by_participation(context);
  diagnosis->explanation.diagnostics = {messages::fault_in_driver_call()};
  return diagnosis;
}

std::optional<FaultDiagnosis> diagnose_invalid_operand(const FaultContext& context) {
  if (context.cause != Cause::illegal_instruction || context.get_replay().lanes.empty()) return std::nullopt;
  const sass::WarpReplay& replay = context.get_replay();
  const auto find_error = [&](std::size_t i) {
    return find_operand_error(replay.instruction, replay.lanes[i].registers, context.threads[i].lane.id);
  };
  std::optional<FaultDiagnosis> diagnosis =
      attribute_to_lanes(context, Certainty::exact, messages::executed_with_operand(), [&](std::size_t i) {
        return replay.lanes[i].participation == sass::Participation::certain && find_error(i).has_value();
      });
  if (!diagnosis) return std::nullopt;
  diagnosis->replay = replay;
  diagnosis->explanation.diagnostics = {*find_error(*diagnosis->faulting_lane_index)};
  return diagnosis;
}

std::optional<FaultDiagnosis> diagnose_texture_access(const FaultContext& context) {
  if (context.instruction.operation != Operation::texture || context.cause != Cause::illegal_address)
    return std::nullopt;
  FaultDiagnosis diagnosis = attribute_by_participation(context);
  std::erase_if(diagnosis.diagnostics,
                [](const Diagnostic& each) { return each.id.kind == DiagnosticKind::next_step; });
  diagnosis.explanation.diagnostics = {messages::texture_unmapped(), messages::check_texture_lifetime()};
  return diagnosis;
}

std::optional<FaultDiagnosis> diagnose_rejected_tensor_copy(const FaultContext& context) {
  if (context.instruction.operation != Operation::tensor_copy || context.cause != Cause::illegal_instruction) {
    return std::nullopt;
  }
  FaultDiagnosis diagnosis = attribute_by_participation(context);
  std::erase_if(diagnosis.diagnostics,
                [](const Diagnostic& each) { return each.id.kind == DiagnosticKind::next_step; });
  diagnosis.explanation.diagnostics = {messages::tensor_copy_rejected(), messages::check_tensor_map_encoding()};
  return diagnosis;
}

}  // namespace gpucore
