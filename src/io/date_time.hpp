#pragma once

#include <cstdint>
#include <string>

namespace gpucore {

/// "2026-12-31 23:59:59", without the name of the time zone.
std::string format_utc_date_time(std::int64_t unix_time);

}  // namespace gpucore
