#include "cli/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace gpucore::cli {

void reserve_huge_page_heap() {
  constexpr int populate_write_advice = 23;  // MADV_POPULATE_WRITE, which glibc defines only from 2.35
  constexpr std::size_t huge_page_size = std::size_t{2} << 20U;
  constexpr std::size_t reserved_size = 8 * huge_page_size;
  constexpr std::size_t small_page_extent = std::size_t{512} << 10U;  // clearing a huge page takes thrice as long

  // glibc extends its heap for the block, and keeps that memory when the block shrinks.
  mallopt(M_MMAP_THRESHOLD, 2 * reserved_size);
  mallopt(M_TRIM_THRESHOLD, 2 * reserved_size);
  static void* padding = std::malloc(huge_page_size + small_page_extent + reserved_size);
  mallopt(M_MMAP_THRESHOLD, 2 * huge_page_size);
  if (padding == nullptr) return;

  // The part of the block below the small pages stays allocated and untouched.
  const std::size_t padding_size =
      huge_page_size - (reinterpret_cast<std::uintptr_t>(padding) + small_page_extent) % huge_page_size;
  std::byte* const start = static_cast<std::byte*>(padding) + padding_size;
  madvise(start + small_page_extent, reserved_size, MADV_HUGEPAGE);
  madvise(start, small_page_extent / 2, populate_write_advice);  // every analysis touches this much
  if (void* shrunk = std::realloc(padding, padding_size)) padding = shrunk;
}

}  // namespace gpucore::cli
