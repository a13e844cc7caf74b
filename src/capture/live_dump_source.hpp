// A dump as it would be if it held every readable allocation. Analysing it saves exactly the memory that the analysis
// reads, with no knowledge here of what any rule needs.
#pragma once

#include <functional>
#include <vector>

#include "capture/saved_memory.hpp"

namespace gpucore::capture {

/// All arguments must outlive it.
class LiveDumpSource final : public ByteSource {
 public:
  LiveDumpSource(const ByteSource& dump, const std::vector<AddedSection>& added, SavedMemory& memory);

  std::uint64_t size() const override { return size_; }
  void read(std::uint64_t offset, MutableBytes out) const override;
  Blob map(std::uint64_t offset, std::uint64_t size) const override;

  /// Where each read of the original dump's sections started.
  const std::vector<std::uint64_t>& get_read_offsets() const { return read_offsets_; }

 private:
  using SegmentReader = std::function<void(std::uint64_t offset, MutableBytes out)>;

  struct Segment {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    SegmentReader read;
  };

  void add_segment(std::uint64_t size, SegmentReader reader);
  void add_segment(Bytes bytes);

  const ByteSource& dump_;
  std::uint64_t table_offset_ = 0;
  std::vector<std::uint8_t> elf_header_;
  std::vector<std::uint8_t> null_section_;
  std::vector<std::uint8_t> added_headers_;
  std::vector<Segment> segments_;
  std::uint64_t size_ = 0;
  mutable std::vector<std::uint64_t> read_offsets_;
};

}  // namespace gpucore::capture
