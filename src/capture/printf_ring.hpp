// Finds the driver's printf ring in host memory. A default dump lacks the constant bank that leads to its descriptor,
// so the capacity and the head are computed from the records' positions.
#pragma once

#include <optional>

#include "capture/faulted_process.hpp"

namespace gpucore::capture {

struct PrintfRing {
  AddressRange range;
  std::uint64_t head = 0;
};

/// `contents` is a mapping that starts at `start`. Unset unless it holds a ring with a record.
std::optional<PrintfRing> parse_printf_ring(Address start, Bytes contents);

/// Unset unless the process has exactly one ring with a record, since a ring does not name its context.
std::optional<PrintfRing> find_printf_ring(const FaultedProcess& process);

}  // namespace gpucore::capture
