#include "recorder/stacks/python_stacks.hpp"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "recorder/support/dynamic_linker.hpp"
#include "recorder/thread_state.hpp"

namespace gpucore::recorder {
namespace {

constexpr std::uint32_t max_python_frame_count = 256;
/// Each frame can follow a shim frame. The rest shows whether the stack is truncated.
constexpr std::size_t max_walk_depth = 2 * max_python_frame_count + 4;
constexpr std::size_t max_python_string_size = 4096;

template <class Value = const std::byte*>
Value read_field(const std::byte* object, std::size_t offset) {
  Value value;
  std::memcpy(static_cast<void*>(&value), object + offset, sizeof value);
  return value;
}

/// Writes at most 4 bytes, and returns their end. An undecodable byte of a path, which Python stores as a lone
/// surrogate, is restored.
char* encode_utf8(std::uint32_t code_point, char* output) {
  if (code_point < 0x80 || (code_point >= 0xdc80 && code_point <= 0xdcff)) {
    *output = static_cast<char>(code_point);
    return output + 1;
  }
  const unsigned continuation_count = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  *output++ = static_cast<char>(0xff80 >> continuation_count | code_point >> 6 * continuation_count);
  for (unsigned index = continuation_count; index-- > 0;) {
    *output++ = static_cast<char>(0x80 | (code_point >> 6 * index & 0x3f));
  }
  return output;
}

/// Whether `frame` only marks a call of the evaluation loop, and runs no Python code.
[[gnu::always_inline]] inline bool is_shim_frame(const cpython::Layout& layout, PythonObject frame) {
  return layout.frame.entry_mark == cpython::EntryMark::shim &&
         read_field<std::uint8_t>(frame, layout.frame.entry_field) >= cpython::first_shim_owner;
}

[[gnu::always_inline]] inline PythonObject get_code(const cpython::Layout& layout, PythonObject frame) {
  const PythonObject reference = read_field(frame, layout.frame.code);
  return reference - (reinterpret_cast<std::uintptr_t>(reference) & cpython::reference_tags);
}

/// The address of a code object does not identify it, because a new one can be allocated where another was freed.
[[gnu::always_inline]] inline std::uint64_t hash_frame(const cpython::Layout& layout, PythonObject frame) {
  const PythonObject code = get_code(layout, frame);
  const std::uint64_t instruction = layout.code.instructions
                                        ? read_field<std::uint64_t>(frame, layout.frame.instruction)
                                        : read_field<std::uint32_t>(frame, layout.frame.instruction);
  if (layout.minor_version >= cpython::first_version_with_code_version) {
    return instruction + read_field<std::uint32_t>(code, layout.object.code_version) * hash_multiplier;
  }
  const PythonObject line_table = read_field(code, layout.code.line_table), file = read_field(code, layout.code.file);
  // The last word of the file name and the first of the line table stand for their contents.
  const auto table_size = read_field<std::uint64_t>(line_table, layout.object.length);
  const auto file_length = read_field<std::uint64_t>(file, layout.object.length);
  std::uint64_t hash = combine_hash(instruction * hash_multiplier, reinterpret_cast<std::uintptr_t>(code));
  hash = combine_hash(hash, read_field<std::uint64_t>(code, layout.code.name) ^ table_size << 48);
  hash = combine_hash(hash, read_field<std::uint32_t>(code, layout.code.first_line) ^ file_length << 32);
  hash = combine_hash(hash, reinterpret_cast<std::uintptr_t>(file));
  hash = combine_hash(hash, read_field<std::uint64_t>(file, layout.string.ascii_data + file_length - sizeof hash));
  return table_size == 0 ? hash : combine_hash(hash, read_field<std::uint64_t>(line_table, layout.object.bytes_data));
}

/// The copy at index 0 is the code object's own.
PythonObject find_instructions(const cpython::Layout& layout, PythonObject frame, PythonObject code) {
  const std::optional<cpython::BytecodeCopyLayout>& copies = layout.bytecode_copies;
  const std::size_t index = copies ? read_field<std::uint32_t>(frame, copies->frame_index) : 0;
  if (index == 0) return code + layout.code.instructions.value_or(0);
  return read_field(read_field(code, copies->code_array), copies->array_entries + index * sizeof(PythonObject));
}

}  // namespace

PythonStacks::PythonStacks(DefinitionTable& definitions) : definitions_(definitions) {
  const char* (*get_version)() = nullptr;
  if (!resolve_symbol(get_version, RTLD_DEFAULT, "Py_GetVersion")) return;
  const cpython::Layout* layout = cpython::find_layout(get_version());
  if (layout != nullptr && resolve_symbol(is_initialized_, RTLD_DEFAULT, "Py_IsInitialized") &&
      resolve_symbol(get_thread_state_, RTLD_DEFAULT, "PyGILState_GetThisThreadState") &&
      resolve_symbol(find_line_, RTLD_DEFAULT, "PyCode_Addr2Line") &&
      (!layout->is_free_threaded || resolve_symbol(find_location_, RTLD_DEFAULT, "PyCode_Addr2Location")) &&
      resolve_symbol(code_type_, RTLD_DEFAULT, "PyCode_Type")) {
    layout_ = *layout;
    if (const void* runtime = nullptr; resolve_symbol(runtime, RTLD_DEFAULT, "_PyRuntime"))
      static_data_ = find_segment_range(runtime);
    capture_function_ = [&]<std::size_t... indexes>(std::index_sequence<indexes...>) {
      return std::array{capture_with_layout<indexes>...}[layout - cpython::layouts.begin()];
    }(std::make_index_sequence<cpython::layouts.size()>());
  }
}

template <std::size_t layout_index>
CapturedStack PythonStacks::capture_with_layout(PythonStacks& stacks) {
  constexpr cpython::Layout layout = cpython::layouts[layout_index];  // GCC 12 does not fold a reference's members.
  PythonObject owner = this_thread.python_state;
  if (!this_thread.is_python_state_static ||
      read_field<pthread_t>(owner, layout.thread.thread_id) != this_thread.handle) [[unlikely]] {
    owner = stacks.get_thread_state_();
    // Finalization frees the states of daemon threads, after it has cleared the initialized flag.
    if (owner == nullptr || stacks.is_initialized_() == 0) return {};
    if (owner != this_thread.python_state && !stacks.cache_thread_state(owner)) return {};
  }
  stacks.prefetch_recent_frames();
  if (layout.thread.frame_is_in_c_frame) owner = read_field(owner, layout.thread.c_frame);
  const PythonObject innermost_frame = read_field(owner, layout.thread.frame);

  if (innermost_frame == nullptr) [[unlikely]] {
    return {};
  }

  std::uint64_t hash = 1;
  std::size_t depth = 0;
  PythonObject frame = innermost_frame;
  do {
    stacks.recent_frames_[depth % stacks.recent_frames_.size()] = frame;
    if (!is_shim_frame(layout, frame)) hash = combine_hash(hash, hash_frame(layout, frame));
    frame = read_field(frame, layout.frame.previous);
  } while (++depth < max_walk_depth && frame != nullptr);
  stacks.recent_frame_count_ = std::min(depth, stacks.recent_frames_.size());
  const CapturedStack* const stack = stacks.stacks_by_hash_.find(hash);
  return stack != nullptr ? *stack : stacks.define_stack(innermost_frame, hash);
}

[[gnu::noinline]] bool PythonStacks::cache_thread_state(PythonObject state) const {
  if (read_field<pthread_t>(state, layout_.thread.thread_id) != pthread_self()) return false;
  this_thread.python_state = state;
  this_thread.handle = pthread_self();
  this_thread.is_python_state_static = static_data_.contains(reinterpret_cast<std::uintptr_t>(state));
  return true;
}

[[gnu::noinline, gnu::cold]] CapturedStack PythonStacks::define_stack(PythonObject frame, std::uint64_t hash) {
  if (definitions_.is_full()) return {};
  std::array<DefinitionId, max_python_frame_count> frames;
  std::uint32_t count = 0;
  for (std::size_t depth = 0; frame != nullptr && depth < max_walk_depth;
       ++depth, frame = read_field(frame, layout_.frame.previous)) {
    if (is_shim_frame(layout_, frame)) continue;
    // From 3.13, a specialised call of a class adds a frame whose code has no source file.
    const PythonObject code = get_code(layout_, frame);
    if (read_field(code, layout_.code.file) == read_field(code, layout_.code.name) &&
        read_field<int>(code, layout_.code.first_line) == 0)
      continue;
    if (count == frames.size()) break;
    frames[count] = define_frame(frame);
    if (frames[count++] == 0) return {};
  }
  if (count == 0) return {};
  const CapturedStack stack{
      definitions_.intern(format::RecordKind::python_stack, format::StackDefinition{.frame_count = count},
                          std::as_bytes(std::span(frames.data(), count))),
      frame != nullptr};
  if (stack.id != 0) stacks_by_hash_.insert(hash, stack);
  return stack;
}

DefinitionId PythonStacks::define_frame(PythonObject frame) {
  const std::uint64_t hash = hash_frame(layout_, frame);
  if (const DefinitionId* id = frames_by_hash_.find(hash)) return *id;
  const PythonObject code = get_code(layout_, frame);
  if (read_field(code, layout_.object.type) != code_type_) return 0;
  const std::ptrdiff_t byte_offset =
      layout_.code.instructions
          ? read_field(frame, layout_.frame.instruction) - find_instructions(layout_, frame, code)
          : read_field<std::int32_t>(frame, layout_.frame.instruction) * std::ptrdiff_t{cpython::code_unit_size};
  int line = 0;
  if (int unused = 0; layout_.is_free_threaded) {
    find_location_(code, static_cast<int>(byte_offset), &line, &unused, &unused, &unused);
  } else {
    line = find_line_(code, static_cast<int>(byte_offset));
  }
  const format::PythonFrameDefinition definition{.file = define_string(read_field(code, layout_.code.file)),
                                                 .function = define_string(read_field(code, layout_.code.name)),
                                                 .line = static_cast<std::uint32_t>(std::max(line, 0))};
  const DefinitionId id = definitions_.intern(format::RecordKind::python_frame, definition);
  if (id != 0) frames_by_hash_.insert(hash, id);
  return id;
}

DefinitionId PythonStacks::define_string(PythonObject string) {
  const unsigned state = read_field<std::uint16_t>(string, layout_.string.state) >> layout_.string.kind_shift;
  const unsigned width = state & cpython::string_kind_mask;
  if ((state & cpython::string_is_compact) == 0 || width > sizeof(std::uint32_t)) return 0;
  const PythonObject data =
      string + ((state & cpython::string_is_ascii) != 0 ? layout_.string.ascii_data : layout_.string.other_data);
  const auto length = read_field<std::size_t>(string, layout_.object.length);
  std::array<char, max_python_string_size + 4> text;
  char* end = text.data();
  for (std::size_t index = 0; index < length && end < &text[max_python_string_size]; ++index) {
    std::uint32_t code_point = 0;
    std::memcpy(&code_point, data + index * width, width);
    end = encode_utf8(code_point, end);
  }
  return definitions_.intern_string({text.data(), end});
}

}  // namespace gpucore::recorder
