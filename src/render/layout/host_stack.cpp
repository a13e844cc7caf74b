#include <algorithm>
#include <utility>

#include "io/format.hpp"
#include "render/layout/report_parts.hpp"
#include "render/layout/stack.hpp"

namespace gpucore {
namespace {

/// The distinct unwinding methods that recovered `frames`.
std::string format_frame_origins(std::span<const Frame> frames) {
  std::vector<std::string> origins;
  for (const Frame& frame : frames) {
    std::string origin(frame.origin == FrameOrigin::program_counter ? "registers" : name_of(frame.origin));
    std::ranges::replace(origin, '_', ' ');
    if (std::ranges::find(origins, origin) == origins.end()) origins.push_back(origin);
  }
  return join_strings(origins, ", ");
}

/// Interleaves native and Python frames. Consecutive native frames of one module become one line if they have no name,
/// or if they are the interpreter's.
class StackMerger {
 public:
  StackMerger(StackListing& stack, const HostThread& thread, const HostReport& host, bool full_names)
      : stack_(stack),
        thread_(thread),
        user_frame_(own_frame(thread)),
        python_lines_(fold_recursion(thread.python_frames)),
        interpreter_module_(host.python && !thread.python_frames.empty() ? host.python->module : ""),
        full_names_(full_names) {}

  void append_lines() {
    for (const BacktraceLine& line : fold_recursion(thread_.frames)) {
      if (!line.fold_note.empty()) {
        flush_run();
        append_line(line.fold_note, "", nullptr);
        continue;
      }
      append_python_frames(line.index);
      append_native_frame(line.index);
    }
    append_python_frames(thread_.frames.size());
    flush_run();
    if (!thread_.incomplete.empty()) append_line(thread_.incomplete, "", nullptr);
  }

 private:
  /// `frame` is null for a line that stands for several frames.
  void append_line(std::string text, const std::string& origins, const Frame* frame) {
    const bool is_application = frame != nullptr && !frame->is_library;
    const bool is_user_frame = is_application && frame == user_frame_;
    const TextStyle style = is_user_frame ? TextStyle::strong : is_application ? TextStyle::plain : TextStyle::faint;
    StackLine& line = stack_.items.emplace_back(StackLine{{std::move(text), style}});
    if (!origins.empty()) line.text.append("  (" + origins + ")", TextStyle::faint);
    if (is_user_frame) line.text.append(std::string(user_frame_marker), TextStyle::location);
    if (frame != nullptr) line.variables = layout_variables(frame->variables);
  }

  /// Appends the Python frames that enclose at most `depth` native frames.
  void append_python_frames(std::size_t depth) {
    for (; next_python_line_ < python_lines_.size(); ++next_python_line_) {
      const BacktraceLine& line = python_lines_[next_python_line_];
      if (line.fold_note.empty() && thread_.python_depths.at(line.index) > depth) return;
      flush_run();
      const Frame* frame = line.fold_note.empty() ? &thread_.python_frames[line.index] : nullptr;
      append_line("py " + (frame != nullptr ? format_frame(*frame, full_names_) : line.fold_note), "", frame);
    }
  }

  void append_native_frame(std::size_t index) {
    const Frame& frame = thread_.frames[index];
    const bool is_interpreter = frame.module == interpreter_module_ && frame.is_library;
    const bool is_foldable = !frame.module.empty() && (is_interpreter || (frame.function.empty() && !frame.line));
    if (!is_foldable || (run_size_ > 0 && thread_.frames[run_start_].module != frame.module)) flush_run();
    if (run_size_++ == 0) run_start_ = index;
    if (!is_foldable) flush_run();
  }

  void flush_run() {
    if (run_size_ == 0) return;
    const std::span<const Frame> run = std::span(thread_.frames).subspan(run_start_, std::exchange(run_size_, 0));
    const Frame& first = run.front();
    if (run.size() > 1) {
      append_line(
          format_text("#{}-{} {} frames in {}", run_start_, run_start_ + run.size() - 1, run.size(), first.module),
          format_frame_origins(run), nullptr);
    } else {
      const std::string module = first.line || first.module.empty() ? "" : " in " + first.module;
      append_line(format_text("#{} {}{}", run_start_, format_frame(first, full_names_), module),
                  format_frame_origins(run), &first);
    }
  }

  StackListing& stack_;
  const HostThread& thread_;
  const Frame* user_frame_;
  std::vector<BacktraceLine> python_lines_;
  std::string interpreter_module_;
  bool full_names_;
  std::size_t next_python_line_ = 0;
  std::size_t run_start_ = 0;
  std::size_t run_size_ = 0;
};

}  // namespace

void append_host_frames(StackListing& stack, const HostThread& thread, const HostReport& host, bool full_names) {
  StackMerger(stack, thread, host, full_names).append_lines();
}

}  // namespace gpucore
