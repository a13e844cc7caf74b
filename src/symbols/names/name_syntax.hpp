// Takes demangled names apart at their own level, passing over whatever is in brackets.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

namespace gpucore {

/// What stands between two "::", such as `name[abi:tag]<arguments>(parameters) const`.
struct NameComponent {
  std::string_view name;
  std::optional<std::string_view> arguments;
  std::optional<std::string_view> parameters;
  std::string_view rest;
};

std::vector<NameComponent> name_components(std::string_view name);

/// The items of a list of template arguments or parameters.
std::vector<std::string_view> list_items(std::string_view list);

inline bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

template <class Words>
bool starts_with_any(std::string_view text, const Words& prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

}  // namespace gpucore
