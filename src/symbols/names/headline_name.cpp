// headline_name() of names.hpp.
#include "io/format.hpp"
#include "symbols/names/name_syntax.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_head_length = 48;
constexpr std::size_t max_tail_length = 21;
constexpr std::string_view omission = "...";

/// Each level also omits what the previous ones do.
enum class Omitted { inner_scopes, outer_scopes, inner_arguments, other_arguments };

bool is_lambda_part(const NameComponent& component) {
  return component.name.starts_with("lambda#") || component.name == "operator()";
}

std::string abbreviate_name(std::string_view name, Omitted level, unsigned depth);

std::string abbreviate_arguments(std::string_view arguments, Omitted level, unsigned depth) {
  std::vector<std::string_view> items = list_items(arguments);
  if (depth > 1 || (depth == 1 && level >= Omitted::inner_arguments)) return std::string(omission);
  // short_name() writes a functor after an omission. Any other list is led by its most significant argument.
  if (level == Omitted::other_arguments && items.size() > 1 && items.front() != omission) items = {items[0], omission};
  std::vector<std::string> abbreviated;
  abbreviated.reserve(items.size());
  for (const std::string_view item : items) abbreviated.push_back(abbreviate_name(item, level, depth + 1));
  return join_strings(abbreviated, ", ");
}

/// A chain of lambdas becomes "function::lambda".
std::string abbreviate_name(std::string_view name, Omitted level, unsigned depth) {
  const std::vector<NameComponent> components = name_components(name);
  std::size_t last = components.size() - 1;
  while (last > 0 && is_lambda_part(components[last])) --last;
  std::vector<std::string> parts;
  for (std::size_t i = depth > 0 || level >= Omitted::outer_scopes ? last : 0; i <= last; ++i) {
    const NameComponent& component = components[i];
    std::string& part = parts.emplace_back(component.name);
    if (component.arguments) part += format_text("<{}>", abbreviate_arguments(*component.arguments, level, depth));
    if (component.parameters) part += format_text("({})", *component.parameters);
    part += component.rest;
  }
  if (last + 1 < components.size())
    parts.emplace_back(components.back().name.substr(0, components.back().name.find('#')));
  return join_strings(parts, "::");
}

/// Replaces the middle words of each long identifier, between its underscores. A single word stays whole.
std::string omit_middle_words(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    std::string_view identifier = name.substr(0, std::max<std::size_t>(name.find_first_of("<>:, "), 1));
    name.remove_prefix(identifier.size());
    if (identifier.size() > max_headline_name_length) {
      const std::size_t head_end = identifier.rfind('_', max_head_length - 1);
      const std::size_t tail_start =
          std::min(identifier.find('_', identifier.size() - max_tail_length), identifier.size());
      if (head_end != std::string_view::npos) {
        text.append(identifier.substr(0, head_end + 1)).append(omission);
        identifier.remove_prefix(tail_start);
      }
    }
    text += identifier;
  }
  return text;
}

}  // namespace

std::string headline_name(std::string_view name, std::size_t max_length) {
  if (name.size() <= max_length) return std::string(name);
  const std::size_t offset_start = std::min(name.rfind("+0x"), name.size());
  std::string text;
  for (const Omitted level :
       {Omitted::inner_scopes, Omitted::outer_scopes, Omitted::inner_arguments, Omitted::other_arguments}) {
    text = abbreviate_name(name.substr(0, offset_start), level, 0);
    if (text.size() <= max_length) break;
  }
  return omit_middle_words(text).append(name.substr(offset_start));
}

}  // namespace gpucore
