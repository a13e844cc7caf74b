#define FMT_HEADER_ONLY
#include "io/format.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "io/date_time.hpp"

namespace gpucore {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string hex(std::uint64_t value) { return format_text("{:#x}", value); }

std::string to_text(Dim3 value) { return format_text("({},{},{})", value.x, value.y, value.z); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return format_text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string byte_size(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array units = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return format_text("{:.1f} {}", amount, units.at(unit));
}

std::string join_strings(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string listed(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return join_strings(parts, "");
  return join_strings({parts.begin(), parts.end() - 1}, ", ") + " and " + parts.back();
}

std::string format_utc_date_time(std::int64_t unix_time) { return format_text("{:%F %T}", fmt::gmtime(unix_time)); }

std::string utc_time(std::int64_t unix_time) { return format_utc_date_time(unix_time) + " UTC"; }

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

}  // namespace gpucore
