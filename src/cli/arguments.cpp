#include <algorithm>
#include <array>
#include <charconv>

#include "cli/command.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore::cli {
namespace {

/// Takes a number off the front of `text`.
template <class Number>
bool take_number(std::string_view& text, Number& number) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const auto [end, error] =
      std::from_chars(text.data() + (is_hex ? 2 : 0), text.data() + text.size(), number, is_hex ? 16 : 10);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

void skip_any_of(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::optional<Dim3> parse_coordinates(std::string_view text) {
  std::array<std::uint32_t, 3> parts{};
  skip_any_of(text, " ([");
  for (std::uint32_t& part : parts) {
    if (!take_number(text, part)) return std::nullopt;
    skip_any_of(text, " )]");
    if (text.empty()) return Dim3{parts[0], parts[1], parts[2]};
    if (text.front() == ',') text.remove_prefix(1);
    skip_any_of(text, " ");
  }
  return std::nullopt;
}

}  // namespace

void reject(const std::string& message) { throw Error(ErrorKind::usage, message); }

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = options_.find(name);
  return found != options_.end() ? found->second : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  if (values.size() > 1) reject(format_text("--{} is given more than once", name));
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<std::uint64_t> Arguments::number(std::string_view name) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  std::string_view rest = *given;
  std::uint64_t value = 0;
  if (!take_number(rest, value) || !rest.empty()) reject(format_text("--{} takes a number, not '{}'", name, *given));
  return value;
}

std::optional<Dim3> Arguments::coordinates(std::string_view name) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  const std::optional<Dim3> value = parse_coordinates(*given);
  if (!value) reject(format_text("--{} takes up to three numbers, such as 37 or 37,0,0, not '{}'", name, *given));
  return value;
}

std::string Arguments::choice(std::string_view name, const std::vector<std::string>& choices) const {
  std::string value = text(name).value_or(choices.front());
  if (std::ranges::find(choices, value) == choices.end()) {
    reject(format_text("--{} takes one of {}, not '{}'", name, join_strings(choices, ", "), value));
  }
  return value;
}

}  // namespace gpucore::cli
