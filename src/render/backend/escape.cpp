#include "render/backend/escape.hpp"

#include <strings.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "io/format.hpp"
#include "io/text.hpp"

namespace gpucore {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_control_character(char32_t code) {
  const bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return (code < 0x20 && code != '\t') || (code >= 0x7f && code < 0xa0) || reorders_text;
}

std::size_t find_longest_backtick_run(std::string_view text) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char character : text) {
    run = character == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

std::string format_code_span(std::string_view text) {
  if (text.empty()) return "";
  const std::string delimiter(find_longest_backtick_run(text) + 1, '`');
  return format_text("{0}{1}{2}{1}{0}", delimiter, delimiter.size() > 1 ? " " : "", text);
}

/// Trackers find mentions, references, emoji, addresses and /commands after they have parsed the Markdown, so a
/// backslash does not stop them. Only a code span does.
bool needs_code_span(std::string_view word) {
  const bool is_address = word.starts_with('/') || word.find(":/") != npos || word.find("www.") != npos;
  const bool is_time = word.find_first_not_of("0123456789:") == npos && !word.starts_with(':');
  const bool may_be_emoji = std::ranges::count(word, ':') > 1 && !is_time;
  return is_address || may_be_emoji || word.find_first_of("\\`*_~[]<>&#@$!%^{}|\t") != npos;
}

/// Keeps the start of a line from opening a list or underlining a heading.
std::string escape_block_marker(std::string line) {
  const std::size_t first = line.find_first_not_of("0123456789");
  if (first != npos && is_one_of(line[first], first == 0 ? "-+=:" : ".)")) line.insert(first, "\\");
  return line;
}

/// Whether the character at `at` would start markup, an emoticon such as (x) or :P, or an address.
bool is_jira_markup(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at + 1);
  const bool inside_word = at > 0 && is_letter_or_digit(text[at - 1]) && !rest.empty() && is_letter_or_digit(rest[0]);
  switch (text[at]) {
    case '-':
    case '_': return !inside_word;
    case '(': return !rest.empty() && !is_one_of(rest[0], "0123456789");
    case ':':
    case ';': return !rest.empty() && !is_one_of(rest[0], " :0123456789");
    case '.':
      return at == 2 && (text.starts_with("bq") ||
                         (text[0] == 'h' && is_one_of(text[1], "123456")));  // "h1. " and "bq. " open a block
    default: return is_one_of(text[at], "\\&*+^~?{}[]|!#@");
  }
}

}  // namespace

std::string make_printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  if (std::ranges::all_of(text, is_printable<char>)) return std::string(text);
  std::string result;
  result.reserve(text.size());
  for (const char *start = text.data(), *end = start + text.size(); start != end;) {
    const char* next = start;
    const utf::code_point code = utf::utf_traits<char>::decode(next, end);
    if (code == utf::illegal || code == utf::incomplete || is_control_character(code)) {
      result += format_text("\\x{:02x}", static_cast<std::uint8_t>(*start++));
    } else {
      result.append(start, next);
      start = next;
    }
  }
  return result;
}

std::string escape_xml(std::string_view text) {
  std::string result;
  for (const char character : make_printable(text)) {
    switch (character) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += character;
    }
  }
  // XML forbids U+FFFE and U+FFFF, even as references.
  return replaced(replaced(result, "\xef\xbf\xbe", R"(\xef\xbf\xbe)"), "\xef\xbf\xbf", R"(\xef\xbf\xbf)");
}

std::string escape_markdown(const RichText& text) {
  std::string line;
  std::vector<bool> is_code;  // for each byte of `line`
  for (const StyledSpan& span : text.spans) {
    line += make_printable(span.text);
    is_code.resize(line.size(), span.kind != SpanKind::prose);
  }
  // Two code spans with no space between them would merge their delimiters, so a whole word is one span.
  std::vector<std::string> words;
  for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
    std::size_t code_end = start;
    for (end = start; end < line.size() && (line[end] != ' ' || is_code[end]); ++end) {
      if (is_code[end]) code_end = end + 1;
    }
    const std::string word = line.substr(start, end - start);
    if (code_end > start || needs_code_span(word)) {
      const std::size_t span_size = std::max(word.find_last_not_of(",.:") + 1, code_end - start);
      words.push_back(format_code_span(word.substr(0, span_size)) + word.substr(span_size));
    } else if (!word.empty()) {
      words.push_back(word);
    }
  }
  return escape_block_marker(join_strings(words, " "));
}

std::string escape_markdown_cell(const RichText& text) { return replaced(escape_markdown(text), "|", "\\|"); }

std::string format_markdown_block(const std::vector<std::string>& lines) {
  std::string body;
  for (const std::string& line : lines) body += make_printable(line) + "\n";
  const std::string fence(std::max<std::size_t>(3, find_longest_backtick_run(body) + 1), '`');
  return format_text("{0}\n{1}{0}\n", fence, body);
}

std::string escape_jira(std::string_view text) {
  std::string line = make_printable(text);
  line.erase(0, line.find_first_not_of(" \t"));
  std::string result;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!is_jira_markup(line, at)) {
      result += line[at];
    } else if (is_one_of(line[at], "\\&:;.@+^~|")) {  // not every reader lets a backslash escape these
      result += format_text("&#{};", static_cast<int>(line[at]));
    } else {
      result += {'\\', line[at]};
    }
  }
  return result;
}

std::string format_jira_block(const std::vector<std::string>& lines) {
  std::string body;
  for (const std::string& line : lines) body += make_printable(line) + "\n";
  // Nothing can be escaped in the block, so the one word that would end it is shown as a control character would be.
  for (std::size_t at = body.find('{'); at != npos; at = body.find('{', at + 1)) {
    constexpr std::string_view tag = "{noformat";
    if (strncasecmp(&body[at], tag.data(), tag.size()) == 0) body.replace(at, 1, "\\x7b");
  }
  return "{noformat}\n" + body + "{noformat}\n";
}

std::string escape_csv(std::string_view text) {
  std::string field = make_printable(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != npos && is_one_of(field[first], "=+-@\t")) field.insert(0, "'");
  // Some spreadsheets split at semicolons and tabs too.
  return field.find_first_of("\",;\t") == npos ? field : '"' + replaced(field, "\"", "\"\"") + '"';
}

}  // namespace gpucore
