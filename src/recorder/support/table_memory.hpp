// Where a HashMap keeps its slots. `allocate` returns zeroed memory, or null.
#pragma once

#include <cstdlib>

namespace gpucore::recorder {

struct HeapMemory {
  static void* allocate(std::size_t size) { return std::calloc(1, size); }
  static void release(void* memory) { std::free(memory); }
};

/// For the tables that frequent events read. Those share one huge page, in which a lookup has no TLB miss, and their
/// slots are aligned to cache lines. The heap takes over when the page is full. The recorder's lock must be held.
struct HugePageMemory {
  /// Maps a new page. The child of a fork does not inherit it, since copy-on-write would split it.
  static void initialize();

  static void* allocate(std::size_t size);
  static void release(void* memory);
};

}  // namespace gpucore::recorder
