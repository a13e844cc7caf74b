// The frames of a fault, with the variables that its warp's lanes allow.
#pragma once

#include "analysis/rules/fault_diagnosis.hpp"

namespace gpucore {

/// The frames of `stack` with the faulting thread's variables, marked where they differ from the valid lanes'; or,
/// without a faulting thread, with the values that all candidates share.
std::vector<Frame> read_fault_frames(const DebugIndex& index, const FaultSite& site, const FaultDiagnosis& diagnosis,
                                     const CallStack& stack);

}  // namespace gpucore
