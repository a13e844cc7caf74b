// Parses what the driver says of a fault: an assert's message, and Xid 31 in the kernel log.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "dump/capture_sections.hpp"

namespace gpucore::capture {

/// `message` is "FILE:LINE: FUNCTION: block: [X,Y,Z], thread: [X,Y,Z] Assertion `EXPRESSION` failed.", perhaps
/// truncated inside the expression.
std::optional<CrashNote::FailedAssert> parse_assert_message(std::string_view message);

/// `record` is one of /dev/kmsg. Unset unless it is an Xid 31 of that process with a valid address, logged no earlier
/// than `earliest_time` on the monotonic clock.
std::optional<CrashNote::MmuFault> parse_mmu_fault(std::string_view record, std::uint32_t process_id,
                                                   std::chrono::microseconds earliest_time);

/// The first such record of the last `max_age`. Unset too if the log may not be read.
std::optional<CrashNote::MmuFault> find_mmu_fault(std::uint32_t process_id, std::chrono::microseconds max_age);

}  // namespace gpucore::capture
