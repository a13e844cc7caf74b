// Text formatting through fmt, which only format.cpp compiles.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "gpucore/basics.hpp"

namespace gpucore {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format. Call this one: fmt's own is not linked.
template <class... Values>
std::string format_text(fmt::format_string<const Values&...> pattern, const Values&... values) {
  return format_arguments(pattern, fmt::make_format_args(values...));
}

/// "0x7f00"
std::string hex(std::uint64_t value);

/// "(2,0,0)"
std::string to_text(Dim3 value);

/// "1 thread", "96 threads"
std::string counted(std::uint64_t count, std::string_view noun);

/// "512 bytes", "4.0 GiB"
std::string byte_size(std::uint64_t bytes);

std::string join_strings(const std::vector<std::string>& parts, std::string_view separator);

/// "a, b and c"
std::string listed(const std::vector<std::string>& parts);

/// "2026-12-31 23:59:59 UTC"
std::string utc_time(std::int64_t unix_time);

/// What follows a path's last separator.
std::string_view base_name(std::string_view path);

}  // namespace gpucore
