#pragma once

#include <stdexcept>
#include <string>

namespace gpucore {

enum class ErrorKind {
  unreadable,  ///< The file cannot be opened, read or written.
  foreign,     ///< The file is not of the kind asked for.
  truncated,   ///< The data ends early.
  corrupt,     ///< The data contradicts its format.
  too_large,   ///< The data is past a stated limit.
  usage,       ///< The request is at fault, not the data.
};

/// What the caller can do about an Error. The caller formats it in terms of its own interface.
enum class Remedy {
  none,
  triage_inputs,      ///< The input holds several dumps, and the operation takes one.
  analyze_dump,       ///< The dump has no thread, but its report may have a fault.
  list_frames,        ///< The frame index is out of range.
  set_element_type,   ///< The array's element type is unknown or not numeric.
  set_element_count,  ///< The array's length is unknown, or exceeds the dumped memory.
  set_source_root,    ///< A source file is not found, or is outside the directories that may be read.
};

/// What the library throws. The message is one line for the user, and names no command or option.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, Remedy remedy = Remedy::none)
      : std::runtime_error(message), kind_(kind), remedy_(remedy) {}

  ErrorKind kind() const { return kind_; }
  Remedy get_remedy() const { return remedy_; }

  /// The same error, with the message prefixed by `path`.
  Error prefix_path(const std::string& path) const { return {kind_, path + ": " + what(), remedy_}; }

 private:
  ErrorKind kind_;
  Remedy remedy_;
};

}  // namespace gpucore
