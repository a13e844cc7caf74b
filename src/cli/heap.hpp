#pragma once

namespace gpucore::cli {

/// Maps the heap in bulk, since an analysis touches it once and a page fault for each 4 KiB would take a fifth of its
/// time. The first 512 KiB, which suffice for a usual dump, have small pages, half of them mapped at once. The next
/// 16 MiB are transparent huge pages. A kernel that supports neither maps each page on first use.
void reserve_huge_page_heap();

}  // namespace gpucore::cli
