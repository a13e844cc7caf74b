// The call stack at the faulting instruction.
#include <algorithm>

#include "analysis/rules/fault_diagnosis.hpp"
#include "formats/exception_codes.hpp"

namespace gpucore {
namespace {

/// A store does not stall its warp, so the thread may since have called the same function from another call site.
Execution get_faulting_execution(const FaultDiagnosis& diagnosis, std::size_t thread_index) {
  if (thread_index >= diagnosis.replay.lanes.size()) return Execution::last;
  const sass::LaneReplay& replay = diagnosis.replay.lanes[thread_index];
  const bool is_last_classified = diagnosis.lanes[thread_index].verdict != Verdict::candidate &&
                                  diagnosis.access_index &&
                                  replay.accesses.at(*diagnosis.access_index).address.is_known();
  return replay.is_earlier_iteration || (replay.may_have_repeated && !is_last_classified) ? Execution::any
                                                                                          : Execution::last;
}

}  // namespace

CallStack compute_fault_stack(const CodeMap& code_map, const FaultSite& site, const FaultDiagnosis& diagnosis,
                              std::size_t thread_index) {
  const GridCode code(code_map, *site.grid);
  const Thread& thread = diagnosis.threads.at(thread_index);
  CallStack stack = compute_stop_stack(code, thread.lane.pc, thread.return_addresses);
  if (diagnosis.lanes.at(thread_index).verdict == Verdict::not_involved) return stack;
  if (diagnosis.inferred_pc) return rewind_stack_to_fault(code, stack, *diagnosis.inferred_pc, Execution::any);
  if (!site.pc) return stack;
  if (diagnosis.warp->error_pc && site.code != exceptions::assertion) {
    return rewind_stack_to_fault(code, stack, *site.pc, get_faulting_execution(diagnosis, thread_index));
  }
  *stack.front().pc -= sass::instruction_size;  // an assert or a trap is the thread's last instruction
  return stack;
}

CallStack compute_fault_stack(const CodeMap& code_map, const FaultSite& site, const FaultDiagnosis& diagnosis) {
  if (diagnosis.faulting_lane_index) {
    return compute_fault_stack(code_map, site, diagnosis, *diagnosis.faulting_lane_index);
  }
  const std::optional<Address> pc = site.pc ? site.pc : diagnosis.inferred_pc;
  if (!pc) return {};
  std::vector<CallStack> stacks;
  std::vector<const Thread*> seen;
  for (std::size_t i = 0; i < diagnosis.threads.size(); ++i) {
    const Thread& thread = diagnosis.threads[i];
    const auto has_same_stop = [&](const Thread* other) {
      return other->lane.pc == thread.lane.pc && other->return_addresses == thread.return_addresses;
    };
    if (diagnosis.lanes[i].verdict != Verdict::candidate || std::ranges::any_of(seen, has_same_stop)) continue;
    seen.push_back(&thread);
    stacks.push_back(compute_fault_stack(code_map, site, diagnosis, i));
  }
  return stacks.empty() ? rewind_stack_to_fault(GridCode(code_map, *site.grid), {}, *pc, Execution::any)
                        : merge_stacks(stacks);
}

}  // namespace gpucore
