#include "trace/stacks.hpp"

#include <algorithm>

#include "formats/code_names.hpp"
#include "io/format.hpp"
#include "io/text.hpp"
#include "symbols/names/name_syntax.hpp"
#include "symbols/names/names.hpp"

namespace gpucore::trace {
namespace {

/// nvcc gives a kernel's host-side stub the kernel's own name and line. It is the caller of a __device_stub_ function.
void mark_launch_stubs(std::vector<Frame>& frames) {
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const std::string& callee = frames[i - 1].function;
    if (callee.find("__device_stub_") == std::string::npos || frames[i].function.empty()) continue;
    const std::string_view name = name_components(frames[i].function).back().name;
    if (callee.find(format_text("{}{}", name.size(), name)) != std::string::npos ||
        callee.find(format_text("__device_stub_{}", name)) != std::string::npos ||
        callee.find(format_text("__device_stub__{}", name)) != std::string::npos) {
      frames[i].is_library = true;
    }
  }
}

std::optional<Frame> find_user_frame(const RecordedStack& stack) {
  const auto is_user_code = [](const Frame& frame) {
    return !frame.is_library && !frame.function.empty() && frame.function != "_start";
  };
  for (const std::vector<Frame>* frames : {&stack.python_frames, &stack.frames}) {
    const auto frame = std::ranges::find_if(*frames, is_user_code);
    if (frame != frames->end()) return *frame;
  }
  // The application is itself an installed package, such as an inference server.
  const auto frame = std::ranges::find_if(stack.python_frames, [](const Frame& candidate) {
    return candidate.file.find("-packages/") != std::string::npos &&
           !contains_any(candidate.file, code_names::framework_packages);
  });
  return frame != stack.python_frames.end() ? std::optional(*frame) : std::nullopt;
}

bool is_same_frame(const Frame& first, const Frame& second) {
  return first.function == second.function && first.file == second.file && first.line == second.line &&
         (first.line || first.pc == second.pc);
}

bool is_in_autograd_engine(const RecordedStack& stack) {
  return std::ranges::any_of(
      stack.frames, [](const Frame& frame) { return frame.function.starts_with("torch::autograd::Engine::thread_"); });
}

}  // namespace

RecordedStack read_stack(const Definitions& definitions, const Annotations& annotations, DefinitionId python_stack,
                         DefinitionId native_stack) {
  RecordedStack stack{.python_frames = definitions.read_python_stack(python_stack)};
  for (const CodeAddress& code : definitions.read_native_stack(native_stack)) {
    const auto frames = annotations.native_frames.find(code);
    if (frames != annotations.native_frames.end()) {
      stack.frames.insert(stack.frames.end(), frames->second.begin(), frames->second.end());
    } else {
      stack.frames.push_back({.pc = code.address, .origin = FrameOrigin::unwind_table, .is_library = true});
    }
  }
  mark_launch_stubs(stack.frames);
  stack.user_frame = find_user_frame(stack);
  return stack;
}

// backward() allocates the initial gradient in _make_grads and holds it until it returns. So that call is in progress
// if the gradient is live, and nothing has been allocated since by the same thread.
const Lifetime* find_backward_call(const Recording& recording, const EventHeader& event) {
  const std::vector<Lifetime>& lifetimes = recording.get_lifetimes();
  auto lifetime = std::ranges::lower_bound(lifetimes, event.sequence, {},
                                           [](const Lifetime& candidate) { return candidate.allocated.sequence; });
  while (lifetime != lifetimes.begin()) {
    --lifetime;
    if (lifetime->kind != format::AllocationKind::tensor || lifetime->allocated.thread_id == event.thread_id ||
        lifetime->allocated.python_stack == 0 || lifetime->allocated.device != event.device) {
      continue;
    }
    const std::vector<Frame> frames = recording.get_definitions().read_python_stack(lifetime->allocated.python_stack);
    const bool is_initial_gradient = !frames.empty() && frames.front().function == "_make_grads" &&
                                     frames.front().file.ends_with("torch/autograd/__init__.py");
    return is_initial_gradient && lifetime->is_live_at(event.sequence) ? &*lifetime : nullptr;
  }
  return nullptr;
}

RecordedStack resolve_stack(const Recording& recording, const EventHeader& event) {
  recording.mark_used(event);
  const Annotations& annotations = recording.get_annotations();
  RecordedStack stack = read_stack(recording.get_definitions(), annotations, event.python_stack, event.native_stack);
  if (!stack.user_frame && is_in_autograd_engine(stack)) {
    if (const Lifetime* gradient = find_backward_call(recording, event)) {
      recording.mark_used(gradient->allocated);
      const std::vector<Frame> caller = recording.get_definitions().read_python_stack(gradient->allocated.python_stack);
      stack.python_frames.insert(stack.python_frames.end(), caller.begin() + 1, caller.end());
      stack.user_frame = find_user_frame(stack);
    }
  }
  for (Frame& frame : stack.frames) frame.short_function = short_name(frame.function);
  if (!stack.user_frame) return stack;
  Frame& user_frame = *stack.user_frame;
  if (user_frame.short_function.empty()) user_frame.short_function = short_name(user_frame.function);
  const auto text = annotations.source_lines.find({user_frame.file, user_frame.line.value_or(0)});
  if (text != annotations.source_lines.end()) stack.source_text = text->second;
  return stack;
}

std::string find_autograd_node(const RecordedStack& stack) {
  constexpr std::string_view prefix = "torch::autograd::generated::";
  for (const Frame& frame : stack.frames) {
    if (!frame.function.starts_with(prefix)) continue;
    const std::string_view name = std::string_view(frame.function).substr(prefix.size());
    const std::size_t end = std::min(name.find("::apply"), name.find("_apply_functional"));
    if (end != std::string_view::npos && std::ranges::all_of(name.substr(0, end), is_word_character))
      return std::string(name.substr(0, end));
  }
  return {};
}

bool is_same_call_site(const RecordedStack& first, const RecordedStack& second) {
  if (first.user_frame && second.user_frame) return is_same_frame(*first.user_frame, *second.user_frame);
  return std::ranges::equal(first.frames, second.frames, is_same_frame) &&
         std::ranges::equal(first.python_frames, second.python_frames, is_same_frame);
}

void keep_common_frames(RecordedStack& stack, const RecordedStack& other) {
  // The frames up to the user's can differ between equal launches, as a cached and an uncached call do.
  const auto truncate = [&](std::vector<Frame>& frames, const std::vector<Frame>& other_frames) {
    const auto is_user_frame = [&](const Frame& frame) {
      return stack.user_frame && is_same_frame(frame, *stack.user_frame);
    };
    const auto own = std::ranges::find_if(frames, is_user_frame);
    const auto others = std::ranges::find_if(other_frames, is_user_frame);
    frames.erase(std::mismatch(own, frames.end(), others, other_frames.end(), is_same_frame).first, frames.end());
  };
  truncate(stack.frames, other.frames);
  truncate(stack.python_frames, other.python_frames);
}

}  // namespace gpucore::trace
