#include "symbols/ptx/ptx_statements.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_statements = 1 << 20;

bool is_blank(char character) { return static_cast<unsigned char>(character) <= ' '; }

bool is_name_part(char character) { return is_word_character(character) || character == '$'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

template <class Predicate>
std::string_view take_until(std::string_view& text, Predicate ends) {
  const std::string_view taken = text.substr(0, std::ranges::find_if(text, ends) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

/// In a cubin, lines end in a NUL.
bool ends_line(char character) { return character == '\0' || character == '\n'; }

std::vector<std::string_view> split_operands(std::string_view text) {
  constexpr std::size_t usual_operand_count = 4;
  std::vector<std::string_view> operands;
  operands.reserve(usual_operand_count);
  for (text = trimmed(text); !text.empty(); text.remove_prefix(text.empty() ? 0 : 1)) {
    int depth = 0;
    operands.push_back(trimmed(take_until(text, [&depth](char character) {
      if (character == '{' || character == '[' || character == '(') ++depth;
      if (character == '}' || character == ']' || character == ')') --depth;
      return character == ',' && depth <= 0;
    })));
  }
  return operands;
}

bool is_function_header(std::string_view line) {
  return line.starts_with('.') &&
         (line.find(".entry") != std::string_view::npos || line.find(".func") != std::string_view::npos);
}

/// Takes a label, a guard or an instruction into `statement`. True if that completes it.
bool take_word(std::string_view& text, PtxStatement& statement) {
  const std::string_view word =
      take_until(text, [](char character) { return is_blank(character) || character == ';'; });
  if (word.ends_with(':')) {
    statement.labels.push_back(word.substr(0, word.size() - 1));
  } else if (word.starts_with('@')) {
    statement.is_guarded = true;
  } else {
    statement.opcode = word;
    statement.operands = split_operands(take_until(text, [](char character) { return character == ';'; }));
    statement.end = text.data();
  }
  return statement.end != nullptr;
}

}  // namespace

std::string_view ptx_from_function(std::string_view text, std::string_view line) {
  std::size_t end = line.data() + line.size() - text.data();
  while (end > 0) {
    std::size_t start = end;
    while (start > 0 && !ends_line(text[start - 1])) --start;
    if (is_function_header(trimmed(text.substr(start, end - start)))) return text.substr(start);
    end = start == 0 ? 0 : start - 1;
  }
  return {};
}

std::vector<PtxStatement> parse_ptx_body(std::string_view text) {
  std::vector<PtxStatement> statements;
  PtxStatement next;
  take_until(text, [](char character) { return character == '{'; });
  for (int depth = 0; !text.empty() && statements.size() < max_statements;) {
    const char first = text.front();
    if (first == '{') ++depth;
    if (first == '}' && --depth == 0) break;
    if (is_blank(first) || first == '{' || first == '}' || first == ';') {
      text.remove_prefix(1);
    } else if (text.starts_with("//")) {
      take_until(text, ends_line);
    } else if (first == '.') {
      take_until(text, [](char character) { return character == ';' || ends_line(character); });
    } else if (take_word(text, next)) {
      statements.push_back(std::move(next));
      next = {};
    }
  }
  return statements;
}

std::vector<std::string_view> registers_in(std::string_view operand) {
  std::vector<std::string_view> names;
  for (std::size_t start = operand.find('%'); start != std::string_view::npos; start = operand.find('%', start + 1)) {
    std::size_t end = start + 1;
    while (end < operand.size() && is_name_part(operand[end])) ++end;
    names.push_back(operand.substr(start, end - start));
  }
  return names;
}

}  // namespace gpucore
