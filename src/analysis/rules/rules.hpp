// The fault rules, their order and their building blocks. A rule is a pure function that returns nothing unless it
// applies.
#pragma once

#include <array>
#include <functional>

#include "analysis/rules/fault_context.hpp"
#include "analysis/rules/fault_diagnosis.hpp"

namespace gpucore {

std::optional<FaultDiagnosis> diagnose_exited_warp(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_assertion(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_trap(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_rejected_call(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_invalid_jump(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_stack_overflow(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_driver_call(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_absent_cluster_block(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_memory_access(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_invalid_operand(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_texture_access(const FaultContext& context);
std::optional<FaultDiagnosis> diagnose_rejected_tensor_copy(const FaultContext& context);

using FaultRule = std::optional<FaultDiagnosis> (*)(const FaultContext&);

/// The first rule that applies gives the diagnosis.
inline constexpr auto fault_rules = std::to_array<FaultRule>({
    diagnose_exited_warp,  // first: all others require context.warp
    diagnose_assertion,
    diagnose_trap,
    diagnose_rejected_call,
    diagnose_invalid_jump,
    diagnose_stack_overflow,  // before memory accesses: it raises the same exception as an invalid local access
    diagnose_driver_call,
    diagnose_absent_cluster_block,
    diagnose_memory_access,
    diagnose_invalid_operand,
    diagnose_texture_access,
    diagnose_rejected_tensor_copy,
});

/// A diagnosis of `context.warp` in which the flagged lanes that `is_faulting` selects, by their index in
/// `context.threads`, are faulting, and the rest are not involved. Returns nothing if it selects none.
std::optional<FaultDiagnosis> attribute_to_lanes(const FaultContext& context, Certainty certainty, Diagnostic evidence,
                                                 const std::function<bool(std::size_t)>& is_faulting);

/// For a rule that cannot tell the lanes apart: attributes the fault to the only lane that executed the instruction,
/// or else leaves all that may have executed it as candidates.
FaultDiagnosis attribute_by_participation(const FaultContext& context);

}  // namespace gpucore
