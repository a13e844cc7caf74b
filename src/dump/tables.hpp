#pragma once

#include <functional>

#include "dump/section_index.hpp"

namespace gpucore {

/// Reads every table from the devices down to the warps. A damaged table below the devices' costs only what hangs
/// from it, and is reported through `add_notice`.
std::vector<Device> read_devices(const SectionIndex& sections, const std::function<void(Diagnostic)>& add_notice);

}  // namespace gpucore
