// A store's fault is reported late, so its loop may have continued. This finds the iteration that faulted.
#pragma once

#include <map>

#include "analysis/attribution/lane_classifier.hpp"

namespace gpucore {

/// Emulates lanes from the kernel's entry. Returns, by lane index, the replays of the invalid accesses that precede
/// the replayed ones, or that replace unknown ones. `threads` are those of `classification.lanes`.
std::map<std::size_t, sass::LaneReplay> find_earlier_iterations(const AccessContext& context,
                                                                std::span<const Thread> threads,
                                                                const LaneClassification& classification);

}  // namespace gpucore
