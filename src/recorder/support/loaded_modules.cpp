#include "recorder/support/loaded_modules.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace gpucore::recorder {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t jump_slot_relocation = R_X86_64_JUMP_SLOT, global_data_relocation = R_X86_64_GLOB_DAT;
#else
constexpr std::uint32_t jump_slot_relocation = R_AARCH64_JUMP_SLOT, global_data_relocation = R_AARCH64_GLOB_DAT;
#endif

/// The values of a module's dynamic section, by tag. glibc has relocated the addresses among them.
using DynamicValues = std::array<std::uintptr_t, DT_NUM>;

DynamicValues read_dynamic_section(const dl_phdr_info& module) {
  DynamicValues values{};
  for (const Segment& segment : get_segments(module)) {
    if (segment.p_type != PT_DYNAMIC || (segment.p_flags & PF_W) == 0) continue;
    for (auto* entry = to_pointer<const ElfW(Dyn)>(get_segment_range(module, segment).begin); entry->d_tag != DT_NULL;
         ++entry) {
      if (static_cast<std::size_t>(entry->d_tag) < values.size()) values[entry->d_tag] = entry->d_un.d_val;
    }
  }
  return values;
}

}  // namespace

AddressRange find_segment_range(const void* address) {
  AddressRange range;
  visit_module_at(reinterpret_cast<std::uintptr_t>(address), [&](const dl_phdr_info& module, const Segment& segment) {
    range = get_segment_range(module, segment);
  });
  return range;
}

void replace_function_pointer(void** slot, void* function) {
  const auto address = reinterpret_cast<std::uintptr_t>(slot);
  const std::uintptr_t page_size = getpagesize(), page = address - address % page_size;
  bool is_replaceable = false, is_protected = false;
  visit_module_at(address, [&](const dl_phdr_info& module, const Segment& containing_segment) {
    is_replaceable = (containing_segment.p_flags & PF_W) != 0;
    for (const Segment& segment : get_segments(module)) {
      // The dynamic linker rounds both ends of the range down to a page.
      const AddressRange range = get_segment_range(module, segment);
      is_protected |= segment.p_type == PT_GNU_RELRO && page + page_size > range.begin && page + page_size <= range.end;
    }
  });
  if (!is_replaceable) return;
  if (is_protected && mprotect(to_pointer<void>(page), page_size, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(slot, function, __ATOMIC_RELEASE);
  if (is_protected) mprotect(to_pointer<void>(page), page_size, PROT_READ);
}

void replace_import(const void* address, const char* name, void* function) {
  DynamicValues values{};
  std::uintptr_t load_bias = 0;
  visit_module_at(reinterpret_cast<std::uintptr_t>(address), [&](const dl_phdr_info& module, const Segment&) {
    values = read_dynamic_section(module);
    load_bias = module.dlpi_addr;
  });
  for (const auto& [table_tag, size_tag] : {std::array{DT_JMPREL, DT_PLTRELSZ}, std::array{DT_RELA, DT_RELASZ}}) {
    using Relocation = const ElfW(Rela);
    for (Relocation& relocation :
         std::span(to_pointer<Relocation>(values[table_tag]), values[size_tag] / sizeof(Relocation))) {
      const std::uint32_t type = ELF64_R_TYPE(relocation.r_info);
      if (type != jump_slot_relocation && type != global_data_relocation) continue;
      const auto& symbol = to_pointer<const ElfW(Sym)>(values[DT_SYMTAB])[ELF64_R_SYM(relocation.r_info)];
      if (std::strcmp(to_pointer<const char>(values[DT_STRTAB] + symbol.st_name), name) == 0) {
        replace_function_pointer(to_pointer<void*>(load_bias + relocation.r_offset), function);
      }
    }
  }
}

}  // namespace gpucore::recorder
