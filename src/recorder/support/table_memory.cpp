#include "recorder/support/table_memory.hpp"

#include <sys/mman.h>

#include "recorder/support/loaded_modules.hpp"

namespace gpucore::recorder {
namespace {

constexpr std::size_t huge_page_size = 2 << 20, table_alignment = 64;

constinit AddressRange table_page{};
constinit std::uintptr_t next_table_address = 0;

}  // namespace

void HugePageMemory::initialize() {
  table_page = {};
  next_table_address = 0;
  // Twice the size holds an aligned page. The rest is never touched.
  void* const mapping = mmap(nullptr, 2 * huge_page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return;
  madvise(mapping, 2 * huge_page_size, MADV_HUGEPAGE);
  madvise(mapping, 2 * huge_page_size, MADV_DONTFORK);
  next_table_address = (reinterpret_cast<std::uintptr_t>(mapping) + huge_page_size - 1) & ~(huge_page_size - 1);
  table_page = {next_table_address, next_table_address + huge_page_size};
}

void* HugePageMemory::allocate(std::size_t size) {
  if (size > table_page.end - next_table_address) return HeapMemory::allocate(size);
  void* const memory = to_pointer<std::byte>(next_table_address);
  next_table_address += (size + table_alignment - 1) & ~(table_alignment - 1);
  return memory;
}

/// A table is released only when it doubles, so at most half of the page is lost.
void HugePageMemory::release(void* memory) {
  if (!table_page.contains(reinterpret_cast<std::uintptr_t>(memory))) HeapMemory::release(memory);
}

}  // namespace gpucore::recorder
