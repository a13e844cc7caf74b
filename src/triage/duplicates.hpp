#pragma once

#include "triage/inventory.hpp"

namespace gpucore::triage {

/// Keeps one record of each dump, core and worker, and sorts them, so the result does not depend on the scan's order.
void remove_duplicates(Inventory& inventory);

}  // namespace gpucore::triage
