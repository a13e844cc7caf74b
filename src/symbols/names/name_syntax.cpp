#include "symbols/names/name_syntax.hpp"

#include <array>
#include <string>
#include <utility>

#include "io/text.hpp"

namespace gpucore {
namespace {

constexpr std::string_view operator_keyword = "operator";

/// Those that would be taken for brackets or commas, the longer first.
constexpr std::array<std::string_view, 16> confusing_operators = {
    "<=>", "<<=", ">>=", "->*", "<< ", "<<", ">>", "<=", ">=", "->", "()", "[]", "< ", "<", ">", ","};

/// Most characters of a name are neither a bracket nor the start of "operator".
bool may_matter(char character) {
  switch (character) {
    case 'o':
    case '<':
    case '>':
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}': return true;
    default: return false;
  }
}

/// The length of the word "operator" with its symbol, if that stands at `at`, or else 0.
std::size_t operator_length(std::string_view text, std::size_t at) {
  if (text[at] != 'o' || !text.substr(at).starts_with(operator_keyword)) return 0;
  if (at > 0 && is_word_character(text[at - 1])) return 0;
  const std::string_view after = text.substr(at + operator_keyword.size());
  const auto symbol = std::ranges::find_if(confusing_operators, [&](auto each) { return after.starts_with(each); });
  return symbol == confusing_operators.end() ? 0 : operator_keyword.size() + symbol->size();
}

/// The bracket that closes the one at `at`, or NUL if none opens there. The demangler writes a comparison as
/// "(a)<(b)", so a '<' after a parenthesis opens nothing, unless that ends "operator()".
char closer_of(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  switch (text[at]) {
    case '(': return ')';
    case '[': return ']';
    case '{': return '}';
    case '<': return (before.ends_with(')') && !before.ends_with("operator()")) || before.ends_with(")<") ? '\0' : '>';
    default: return '\0';
  }
}

/// Where the character, operator or bracketed group that starts at `at` ends.
std::size_t end_of_piece(std::string_view text, std::size_t at) {
  if (!may_matter(text[at])) return at + 1;
  std::string awaited;
  do {
    const char character = text[at];
    if (!may_matter(character)) {
      ++at;
      continue;
    }
    if (const std::size_t length = operator_length(text, at)) {
      at += length;
      continue;
    }
    if (const char closer = closer_of(text, at)) {
      awaited += closer;
    } else if (character == '>') {
      if (awaited.ends_with('>') && text[at - 1] != '-') awaited.pop_back();
    } else if (character == ')' || character == ']' || character == '}') {
      // This also drops any '<' inside that was a comparison after all.
      awaited.resize(std::min(awaited.size(), awaited.rfind(character)));
    }
    ++at;
  } while (!awaited.empty() && at < text.size());
  return at;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == separator.front() && text.substr(at).starts_with(separator)) {
      parts.push_back(text.substr(start, at - start));
      start = at += separator.size();
    } else {
      at = end_of_piece(text, at);
    }
  }
  parts.push_back(text.substr(start));
  return parts;
}

NameComponent parse_component(std::string_view text) {
  // A name can itself start with a bracket: "(anonymous namespace)", "{lambda()#1}", "(Kind)2".
  std::size_t at = text.empty() ? 0 : end_of_piece(text, 0);
  while (at < text.size() && closer_of(text, at) == '\0') at = end_of_piece(text, at);
  NameComponent component{text.substr(0, at)};
  const auto take_group = [&](std::string_view opening) -> std::optional<std::string_view> {
    if (!text.substr(at).starts_with(opening)) return std::nullopt;
    const std::size_t start = std::exchange(at, end_of_piece(text, at)) + 1;
    return text.substr(start, at > start ? at - start - 1 : 0);
  };
  while (text.substr(at).starts_with("[abi:")) at = end_of_piece(text, at);
  component.arguments = take_group("<");
  component.parameters = take_group("(");
  component.rest = text.substr(at);
  return component;
}

}  // namespace

std::vector<NameComponent> name_components(std::string_view name) {
  std::vector<NameComponent> components;
  for (const std::string_view text : split(name, "::")) components.push_back(parse_component(text));
  return components;
}

std::vector<std::string_view> list_items(std::string_view list) {
  while (list.ends_with(' ')) list.remove_suffix(1);
  std::vector<std::string_view> items = split(list, ", ");
  std::erase(items, "");  // an empty pack
  return items;
}

}  // namespace gpucore
