#include "recorder/stacks/native_stacks.hpp"

#include <pthread.h>

#include <algorithm>

#include "recorder/thread_state.hpp"

namespace gpucore::recorder {
namespace {

constexpr std::uint32_t max_native_frame_count = 128;
static_assert(max_native_frame_count % StackShapeCache::slot_group_size == 0);

[[gnu::noinline, gnu::cold]] void load_stack_bounds() {
  this_thread.stack_bounds = {1, 1};
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* address = nullptr;
  std::size_t size = 0;
  if (pthread_attr_getstack(&attributes, &address, &size) == 0) {
    this_thread.stack_bounds = {reinterpret_cast<std::uintptr_t>(address),
                                reinterpret_cast<std::uintptr_t>(address) + size};
  }
  pthread_attr_destroy(&attributes);
}

[[gnu::always_inline]] inline FrameRegisters read_frame_registers() {
  FrameRegisters registers;
#if defined(__x86_64__)
  asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
               : "=r"(registers.pc), "=r"(registers.sp), "=r"(registers.fp));
#else
  asm volatile("mov %2, x29; mov %1, sp; adr %0, ." : "=r"(registers.pc), "=r"(registers.sp), "=r"(registers.fp));
#endif
  return registers;
}

/// Steps from frame to frame, and notes the stack slots that the result depends on.
class Unwinder {
 public:
  Unwinder(FrameRegisters registers, std::uintptr_t stack_end)
      : registers_(registers), stack_{registers.sp, stack_end} {}

  std::uintptr_t get_pc() const { return registers_.pc; }

  /// Returns the offsets of the slots, with the last one repeated to complete its group. They are empty if the result
  /// also depends on a register, or on a slot whose offset does not fit.
  std::span<const std::uint16_t> pad_slot_offsets() {
    for (; slot_count_ % StackShapeCache::slot_group_size != 0; ++slot_count_)
      slot_offsets_[slot_count_] = slot_offsets_[slot_count_ - 1];
    return {slot_offsets_.data(), is_cacheable_ ? slot_count_ : 0};
  }

  /// Returns false at the outermost frame.
  bool step_to_caller(UnwindRule rule) {
    if (rule.base == FrameBase::none) return false;
    const bool uses_frame_pointer = rule.base != FrameBase::stack_pointer;
    if (uses_frame_pointer && frame_pointer_slot_ != 0 && !read_slot(frame_pointer_slot_, registers_.fp)) return false;
    // The innermost frame is the recorder's, in which the frame pointer follows from the stack pointer.
    if (uses_frame_pointer && frame_pointer_slot_ == 0 && registers_.sp != stack_.begin) is_cacheable_ = false;
    std::uintptr_t cfa = (uses_frame_pointer ? registers_.fp : registers_.sp) + rule.cfa_offset;
    if (rule.base == FrameBase::indirect_frame_pointer) {
      if (!read_slot(cfa, cfa)) return false;
      frame_pointer_slot_ = registers_.fp;
    }
    if (cfa <= registers_.sp || !read_slot(cfa + rule.return_address_offset, registers_.pc)) return false;
    if (rule.frame_pointer_offset != 0) frame_pointer_slot_ = cfa + rule.frame_pointer_offset;
#if defined(__aarch64__)
    registers_.pc &= (std::uintptr_t{1} << 48) - 1;  // Removes the pointer authentication code.
#endif
    registers_.sp = cfa;
    return registers_.pc != 0;
  }

 private:
  bool read_slot(std::uintptr_t address, std::uintptr_t& value) {
    if (!stack_.contains(address) || address % sizeof value != 0) return false;
    value = *to_pointer<const std::uintptr_t>(address);
    const std::uintptr_t offset = (address - stack_.begin) / sizeof value;
    is_cacheable_ &= offset <= UINT16_MAX && slot_count_ < slot_offsets_.size();
    if (is_cacheable_) slot_offsets_[slot_count_++] = offset;
    return true;
  }

  FrameRegisters registers_;
  AddressRange stack_;
  /// Where the current frame's FP is saved, or 0 if it is in `registers_`. It is read only when a rule needs it, since
  /// most functions keep other values in that register.
  std::uintptr_t frame_pointer_slot_ = 0;
  std::array<std::uint16_t, 3 * max_native_frame_count> slot_offsets_;
  std::size_t slot_count_ = 0;
  bool is_cacheable_ = true;
};

void read_build_id(const dl_phdr_info& module, const Segment& segment, format::ModuleDefinition& definition) {
  const std::size_t mask = std::max<std::size_t>(segment.p_align, 4) - 1;
  const std::byte* const notes = to_pointer(get_segment_range(module, segment).begin);
  for (std::size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
    const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + offset);
    const std::size_t value_offset = (offset + sizeof note + note.n_namesz + mask) & ~mask;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
        note.n_descsz <= definition.build_id.size() && value_offset + note.n_descsz <= segment.p_memsz &&
        std::memcmp(&note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
      definition.build_id_size = note.n_descsz;
      std::memcpy(definition.build_id.data(), notes + value_offset, note.n_descsz);
    }
    offset = (value_offset + note.n_descsz + mask) & ~mask;
  }
}

}  // namespace

NativeStacks::NativeStacks(DefinitionTable& definitions)
    : definitions_(definitions), own_code_(find_segment_range(to_pointer(read_frame_registers().pc))) {}

/// `shapes_` requires that every stack is captured at the same instruction, so this function has one copy.
[[gnu::noinline, gnu::hot]] CapturedStack& NativeStacks::capture_stack() {
  if (this_thread.stack_bounds.end == 0) [[unlikely]] {
    load_stack_bounds();
  }
  const AddressRange bounds = this_thread.stack_bounds;
  const FrameRegisters registers = read_frame_registers();
  // The extent of a fiber's stack is unknown, so no read from it is known to be safe.
  if (!bounds.contains(registers.sp)) [[unlikely]] {
    return uncached_stack_ = {};
  }
  const auto* const stack_pointer = to_pointer<const std::uintptr_t>(registers.sp);
  CapturedStack* const known_stack =
      shapes_.find_stack(stack_pointer, (bounds.end - registers.sp) / sizeof registers.sp);
  if (known_stack != nullptr) [[likely]] {
    return *known_stack;
  }
  return uncached_stack_ = unwind_stack(registers, bounds.end);
}

[[gnu::noinline, gnu::cold]] CapturedStack NativeStacks::unwind_stack(FrameRegisters registers,
                                                                      std::uintptr_t stack_end) {
  Unwinder unwinder(registers, stack_end);
  std::array<std::uint64_t, max_native_frame_count> frames;
  std::uint32_t count = 0;
  do {
    if (!own_code_.contains(unwinder.get_pc())) frames[count++] = unwinder.get_pc();
  } while (unwinder.step_to_caller(get_unwind_rule(unwinder.get_pc())) && count < frames.size());
  if (count == 0) return {};

  // A stack is defined again after a module is unloaded, so that it follows the modules that it refers to.
  const auto bytes = std::as_bytes(std::span(frames.data(), count));
  const std::uint64_t hash = hash_bytes(0, bytes.data(), bytes.size());
  const DefinitionId* const known_id = stacks_by_hash_.find(hash);
  const CapturedStack stack{
      known_id != nullptr
          ? *known_id
          : definitions_.append(format::RecordKind::native_stack, format::StackDefinition{.frame_count = count}, bytes),
      count == frames.size()};
  if (stack.id != 0) stacks_by_hash_.insert(hash, stack.id);
  if (const auto offsets = unwinder.pad_slot_offsets(); !offsets.empty()) {
    shapes_.add_stack(to_pointer<const std::uintptr_t>(registers.sp), offsets, stack);
  }
  return stack;
}

void NativeStacks::invalidate_unloaded_modules() {
  const std::uint64_t previous_count = unload_count_;
  visit_module_at(own_code_.begin,
                  [this](const dl_phdr_info& module, const auto&) { unload_count_ = module.dlpi_subs; });
  if (unload_count_ == previous_count) return;
  rules_by_return_address_.clear();
  stacks_by_hash_.clear();
  modules_by_address_.clear();
  shapes_.clear();
}

UnwindRule NativeStacks::get_unwind_rule(std::uintptr_t return_address) {
  if (const UnwindRule* known_rule = rules_by_return_address_.find(return_address)) return *known_rule;
  UnwindRule rule{};
  visit_module_at(return_address - 1, [&](const dl_phdr_info& module, const auto&) {
    define_module(module);
    for (const auto& segment : get_segments(module)) {
      if (segment.p_type == PT_GNU_EH_FRAME)
        rule = find_unwind_rule(to_pointer(get_segment_range(module, segment).begin), return_address - 1);
    }
  });
  rules_by_return_address_.insert(return_address, rule);
  return rule;
}

void NativeStacks::define_module(const dl_phdr_info& module) {
  const auto key = reinterpret_cast<std::uintptr_t>(module.dlpi_phdr);
  if (modules_by_address_.find(key) != nullptr) return;
  format::ModuleDefinition definition{.begin_address = UINT64_MAX, .load_bias = module.dlpi_addr};
  for (const auto& segment : get_segments(module)) {
    if (segment.p_type == PT_NOTE) read_build_id(module, segment, definition);
    if (segment.p_type != PT_LOAD) continue;
    definition.begin_address = std::min(definition.begin_address, module.dlpi_addr + segment.p_vaddr);
    definition.end_address = std::max(definition.end_address, module.dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  const char* const name = *module.dlpi_name != '\0' ? module.dlpi_name : "/proc/self/exe";
  char* const absolute_path = realpath(name, nullptr);
  definition.path = definitions_.intern_string(absolute_path != nullptr ? absolute_path : module.dlpi_name);
  std::free(absolute_path);
  modules_by_address_.insert(key, definitions_.append(format::RecordKind::module, definition));
}

}  // namespace gpucore::recorder
