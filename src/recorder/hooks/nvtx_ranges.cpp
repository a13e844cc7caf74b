// NVTX is compiled into each of its users, and calls the tool that NVTX_INJECTION64_PATH names. The recorder implements
// only the push and pop functions. It creates no domains: some libraries take a domain as the sign of a profiler, and
// then spend time on annotations.
#include "recorder/hooks/nvtx_ranges.hpp"

#include <algorithm>

#include "formats/nvtx_abi.hpp"
#include "recorder/storage/retained_store.hpp"
#include "recorder/support/dynamic_linker.hpp"

namespace gpucore::recorder {
namespace {

struct RangeStack {
  std::array<char, max_range_length> text;
  std::array<std::uint16_t, 32> lengths_before_push;
  std::uint16_t length;
  unsigned depth;
};

constinit thread_local RangeStack range_stack{};

int push_range(const char* name) {
  RangeStack& stack = range_stack;
  if (stack.depth < stack.lengths_before_push.size()) {
    stack.lengths_before_push[stack.depth] = stack.length;
    const std::size_t separator_size = stack.length != 0 ? 1 : 0;
    if (name != nullptr && *name != '\0' && stack.length + separator_size < stack.text.size()) {
      if (separator_size != 0) stack.text[stack.length++] = '\n';
      const std::size_t size = strnlen(name, stack.text.size() - stack.length);
      std::replace_copy(name, name + size, &stack.text[stack.length], '\n', ' ');
      stack.length += size;
    }
  }
  return static_cast<int>(stack.depth++);
}

int pop_range() {
  RangeStack& stack = range_stack;
  if (stack.depth == 0) return -1;
  if (--stack.depth < stack.lengths_before_push.size()) stack.length = stack.lengths_before_push[stack.depth];
  return static_cast<int>(stack.depth);
}

int push_wide_range(const wchar_t* /*name*/) { return push_range(nullptr); }

int push_described_range(const nvtx_abi::EventAttributes* attributes) {
  const bool has_text =
      attributes != nullptr && attributes->size >= sizeof *attributes &&
      (attributes->message_type == nvtx_abi::ascii_message || attributes->message_type == nvtx_abi::registered_message);
  return push_range(has_text ? attributes->message : nullptr);
}

int push_domain_range(void* /*domain*/, const nvtx_abi::EventAttributes* attributes) {
  return push_described_range(attributes);
}

int pop_domain_range(void* /*domain*/) { return pop_range(); }

/// The handle of a registered string is a copy of it. Returns null once the copies exceed their budget.
const char* register_string(void* /*domain*/, const char* text) {
  constexpr std::size_t max_total_size = 1 << 20;
  static constinit std::atomic<std::size_t> total_size = 0;
  if (text == nullptr || total_size.fetch_add(strnlen(text, max_range_length) + 1) > max_total_size) return nullptr;
  return strndup(text, max_range_length);
}

template <class Function>
void install_callback(const nvtx_abi::CallbackTables& tables, nvtx_abi::CallbackId id, Function* function) {
  nvtx_abi::Callback** slots = nullptr;
  unsigned slot_count = 0;
  if (tables.get_module_table(id.module, &slots, &slot_count) != 0 && id.index < slot_count &&
      slots[id.index] != nullptr) {
    *slots[id.index] = reinterpret_cast<nvtx_abi::Callback>(function);
  }
}

}  // namespace

std::string_view get_nvtx_ranges() { return {range_stack.text.data(), range_stack.length}; }

// NOLINTNEXTLINE(readability-identifier-naming)
GPUCORE_EXPORT int InitializeInjectionNvtx2(const void* (*get_export_table)(std::uint32_t id)) {
  const auto* tables = static_cast<const nvtx_abi::CallbackTables*>(get_export_table(nvtx_abi::callback_tables_id));
  if (tables == nullptr) return 0;
  install_callback(*tables, nvtx_abi::range_push_ex, push_described_range);
  install_callback(*tables, nvtx_abi::range_push_ascii, push_range);
  install_callback(*tables, nvtx_abi::range_push_wide, push_wide_range);
  install_callback(*tables, nvtx_abi::range_pop, pop_range);
  install_callback(*tables, nvtx_abi::domain_range_push_ex, push_domain_range);
  install_callback(*tables, nvtx_abi::domain_range_pop, pop_domain_range);
  install_callback(*tables, nvtx_abi::domain_register_string_ascii, register_string);
  return 1;
}

}  // namespace gpucore::recorder
