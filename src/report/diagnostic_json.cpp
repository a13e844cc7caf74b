// A stored diagnostic includes its pattern, so it can be formatted and redacted after the catalog has changed.
#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <utility>

#include "report/json.hpp"

namespace gpucore {
namespace {

/// In the order of MessageArgument's alternatives.
constexpr std::array<std::string_view, 11> argument_type_names = {
    "count",      "coordinates", "symbol_name", "source_location", "phrase",  "data_address",
    "data_value", "data_size",   "file_path",   "source_text",     "redacted"};
static_assert(argument_type_names.size() == std::variant_size_v<MessageArgument>);

/// Maps the "value" member of an argument's object.
struct ArgumentMapper {
  JsonMapper json;

  template <class Argument>
  void operator()(Argument& argument) const {
    json.map("value", argument.value);
  }
  void operator()(Dim3& coordinates) const { json.map("value", coordinates); }
  void operator()(Phrase& phrase) const { json.map("value", phrase.items); }
  void operator()(DataAddress& address) const { json.map_hex("value", address.value); }
  void operator()(Redacted&) const { json.get_member("value"); }
  void operator()(SourceLocation& location) const { json.map("value", location); }
};

template <std::size_t... Index>
MessageArgument make_default_argument(std::size_t type_index, std::index_sequence<Index...>) {
  return std::array{MessageArgument(std::in_place_index<Index>)...}.at(type_index);
}

/// Returns a copy of `text` with static storage duration, as DiagnosticId requires.
std::string_view intern_string(std::string text) {
  static std::mutex mutex;
  static std::set<std::string> strings;
  const std::scoped_lock lock(mutex);
  return *strings.insert(std::move(text)).first;
}

void map_static_string(JsonMapper json, std::string_view& value) {
  std::string text(value);
  json.map_scalar(text);
  if (json.is_reading()) value = intern_string(std::move(text));
}

/// Whether each placeholder of the pattern is closed and refers to an existing argument.
bool has_valid_placeholders(const Diagnostic& diagnostic) {
  const std::string_view pattern = diagnostic.id.pattern;
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{', open + 1)) {
    if (pattern.find('}', open) == std::string_view::npos) return false;
    if (static_cast<std::size_t>(pattern[open + 1] - '0') >= std::min<std::size_t>(diagnostic.arguments.size(), 10))
      return false;
  }
  return true;
}

}  // namespace

void map_json(JsonMapper json, SourceLocation& location) {
  json.map_text("file", location.file);
  json.map("line", location.line);
  json.map_text("function", location.function);
  json.map_hex("offset", location.offset);
  json.map_hex("pc", location.pc);
}

static void map_json(JsonMapper json, MessageArgument& argument) {
  std::string type(argument_type_names.at(argument.index()));
  json.map("type", type);
  if (json.is_reading()) {
    const auto name = std::ranges::find(argument_type_names, type);
    if (name == argument_type_names.end()) json.get_member("type").reject_value("a message argument's type");
    argument = make_default_argument(name - argument_type_names.begin(),
                                     std::make_index_sequence<argument_type_names.size()>());
  }
  std::visit(ArgumentMapper{json}, argument);
}

void map_json(JsonMapper json, Diagnostic& diagnostic) {
  map_static_string(json.get_member("id"), diagnostic.id.name);
  json.map("kind", diagnostic.id.kind);
  map_static_string(json.get_member("pattern"), diagnostic.id.pattern);
  json.map("arguments", diagnostic.arguments);
  if (json.is_reading() && !has_valid_placeholders(diagnostic))
    json.get_member("pattern").reject_value("a pattern whose placeholders refer to its arguments");
}

}  // namespace gpucore
