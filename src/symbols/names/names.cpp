#include "symbols/names/names.hpp"

#include <csetjmp>

#include "formats/code_names.hpp"
#include "io/format.hpp"
#include "io/text.hpp"
#include "symbols/libiberty.hpp"
#include "symbols/names/name_syntax.hpp"

namespace gpucore {
namespace {

/// The demangler takes stack in proportion to a symbol's length.
constexpr std::size_t max_symbol_length = 16 * 1024;

/// Back references let a short symbol stand for a name of any length.
constexpr std::size_t max_name_length = 256 * 1024;

struct Demangling {
  std::string text;
  std::jmp_buf give_up;
};

void append_part(const char* part, std::size_t size, void* state) {
  auto& demangling = *static_cast<Demangling*>(state);
  // The demangler has no other way to be stopped, and holds nothing that would need releasing.
  if (demangling.text.size() > max_name_length) std::longjmp(demangling.give_up, 1);
  demangling.text.append(part, size);
}

bool run_demangler(const char* symbol, Demangling& demangling) {
  if (setjmp(demangling.give_up) != 0) return false;
  constexpr int options = libiberty::with_parameters | libiberty::without_return_type | libiberty::without_length_limit;
  return cplus_demangle_v3_callback(symbol, options, append_part, &demangling) != 0;
}

std::optional<std::string> demangled_cxx(std::string_view symbol) {
  if (!symbol.starts_with("_Z") || symbol.size() > max_symbol_length) return std::nullopt;
  Demangling demangling;
  if (!run_demangler(std::string(symbol).c_str(), demangling)) return std::nullopt;
  return std::move(demangling.text);
}

/// Where a clone's suffix starts, as in "solve$_omp_fn$0", or else the end. PTX has '$' for the CPU's '.'.
std::size_t clone_suffix_start(std::string_view symbol) {
  std::size_t start = symbol.size();
  for (std::size_t mark; (mark = symbol.substr(0, start).rfind('$')) != std::string_view::npos; start = mark) {
    const std::string_view word = symbol.substr(mark + 1, start - mark - 1);
    if (!is_number(word) && std::ranges::count(code_names::clone_words, word) == 0) break;
  }
  return start;
}

/// Drops the kernel from "$kernel$callee", and the "__nv_static_" and file name that separate compilation puts before a
/// static function.
std::string_view own_name(std::string_view symbol) {
  if (symbol.starts_with('$')) symbol.remove_prefix(symbol.rfind('$') + 1);
  if (symbol.starts_with("__nv_static_")) {
    const std::size_t mangled = symbol.find("__Z");
    if (mangled != std::string_view::npos) symbol.remove_prefix(mangled + 1);
  }
  return symbol;
}

}  // namespace

std::string demangle(std::string_view symbol) {
  const std::size_t suffix_start = clone_suffix_start(symbol);
  const std::string_view name = own_name(symbol.substr(0, suffix_start));
  std::string suffix(symbol.substr(suffix_start));
  std::ranges::replace(suffix, '$', '.');
  const std::optional<std::string> text = demangled_cxx(name);
  if (!text) return std::string(name) + suffix;
  return suffix.empty() ? *text : format_text("{} [clone {}]", *text, suffix);
}

std::optional<std::vector<std::string>> parameter_types(std::string_view symbol) {
  // A clone, such as an OpenMP region, does not take its function's parameters.
  if (clone_suffix_start(symbol) != symbol.size()) return std::nullopt;
  const std::optional<std::string> name = demangled_cxx(own_name(symbol));
  if (!name) return std::nullopt;
  const std::optional<std::string_view> parameters = name_components(*name).back().parameters;
  if (!parameters) return std::nullopt;
  const std::vector<std::string_view> types = list_items(*parameters);
  return std::vector<std::string>(types.begin(), types.end());
}

bool is_library_code(std::string_view demangled, std::string_view file) {
  // Whatever its directory or namespace, a file that is compiled on its own is somebody's program.
  if (file.ends_with(".cu") || file.ends_with(".cpp")) return false;
  return contains_any(file, code_names::library_directories) ||
         starts_with_any(base_name(file), code_names::library_headers) ||
         starts_with_any(demangled, code_names::library_prefixes);
}

}  // namespace gpucore
