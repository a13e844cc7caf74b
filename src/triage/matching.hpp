// Matches each dump with its CPU core, and with its worker in torchrun's summary.
#pragma once

#include "triage/inventory.hpp"

namespace gpucore::triage {

/// Sets `origin`, `cpu_core` and `highest_peer` of each dump. `inventory` must have no duplicates.
void match_records(Inventory& inventory);

}  // namespace gpucore::triage
