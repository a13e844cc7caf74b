#pragma once

#include <deque>
#include <exception>

#include "io/page_store.hpp"
#include "io/stream.hpp"

namespace gpucore {

/// Random access to a Stream. It reads only as far as it is asked to, and keeps the pages that are not all zeroes.
/// A stream that can be opened again may be skimmed instead: what is dropped then costs another pass to read.
class StreamedSource final : public ByteSource {
 public:
  static constexpr std::uint64_t max_size = std::uint64_t{4} << 40U;
  static constexpr std::uint64_t max_mapped_size = 512 << 20;

  /// `reopen` may be empty. The streams are used for as long as the source lives.
  explicit StreamedSource(std::unique_ptr<Stream> stream, StreamOpener reopen = {});

  /// Reads the stream to its end.
  std::uint64_t size() const override { return size_up_to(UINT64_MAX); }
  std::uint64_t size_up_to(std::uint64_t limit) const override;
  void read(std::uint64_t offset, MutableBytes out) const override;
  const StreamedSource* streamed() const override { return this; }

  /// A copy, so it refuses a run that is past `max_mapped_size`.
  Blob map(std::uint64_t offset, std::uint64_t size) const override;

  /// Reads on to about `limit`, and takes the stream to end there if it has not ended by itself.
  void end_by(std::uint64_t limit) const;

  using PageTest = std::function<bool(std::uint64_t offset, Bytes page)>;

  /// Reads on without keeping, up to the page that holds `end`, or to the first one that passes `is_requested`. That is
  /// not asked of a page of zeroes.
  void skim(std::uint64_t end, const PageTest& is_requested) const;

  /// Whether reading these bytes takes another pass.
  bool is_dropped(std::uint64_t offset, std::uint64_t size) const;

  /// Has any later pass keep these bytes as it goes by. Returns by how much that would add to what is kept.
  std::uint64_t expect(std::uint64_t offset, std::uint64_t size) const;

 private:
  /// A page's number in the store, or one of these.
  enum PageState : std::uint32_t { zeroes = UINT32_MAX, dropped = UINT32_MAX - 1, expected = UINT32_MAX - 2 };

  Bytes read_page() const;
  void add_page(const PageTest& is_kept) const;
  void fetch(std::uint64_t page) const;
  void revisit_up_to(std::uint64_t end_page) const;

  StreamOpener reopen_;
  mutable std::unique_ptr<Stream> stream_;
  mutable std::uint64_t next_page_ = 0;  // of the stream
  mutable PageStore store_;
  mutable std::deque<std::uint32_t> page_indexes_;  // of each page seen so far
  mutable std::uint64_t size_seen_ = 0;
  mutable bool seen_all_ = false;
  mutable std::exception_ptr failure_;
};

}  // namespace gpucore
