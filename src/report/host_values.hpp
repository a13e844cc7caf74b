#pragma once

#include "gpucore/report.hpp"

namespace gpucore {

/// Removes the values and members of the variables of every host frame. Their names and types stay.
void withhold_host_values(Report& report);

}  // namespace gpucore
