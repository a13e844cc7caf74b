// Turns machine frames into the frames of a report: names, lines, inlined calls and variables.
#pragma once

#include <map>

#include "host/source_scopes.hpp"
#include "host/unwind/unwinder.hpp"

namespace gpucore::host {

enum class VariableDetail { none, without_text, with_text };

/// Whether the module at `path` belongs to the system, the CUDA toolkit or a Python installation.
bool is_installed_library(std::string_view path);

class Symbolizer {
 public:
  /// Names all the frames of `stacks` at once, since a library such as PyTorch's has a million symbols.
  Symbolizer(const ProcessImage& image, std::span<const NativeStack> stacks);

  /// For a frame of one of those stacks: the calls inlined there, innermost first, and then the function itself.
  /// Only the application's own frames get variables.
  std::vector<Frame> frames(const NativeFrame& native, VariableDetail detail);

  struct Place {
    std::vector<Frame> frames;
    std::vector<SourceScope> scopes;  ///< Empty, or one for each frame.
    std::optional<Address> function_start;
  };

  static Place describe(const LoadedModule& module, Address address, const FunctionSymbol& symbol);

 private:
  const ProcessImage& image_;
  std::map<Address, Place> places_;
  DwarfTypes types_;
};

}  // namespace gpucore::host
