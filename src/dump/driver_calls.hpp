#pragma once

#include "dump/coordinates.hpp"
#include "formats/exception_codes.hpp"

namespace gpucore {

/// Whether a lane stopped in the driver's own code, such as printf or a failed assert. Its PC is then where the call
/// returns, and its registers are the driver's.
inline bool is_in_driver_call(const Warp& warp, const Lane& lane) {
  return lane.syscall_depth != 0 || has_lane(warp.lanes_in_syscall, lane.id) || lane.exception == exceptions::assertion;
}

}  // namespace gpucore
