#include "host/symbolizer.hpp"

#include "formats/code_names.hpp"
#include "io/format.hpp"
#include "symbols/names/name_syntax.hpp"
#include "symbols/names/names.hpp"

namespace gpucore::host {
namespace {

/// The static CUDA runtime and nvcc's launch stubs lie inside the application's own file.
bool is_toolkit_code(const Frame& frame) {
  for (const std::string_view prefix : {"libcudart_static_", "__cuda"}) {
    if (frame.short_function.starts_with(prefix)) return true;
  }
  if (frame.function.find("__device_stub_") != std::string::npos) return true;
  return (frame.function.starts_with("cuda") && !frame.line) || is_library_code(frame.function, frame.file);
}

}  // namespace

bool is_installed_library(std::string_view path) {
  const std::string_view name = base_name(path);
  return kind_of_module(path) != ModuleKind::other || name.starts_with("python") || name.starts_with("libpython") ||
         path.find("/lib/python3") != std::string::npos || path.find("-packages/") != std::string::npos ||
         path.starts_with("/usr/lib") || path.starts_with("/lib") || starts_with_any(name, code_names::library_modules);
}

Symbolizer::Symbolizer(const ProcessImage& image, std::span<const NativeStack> stacks) : image_(image) {
  for (const NativeStack& stack : stacks) {
    for (const NativeFrame& frame : stack.frames) places_.try_emplace(frame.code_address(), Place{{Frame{}}});
  }
  for (const LoadedModule& module : image.modules()) {
    std::vector<Address> addresses;
    for (auto place = places_.lower_bound(module.start); place != places_.end() && place->first < module.end; ++place) {
      addresses.push_back(place->first);
    }
    if (addresses.empty()) continue;
    const std::vector<FunctionSymbol> symbols = module.functions_at(addresses);
    for (std::size_t i = 0; i < addresses.size(); ++i)
      places_[addresses[i]] = describe(module, addresses[i], symbols[i]);
  }
}

Symbolizer::Place Symbolizer::describe(const LoadedModule& module, Address address, const FunctionSymbol& symbol) {
  Place place{.scopes = source_scopes(module.dwarf(), address - module.bias)};
  for (const SourceScope& scope : place.scopes) {
    Frame frame{.function = demangle(scope.symbol), .origin = FrameOrigin::inlined};
    if (scope.scope.line != 0 && !scope.file.empty()) {
      frame.file = scope.file;
      frame.line = scope.scope.line;
    }
    place.frames.push_back(std::move(frame));
  }
  if (place.frames.empty()) place.frames.emplace_back();
  if (!symbol.name.empty()) {
    // A symbol has the namespace and parameters that DWARF omits for a static function, but an optimiser's clones
    // have suffixes such as ".cold".
    place.frames.back().function = demangle(symbol.name.substr(0, symbol.name.find('.', 1)));
    place.function_start = symbol.start;
  }
  for (Frame& frame : place.frames) {
    frame.short_function = short_name(frame.function);
    frame.module = module.name();
    frame.is_library = is_installed_library(module.identity.path) || is_toolkit_code(frame);
  }
  return place;
}

std::vector<Frame> Symbolizer::frames(const NativeFrame& native, VariableDetail detail) {
  const Place& place = places_.at(native.code_address());
  std::vector<Frame> frames = place.frames;
  frames.back().origin = native.origin;
  const FrameTarget target(image_, native, detail == VariableDetail::with_text);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    frames[i].pc = native.pc;
    if (place.function_start) frames[i].offset = native.pc - *place.function_start;
    const bool has_scope = i < place.scopes.size() && !place.scopes[i].scope.scopes.empty();
    if (has_scope && detail != VariableDetail::none && !frames[i].is_library) {
      frames[i].variables = host_variables(place.scopes[i].scope, target, types_);
    }
  }
  return frames;
}

}  // namespace gpucore::host
