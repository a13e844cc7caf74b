#include "analysis/output/device_output.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <set>

#include "io/format.hpp"
#include "io/text.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_lines = 20;
constexpr std::size_t max_records = 4096;
constexpr std::size_t max_text_size = 64 << 10;
constexpr std::size_t max_field_size = 4096;
constexpr std::size_t max_digits = 3;

/// One "%-8.3lf" of a format.
struct Conversion {
  std::string prefix;  ///< "%-8.3", checked so that it is safe to pass to snprintf.
  std::string_view size;
  char type = 0;
};

std::string_view take_characters(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

/// `format` starts after the '%'.
std::optional<Conversion> take_conversion(std::string_view& format) {
  constexpr std::string_view digits = "0123456789";
  const std::string_view flags = take_characters(format, "#0- +");
  const std::string_view width = take_characters(format, digits);
  const std::string_view point = take_characters(format, ".");
  const std::string_view precision = take_characters(format, digits);
  const std::string_view size = take_characters(format, "hl");
  if (format.empty() || point.size() > 1 || std::max(width.size(), precision.size()) > max_digits) return std::nullopt;
  const char type = format.front();
  format.remove_prefix(1);
  return Conversion{format_text("%{}{}{}{}", flags, width, point, precision), size, type};
}

template <class Value>
std::string format_field(const Conversion& conversion, std::string_view size, Value value) {
  char field[max_field_size];
  const std::string format = format_text("{}{}{}", conversion.prefix, size, conversion.type);
  return std::snprintf(field, sizeof field, format.c_str(), value) < 0 ? "" : field;
}

std::optional<std::string> format_argument(const Conversion& conversion, const PrintfRecord& record,
                                           std::size_t argument) {
  const std::uint64_t value = record.get_number(argument);
  if (is_one_of(conversion.type, "diouxX")) {
    if (conversion.size.starts_with('l')) return format_field(conversion, "ll", static_cast<unsigned long long>(value));
    return format_field(conversion, conversion.size.starts_with('h') ? "h" : "", static_cast<unsigned>(value));
  }
  if (is_one_of(conversion.type, "eEfFgGaA")) return format_field(conversion, "", std::bit_cast<double>(value));
  if (is_one_of(conversion.type, "c")) return format_field(conversion, "", static_cast<int>(value));
  if (is_one_of(conversion.type, "p")) return format_field(conversion, "", std::bit_cast<const void*>(value));
  if (is_one_of(conversion.type, "s"))
    return format_field(conversion, "", std::string(record.get_text(argument)).c_str());
  return std::nullopt;
}

std::vector<std::string> read_last_lines(const Dump& dump, const Grid& grid) {
  std::string text;
  std::size_t record_count = 0;
  std::size_t newline_count = 0;
  visit_printf_records(dump, grid, [&](const PrintfRecord& record) {
    const std::string record_text = record.is_assert() ? "" : format_printf_record(record);
    text.insert(0, record_text);
    newline_count += std::ranges::count(record_text, '\n');
    return newline_count <= max_lines && text.size() < max_text_size && ++record_count < max_records;
  });
  std::vector<std::string> lines = lines_of(text);
  if (lines.size() > max_lines) lines.erase(lines.begin(), lines.end() - max_lines);
  return lines;
}

}  // namespace

std::string format_printf_record(const PrintfRecord& record) {
  std::string text;
  std::string_view format = record.get_format();
  std::size_t argument = 0;
  for (std::size_t percent; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    format.remove_prefix(percent + 1);
    const std::optional<Conversion> conversion = take_conversion(format);
    std::optional<std::string> field;
    if (conversion && conversion->type == '%') {
      field = "%";
    } else if (conversion && argument < record.get_argument_count()) {
      field = format_argument(*conversion, record, argument++);
    }
    if (!field) return std::string(record.get_format());
    text += *field;
    if (text.size() > max_text_size) return text + "...\n";
  }
  return text += format;
}

std::vector<std::string> read_device_output(const Dump& dump) {
  std::vector<std::string> lines;
  std::set<const Context*> seen;
  for (const Device& device : dump.devices()) {
    for (const Grid& grid : device.grids) {
      if (grid.constant_banks.empty() || !seen.insert(grid.context).second) continue;
      for (std::string& line : read_last_lines(dump, grid)) lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace gpucore
