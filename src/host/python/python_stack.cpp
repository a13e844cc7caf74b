#include "host/python/python_stack.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <iterator>
#include <set>

#include "formats/code_names.hpp"
#include "gpucore/error.hpp"
#include "host/python/python_lines.hpp"
#include "io/format.hpp"
#include "io/text.hpp"
#include "messages/catalog/host.hpp"

namespace gpucore::host {
namespace {

using core_format::word_size;
using cpython::EntryMark;

constexpr std::size_t max_python_frames = 4096;
constexpr std::size_t max_name_length = 4096;
constexpr std::size_t max_line_table_size = 4 << 20;

/// glibc's struct pthread lies above the thread pointer on x86-64 and below it on AArch64, and is smaller than this.
constexpr std::uint64_t thread_descriptor_reach = 2560;

/// The interpreter's variables follow those of the program, and of the libraries that were loaded before it.
constexpr std::uint64_t max_static_tls_size = 32 << 10;

/// CPython files each thread's state under a pthread key, and glibc keeps the first 32 keys in the thread's
/// descriptor. The state in turn has the descriptor's address as its thread id. So no heap needs to be searched.
std::optional<Address> find_keyed_thread_state(const Core& core, const cpython::Layout& layout,
                                               const CoreThread& thread) {
  const bool lies_below = core.machine().link_register.has_value();
  const Address start = thread.thread_pointer - (lies_below ? thread_descriptor_reach : 0);
  const auto is_in_descriptor = [start](Address address) { return address - start < thread_descriptor_reach; };
  // A key's value follows its sequence number, which is small, and odd while the key exists.
  constexpr std::uint64_t max_sequence = 1 << 16;
  for (Address slot = start; is_in_descriptor(slot); slot += word_size) {
    const std::uint64_t sequence = core.word(slot).value_or(0);
    if (sequence % 2 == 0 || sequence > max_sequence) continue;
    const Address state = core.word(slot + word_size).value_or(0);
    const auto id = core.word(state + layout.thread.thread_id);
    if (id && (lies_below ? is_in_descriptor(*id) : *id == thread.thread_pointer)) return state;
  }
  return std::nullopt;
}

/// The static thread-local storage lies on the other side of the thread pointer. The state has both ids of its thread.
std::optional<Address> find_thread_local_state(const Core& core, const cpython::Layout& layout,
                                               const CoreThread& thread) {
  const bool lies_above = core.machine().link_register.has_value();
  for (std::uint64_t distance = word_size; distance <= max_static_tls_size; distance += word_size) {
    const Address state = core.word(thread.thread_pointer + (lies_above ? distance : -distance)).value_or(0);
    const Address id_address = state + layout.thread.thread_id;
    if (state == 0 || core.word(id_address + cpython::native_thread_id_distance) != thread.id) continue;
    if (thread.thread_pointer - core.word(id_address).value_or(0) <= (lies_above ? thread_descriptor_reach : 0))
      return state;
  }
  return std::nullopt;
}

/// Every read throws a corrupt Error if the core lacks the object, or it is not what it should be.
class ObjectReader {
 public:
  ObjectReader(const Core& core, const cpython::Layout& layout) : core_(core), layout_(layout) {}

  template <class T = std::uint64_t>
  T field(Address object, cpython::Offset offset) const {
    return require(core_.read<T>(object + offset));
  }

  Frame frame(Address address) const {
    const Address code = field(address, layout_.frame.code) & ~cpython::reference_tags;
    return make_python_frame(string(field(code, layout_.code.name)), string(field(code, layout_.code.file)),
                             line(address, code));
  }

 private:
  template <class T>
  static T require(std::optional<T> value) {
    if (!value) throw Error(ErrorKind::corrupt, "a Python object is damaged, or not in the core");
    return std::move(*value);
  }

  std::uint64_t length(Address object, std::uint64_t limit) const {
    const std::uint64_t length = field(object, layout_.object.length);
    return require(length <= limit ? std::optional(length) : std::nullopt);
  }

  std::string string(Address object) const {
    const unsigned state = field<std::uint16_t>(object, layout_.string.state) >> layout_.string.kind_shift;
    const unsigned width = state & cpython::string_kind_mask;
    const bool is_sound = (state & cpython::string_is_compact) != 0 && std::has_single_bit(width);
    const Address data =
        object + ((state & cpython::string_is_ascii) != 0 ? layout_.string.ascii_data : layout_.string.other_data);
    const auto bytes = require(is_sound ? core_.copy(data, length(object, max_name_length) * width) : std::nullopt);
    std::string text;
    for (ByteReader reader(bytes, "a Python string"); !reader.at_end();) {
      const std::uint32_t code_point = width == 1 ? reader.u8() : width == 2 ? reader.u16() : reader.u32();
      boost::locale::utf::utf_traits<char>::encode(code_point, std::back_inserter(text));
    }
    return text;
  }

  Address find_instructions(Address frame, Address code) const {
    const std::optional<cpython::BytecodeCopyLayout>& copies = layout_.bytecode_copies;
    const std::uint32_t index = copies ? field<std::uint32_t>(frame, copies->frame_index) : 0;
    if (index == 0) return code + layout_.code.instructions.value_or(0);
    return field(field(code, copies->code_array) + std::uint64_t{index} * word_size, copies->array_entries);
  }

  std::optional<std::uint32_t> line(Address frame, Address code) const {
    const Address table_object = field(code, layout_.code.line_table);
    const auto table =
        require(core_.copy(table_object + layout_.object.bytes_data, length(table_object, max_line_table_size)));
    const auto instructions = layout_.code.instructions;
    const std::int64_t index =
        instructions
            ? static_cast<std::int64_t>(field(frame, layout_.frame.instruction) - find_instructions(frame, code)) /
                  static_cast<std::int64_t>(cpython::code_unit_size)
            : field<std::int32_t>(frame, layout_.frame.instruction);
    // Before its first instruction, a frame is on the line of its definition.
    const auto distance = index < 0      ? 0
                          : instructions ? line_from_location_table(table, index)
                                         : line_from_line_table(table, index);
    const std::int64_t line = distance ? field<std::int32_t>(code, layout_.code.first_line) + *distance : 0;
    return line > 0 ? std::optional(static_cast<std::uint32_t>(line)) : std::nullopt;
  }

  const Core& core_;
  const cpython::Layout& layout_;
};

void walk_frames(const ObjectReader& objects, const cpython::Layout& layout, Address state, PythonStack& stack) {
  const EntryMark mark = layout.frame.entry_mark;
  Address c_frame = layout.thread.c_frame != 0 ? objects.field(state, layout.thread.c_frame) : 0;
  Address address = objects.field(layout.thread.frame_is_in_c_frame ? c_frame : state, layout.thread.frame);
  std::size_t placed = 0;
  const auto place_frames_at = [&](Address stack_address) {
    for (; placed < stack.frames.size(); ++placed) stack.frames[placed].stack_address = stack_address;
  };
  for (std::set<Address> seen; address != 0; address = objects.field(address, layout.frame.previous)) {
    if (!seen.insert(address).second) throw Error(ErrorKind::corrupt, "the Python frames form a loop");
    if (seen.size() > max_python_frames)
      throw Error(ErrorKind::too_large, format_text("only {} frames are read", max_python_frames));
    const auto entry_field = objects.field<std::uint8_t>(address, layout.frame.entry_field);
    if (mark == EntryMark::shim && entry_field >= cpython::first_shim_owner) {
      place_frames_at(address);
      continue;
    }
    stack.frames.push_back({objects.frame(address)});
    if (c_frame != 0 && (mark == EntryMark::every_frame || (mark == EntryMark::flag && entry_field != 0))) {
      place_frames_at(c_frame);
      c_frame = objects.field(c_frame, layout.thread.previous_c_frame);
    }
  }
}

}  // namespace

Frame make_python_frame(const std::string& function, const std::string& file, std::optional<std::uint32_t> line) {
  return {.function = function,
          .short_function = function,
          .file = file,
          .line = line,
          .origin = FrameOrigin::interpreter,
          .is_library = contains_any(file, code_names::python_library_paths)};
}

std::optional<PythonStack> python_stack(const Core& core, const cpython::Layout& layout, const CoreThread& thread) {
  const auto state = layout.minor_version >= cpython::first_version_with_thread_local_state
                         ? find_thread_local_state(core, layout, thread)
                         : find_keyed_thread_state(core, layout, thread);
  if (!state) return std::nullopt;
  PythonStack stack;
  try {
    walk_frames(ObjectReader(core, layout), layout, *state, stack);
  } catch (const Error& error) {
    stack.truncation = messages::host_python_stack_corrupt({error.what()});
  }
  return stack;
}

}  // namespace gpucore::host
