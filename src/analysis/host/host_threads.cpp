#include "analysis/host/host_threads.hpp"

#include "host/python/python_interpreter.hpp"
#include "host/python/python_stack.hpp"
#include "host/symbolizer.hpp"
#include "messages/catalog/host.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

using host::ModuleKind;

/// For each thread. An unbounded recursion has a thousand equal frames.
constexpr std::size_t max_frames_with_variables = 64;

ThreadRole classify_thread(const HostThread& thread, bool is_main_thread) {
  const std::vector<Frame>& frames = thread.frames;
  const auto is_driver = [](const Frame& frame) { return host::kind_of_module(frame.module) == ModuleKind::driver; };
  const auto is_system = [](const Frame& frame) { return host::kind_of_module(frame.module) == ModuleKind::system; };
  const auto is_cuda = [&](const Frame& frame) {
    return is_driver(frame) || host::kind_of_module(frame.module) == ModuleKind::cuda_runtime ||
           frame.function.starts_with("libcudart_static_");
  };
  const auto first_user_frame = std::find_if_not(frames.rbegin(), frames.rend(), is_system);
  const bool has_unknown_origin =
      !thread.diagnostics.empty() &&
      (first_user_frame == frames.rend() || frames.back().module.starts_with(host::driver_library));
  if (has_unknown_origin && !is_main_thread && thread.python_frames.empty()) return ThreadRole::unknown;
  if (!is_main_thread && first_user_frame != frames.rend() && is_driver(*first_user_frame)) {
    const bool runs_callback = std::any_of(first_user_frame, frames.rend(),
                                           [&](const Frame& frame) { return !is_system(frame) && !is_cuda(frame); });
    return runs_callback ? ThreadRole::application : ThreadRole::driver;
  }
  return std::ranges::any_of(frames, is_cuda) ? ThreadRole::cuda_caller : ThreadRole::application;
}

/// nvcc gives each kernel a host function of the same name, which only calls "__device_stub_" and the mangled name.
void mark_kernel_stubs(std::vector<Frame>& frames) {
  constexpr std::string_view prefix = "__device_stub_";
  std::string kernel;
  for (Frame& frame : frames) {
    if (frame.short_function.starts_with(prefix)) kernel = demangle(frame.short_function.substr(prefix.size()));
    if (!kernel.empty() && frame.function == kernel) frame.is_library = true;
  }
}

/// Appends the lowest stack address of each frame to `stack_floors`.
std::vector<Frame> symbolize_native_stack(host::Symbolizer& symbolizer, const host::NativeStack& stack,
                                          host::VariableDetail detail, std::vector<Address>& stack_floors) {
  std::vector<Frame> frames;
  std::size_t with_variables = 0;
  for (const host::NativeFrame& native : stack.frames) {
    if (with_variables >= max_frames_with_variables) detail = host::VariableDetail::none;
    for (Frame& frame : symbolizer.frames(native, detail)) {
      with_variables += frame.variables.empty() ? 0 : 1;
      frames.push_back(std::move(frame));
      stack_floors.push_back(native.stack_floor);
    }
  }
  mark_kernel_stubs(frames);
  return frames;
}

/// Orders each Python frame just inside the interpreter's native frame, or at its stack address if that was skipped.
void add_python_frames(HostThread& thread, host::PythonStack stack, const std::vector<Address>& stack_floors,
                       const std::string& interpreter_module) {
  for (host::PythonFrame& python : stack.frames) {
    const Address stack_address = python.stack_address.value_or(~Address{0});
    std::size_t depth =
        std::ranges::count_if(stack_floors, [stack_address](Address floor) { return floor <= stack_address; });
    if (python.stack_address && depth > 0 && thread.frames[depth - 1].module == interpreter_module) {
      const Address floor = stack_floors[depth - 1];
      while (depth > 0 && stack_floors[depth - 1] == floor) --depth;
    }
    thread.python_depths.push_back(std::max(depth, thread.python_depths.empty() ? 0 : thread.python_depths.back()));
    thread.python_frames.push_back(std::move(python.frame));
  }
  if (stack.truncation) thread.diagnostics.push_back(std::move(*stack.truncation));
}

}  // namespace

void read_host_threads(const host::ProcessImage& image, bool show_strings, HostReport& section) {
  const host::CoreNotes& notes = image.core().notes();
  std::vector<host::NativeStack> stacks;
  stacks.reserve(notes.threads.size());
  for (const host::CoreThread& thread : notes.threads) stacks.push_back(host::unwind(image, thread));
  host::Symbolizer symbolizer(image, stacks);
  const auto detail = show_strings ? host::VariableDetail::with_text : host::VariableDetail::without_text;
  const auto interpreter = host::find_interpreter(image);
  const cpython::Layout* layout = interpreter ? interpreter->layout : nullptr;

  for (std::size_t i = 0; i < stacks.size(); ++i) {
    std::vector<Address> stack_floors;
    HostThread thread{.id = notes.threads[i].id,
                      .took_signal = i == 0 && notes.signal != 0,
                      .frames = symbolize_native_stack(symbolizer, stacks[i], detail, stack_floors)};
    if (stacks[i].truncation) thread.diagnostics.push_back(*stacks[i].truncation);
    if (auto python = layout != nullptr ? host::python_stack(image.core(), *layout, notes.threads[i]) : std::nullopt) {
      add_python_frames(thread, std::move(*python), stack_floors, interpreter->summary.module);
    }
    thread.role = classify_thread(thread, thread.id == notes.process_id);
    section.threads.push_back(std::move(thread));
  }

  if (!interpreter) return;
  section.python = interpreter->summary;
  if (layout != nullptr &&
      std::ranges::all_of(section.threads, [](const HostThread& thread) { return thread.python_frames.empty(); })) {
    section.python->diagnostics = {messages::host_python_not_running()};
  }
}

}  // namespace gpucore
