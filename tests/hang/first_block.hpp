#pragma once

#include <algorithm>

#include "support/dump_builder.hpp"

namespace gpucore::test {

inline BlockSpec& get_first_block(DumpSpec& spec) {
  return std::ranges::find_if(spec.devices[0].sms, [](const SmSpec& sm) { return !sm.blocks.empty(); })->blocks[0];
}

}  // namespace gpucore::test
