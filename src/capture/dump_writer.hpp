// Adds sections to a dump, and removes local memory from it. Whenever it fails, the dump stays as it was.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "dump/section.hpp"
#include "io/byte_source.hpp"

namespace gpucore::capture {

struct AddedSection {
  SectionType type{};
  std::vector<std::uint8_t> contents;
  Address address = 0;
};

/// Where rewrite_dump() and write_crash_file() write before they rename.
std::string make_temporary_path(const std::string& path);

/// Replaces `path`, whose bytes are `dump`, with a private copy that has `added` too. The copy omits the local memory
/// below the lane tables whose section indexes are in `pruned_lane_tables`.
void rewrite_dump(const std::string& path, const ByteSource& dump, const std::vector<AddedSection>& added,
                  const std::set<std::uint32_t>& pruned_lane_tables);

/// Appends `added` and a new section table to `path`. This copies no memory, but leaves the old table as unused bytes.
void append_to_dump(const std::string& path, const ByteSource& dump, const std::vector<AddedSection>& added);

/// Creates `path`, with no other sections than `added`.
void write_crash_file(const std::string& path, const std::vector<AddedSection>& added);

}  // namespace gpucore::capture
