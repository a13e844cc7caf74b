#include "io/page_store.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

/// Enough for the lite dump of a full GPU, which a file would take twice as long to hold.
constexpr std::uint32_t pages_in_memory = (144 << 20) / PageStore::page_size;

/// Huge pages are seven times cheaper to fill, but a small dump should not have to clear one.
constexpr std::size_t small_size = 2 << 20;

}  // namespace

PageStore::PageStore() {
  constexpr std::size_t length = (pages_in_memory + 1) * page_size;  // the last is the draft of the file's pages
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  memory_ = {std::shared_ptr<void>(start, [](void* mapped) { munmap(mapped, length); }),
             MutableBytes(static_cast<std::uint8_t*>(start), length)};
  madvise(&memory_.bytes()[small_size], length - small_size, MADV_HUGEPAGE);
}

MutableBytes PageStore::draft() const {
  return memory_.bytes().subspan(std::min(count_, pages_in_memory) * page_size, page_size);
}

std::uint32_t PageStore::keep_draft() {
  if (count_ >= pages_in_memory) {
    if (!overflow_) overflow_ = File::temporary();
    try {
      overflow_->write_at(std::uint64_t{count_ - pages_in_memory} * page_size, draft());
    } catch (const Error& error) {
      throw Error(error.kind(),
                  format_text("its temporary copy failed: {}; set TMPDIR to a directory with free space, or give "
                              "the plain file",
                              error.what()));
    }
  }
  return count_++;
}

void PageStore::read(std::uint32_t page, std::size_t offset, MutableBytes out) const {
  if (page < pages_in_memory) {
    std::copy_n(&memory_.bytes()[page * page_size + offset], out.size(), out.data());
  } else {
    overflow_->read_at(std::uint64_t{page - pages_in_memory} * page_size + offset, out);
  }
}

}  // namespace gpucore
