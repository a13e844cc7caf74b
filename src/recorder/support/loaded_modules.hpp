// The program headers of the modules that are loaded in the process.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace gpucore::recorder {

using Segment = ElfW(Phdr);

struct AddressRange {
  std::uintptr_t begin = 0, end = 0;

  bool contains(std::uintptr_t address) const { return address - begin < end - begin; }
};

inline std::span<const Segment> get_segments(const dl_phdr_info& module) {
  return {module.dlpi_phdr, module.dlpi_phnum};
}

inline AddressRange get_segment_range(const dl_phdr_info& module, const Segment& segment) {
  return {module.dlpi_addr + segment.p_vaddr, module.dlpi_addr + segment.p_vaddr + segment.p_memsz};
}

template <class Value = const std::byte>
Value* to_pointer(std::uintptr_t address) {
  return reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Calls `visitor(module, segment)` for the loadable segment that contains `address`, if there is one. The module
/// cannot be unloaded meanwhile.
template <class Visitor>
void visit_module_at(std::uintptr_t address, Visitor visitor) {
  auto visit_if_found = [&](const dl_phdr_info& module) {
    for (const Segment& segment : get_segments(module)) {
      if (segment.p_type != PT_LOAD || !get_segment_range(module, segment).contains(address)) continue;
      visitor(module, segment);
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr([](dl_phdr_info* module, std::size_t,
                     void* closure) { return (*static_cast<decltype(visit_if_found)*>(closure))(*module); },
                  &visit_if_found);
}

/// Returns the range of the loadable segment that contains `address`, or an empty one.
AddressRange find_segment_range(const void* address);

/// Stores `function` in a module's virtual table or global offset table, which may be read-only after relocation.
void replace_function_pointer(void** slot, void* function);

/// Redirects the calls that the module containing `address` makes to the imported function `name`.
void replace_import(const void* address, const char* name, void* function);

}  // namespace gpucore::recorder
