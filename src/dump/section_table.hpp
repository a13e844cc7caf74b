// Reads a dump's ELF header and section table. libelf takes fifty times as long over a full GPU's.
#pragma once

#include "dump/section.hpp"
#include "io/byte_source.hpp"

namespace gpucore {

/// Where the ELF header says that the section table is.
struct SectionTable {
  std::uint64_t offset = 0;
  std::uint64_t count = 0;  ///< A lower bound, unless `count_is_known`.
  bool count_is_known = false;
  std::uint32_t names_index = 0;

  std::uint64_t end() const;
};

/// Throws if the ELF header is corrupt or past the limits.
SectionTable locate_table(const ByteSource& source);

/// The sections of a GPU core dump: from its table, or by walking the file where that is missing or damaged.
SectionList list_sections(const ByteSource& source);

/// Adds the `count` sections from index `first` on to `sections`. They are at most those of one LaneRun.
void append_sections(const ByteSource& source, std::uint64_t table_offset, std::uint32_t first, std::uint32_t count,
                     std::vector<Section>& sections);

}  // namespace gpucore
