// Small pieces of text handling. Letters and digits are ASCII's, whatever the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucore {

/// UTF-8's, which editors on Windows put at the start of a file.
inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

inline bool is_digit(char character) { return character >= '0' && character <= '9'; }

inline bool is_letter_or_digit(char character) {
  return is_digit(character) || (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

template <std::integral Character>
bool is_printable(Character character) {
  return character >= ' ' && character <= '~';
}

/// Whether it can be part of a C identifier.
inline bool is_word_character(char character) { return is_letter_or_digit(character) || character == '_'; }

inline bool is_one_of(char character, std::string_view characters) {
  return characters.find(character) != std::string_view::npos;
}

template <class Words>
bool contains_any(std::string_view text, const Words& words) {
  return std::ranges::any_of(words,
                             [text](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);

/// With every `from`, which is not empty, changed to `to`.
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Removes and returns what comes before the first `separator`, and drops that too.
std::string_view take_until(std::string_view& text, char separator);

/// Removes the text up to and including the first `marker`, and returns what preceded it. Unset if there is none.
std::optional<std::string_view> take_before(std::string_view& text, std::string_view marker);

/// Without their newlines. The last need not have one.
std::vector<std::string> lines_of(std::string_view text);

/// Unset unless all of `text` is a decimal number that fits.
template <class Number>
std::optional<Number> parse_decimal(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace gpucore
