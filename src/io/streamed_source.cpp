#include "io/streamed_source.hpp"

#include <algorithm>
#include <cstring>

#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

constexpr std::size_t page_size = PageStore::page_size;

/// Skimming keeps this much all the same, which spares a small program's dump its second pass.
constexpr std::uint64_t skim_allowance = 16 << 20;

/// A page that ends in zeroes holds small things, such as constants and strings, which are read more than bulk is.
constexpr std::uint64_t sparse_skim_allowance = 48 << 20;
constexpr std::size_t sparse_tail_size = 256;

}  // namespace

StreamedSource::StreamedSource(std::unique_ptr<Stream> stream, StreamOpener reopen)
    : reopen_(std::move(reopen)), stream_(std::move(stream)) {}

std::uint64_t StreamedSource::size_up_to(std::uint64_t limit) const {
  while (size_seen_ < limit && !seen_all_) add_page([](std::uint64_t, Bytes) { return true; });
  return std::min(size_seen_, limit);
}

void StreamedSource::read(std::uint64_t offset, MutableBytes out) const {
  require(offset, out.size());
  while (!out.empty()) {
    const std::uint64_t page = offset / page_size;
    const MutableBytes part = out.first(std::min(out.size(), page_size - offset % page_size));
    if (page_indexes_[page] == dropped || page_indexes_[page] == expected) fetch(page);
    if (page_indexes_[page] == zeroes) {
      std::ranges::fill(part, 0);
    } else {
      store_.read(page_indexes_[page], offset % page_size, part);
    }
    offset += part.size();
    out = out.subspan(part.size());
  }
}

Blob StreamedSource::map(std::uint64_t offset, std::uint64_t size) const {
  require(offset, size);
  if (size > max_mapped_size) {
    throw Error(ErrorKind::too_large, format_text("{} in one piece is past the limit of {} for a compressed file; "
                                                  "decompress it first",
                                                  byte_size(size), byte_size(max_mapped_size)));
  }
  return ByteSource::map(offset, size);
}

void StreamedSource::end_by(std::uint64_t limit) const {
  size_up_to(limit);
  seen_all_ = true;
}

void StreamedSource::skim(std::uint64_t end, const PageTest& is_requested) const {
  bool found = false;
  const PageTest is_kept = [&](std::uint64_t offset, Bytes page) {
    found = is_requested(offset, page);
    const bool is_sparse = page.size() == page_size && is_zero(page.last(sparse_tail_size));
    return found || !reopen_ || store_.size() < (is_sparse ? sparse_skim_allowance : skim_allowance);
  };
  while (!found && !seen_all_ && size_seen_ + page_size <= end) add_page(is_kept);
}

bool StreamedSource::is_dropped(std::uint64_t offset, std::uint64_t size) const {
  for (std::uint64_t page = offset / page_size; page < page_indexes_.size() && page * page_size < offset + size;
       ++page) {
    if (page_indexes_[page] == dropped || page_indexes_[page] == expected) return true;
  }
  return false;
}

std::uint64_t StreamedSource::expect(std::uint64_t offset, std::uint64_t size) const {
  std::uint64_t added = 0;
  for (std::uint64_t page = offset / page_size; page < page_indexes_.size() && page * page_size < offset + size;
       ++page) {
    if (page_indexes_[page] != dropped) continue;
    page_indexes_[page] = expected;
    added += page_size;
  }
  return added;
}

Bytes StreamedSource::read_page() const {
  // A decoder that has failed is in no state to go on.
  if (failure_) std::rethrow_exception(failure_);
  try {
    const MutableBytes draft = store_.draft();
    const Bytes page = draft.first(stream_->read(draft));
    ++next_page_;
    return page;
  } catch (const Error&) {
    failure_ = std::current_exception();
    throw;
  }
}

void StreamedSource::add_page(const PageTest& is_kept) const {
  if (size_seen_ >= max_size) {
    throw Error(ErrorKind::too_large, format_text("it unpacks to more than the limit of {}", byte_size(max_size)));
  }
  if (next_page_ > page_indexes_.size()) throw Error(ErrorKind::unreadable, "its temporary copy failed earlier");
  revisit_up_to(page_indexes_.size());
  const Bytes page = read_page();
  if (!page.empty()) {
    page_indexes_.push_back(is_zero(page) ? zeroes : is_kept(size_seen_, page) ? store_.keep_draft() : dropped);
  }
  size_seen_ += page.size();
  seen_all_ = page.size() < page_size;
}

void StreamedSource::fetch(std::uint64_t page) const {
  if (page < next_page_) {
    stream_.reset();  // first, so that two decoders' windows are never held at once
    try {
      stream_ = reopen_();
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    next_page_ = 0;
  }
  page_indexes_[page] = expected;
  revisit_up_to(page + 1);
}

void StreamedSource::revisit_up_to(std::uint64_t end_page) const {
  while (next_page_ < end_page) {
    const std::uint64_t page = next_page_;
    if (read_page().size() < std::min<std::uint64_t>(page_size, size_seen_ - page * page_size)) fail_as_shrunk();
    if (page_indexes_[page] == expected) page_indexes_[page] = store_.keep_draft();
  }
}

}  // namespace gpucore
