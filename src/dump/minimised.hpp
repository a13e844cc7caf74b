// Reads the section that marks a minimised dump. With it, memory keeps its original bounds, so that an address is
// judged as it was in the original, and what was left out of it is "not dumped".
#pragma once

#include <optional>
#include <vector>

#include "dump/section_index.hpp"
#include "formats/minimised_dump.hpp"

namespace gpucore {

/// Global, managed, shared or local.
bool is_memory(SectionType type);

class MinimisedDump {
 public:
  /// Throws if the marker is damaged or of another version: without it, memory would seem not to be mapped.
  MinimisedDump(const ByteSource& source, Extent marker);

  /// For the user: what was left out.
  std::string description(std::uint64_t kept_warps) const;

  /// The original's memory sections. Their extents lie past the end of any file, and need file_offset().
  std::vector<Section> memory_sections() const;

  /// Where the file has the `size` bytes at `offset` of any section's extent. Unset if they were left out.
  std::optional<std::uint64_t> file_offset(std::uint64_t offset, std::uint64_t size) const;

  /// The parts of `extent`, which lies in a memory section, that the file has. Ascending.
  std::vector<Extent> list_kept_runs(Extent extent) const;

 private:
  minimised_format::Header header_{};
  std::vector<minimised_format::Region> regions_;
  std::vector<minimised_format::Piece> pieces_;
};

}  // namespace gpucore
