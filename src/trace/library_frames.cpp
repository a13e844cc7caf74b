#include "trace/library_frames.hpp"

#include <algorithm>

#include "formats/code_names.hpp"
#include "io/format.hpp"
#include "io/text.hpp"
#include "symbols/names/name_syntax.hpp"

namespace gpucore::trace {
namespace {

bool is_in_dynamo(const Frame& frame) { return frame.file.ends_with("torch/_dynamo/eval_frame.py"); }

/// Inductor names a module "c" and 51 base-32 digits, in a cache directory that can be anywhere.
bool is_inductor_module(std::string_view name) {
  constexpr std::size_t stem_size = 52;
  return name.starts_with('c') && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567") == stem_size &&
         name.substr(stem_size) == ".py";
}

/// Whether the file's name starts with that of the installed package that calls it, as PyTorch Geometric's do.
bool is_named_after_package(std::string_view name, std::string_view caller_path) {
  if (!take_before(caller_path, "-packages/")) return false;
  const std::string_view package = take_until(caller_path, '/');
  return name.starts_with(format_text("{}.", package)) && name != format_text("{}.py", package);
}

/// `caller` is library code. `entry` is the outermost user frame that is further out, or null.
bool is_generated_for(const Frame& frame, const Frame& caller, const Frame* entry) {
  if (frame.file.starts_with('<')) return !starts_with_any(frame.file, code_names::interactive_python_files);
  if (frame.file == caller.file || is_named_after_package(base_name(frame.file), caller.file)) return true;
  if (entry == nullptr || frame.file.find(code_names::notebook_cell_directory) != std::string::npos) return false;
  // A project can itself be in such a directory.
  return std::ranges::any_of(code_names::temporary_directories, [&](std::string_view directory) {
    return frame.file.find(directory) != std::string::npos && entry->file.find(directory) == std::string::npos;
  });
}

}  // namespace

void mark_library_frames(std::vector<Frame>& frames) {
  const Frame* entry = nullptr;
  for (std::size_t i = frames.size(); i-- > 0;) {
    Frame& frame = frames[i];
    const bool is_called_by_library = i + 1 < frames.size() && frames[i + 1].is_library;
    frame.is_library = frame.is_library || contains_any(frame.file, code_names::framework_source_paths) ||
                       is_inductor_module(base_name(frame.file)) ||
                       (is_called_by_library && is_generated_for(frame, frames[i + 1], entry));
    if (entry == nullptr && !frame.is_library) entry = &frame;
  }

  // torch.compile rewrites the functions that it compiles, and their call of the compiled graph has no true line.
  bool is_under_compile = false;
  for (std::size_t i = frames.size(); i-- > 1;) {
    if (is_under_compile && is_in_dynamo(frames[i - 1])) frames[i].is_library = true;
    is_under_compile = is_under_compile || is_in_dynamo(frames[i]);
  }
}

}  // namespace gpucore::trace
