#include "dump/minimised.hpp"

#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

using namespace minimised_format;

/// Added to the original's offsets, to tell them from this file's.
constexpr std::uint64_t original_base = std::uint64_t{1} << 62U;

}  // namespace

bool is_memory(SectionType type) {
  return type == SectionType::global_memory || type == SectionType::managed_memory ||
         type == SectionType::shared_memory || type == SectionType::local_memory;
}

MinimisedDump::MinimisedDump(const ByteSource& source, Extent marker) {
  const std::vector<std::uint8_t> bytes = source.copy(marker.offset, marker.size);
  ByteReader reader(bytes, "the record of what was left out");
  if (const std::uint32_t found = ByteReader(reader).u32(); found != version) {
    throw Error(
        ErrorKind::foreign,
        format_text("it was minimised in format {}, and this gpucore reads format {}; use the gpucore that made it",
                    found, version));
  }
  header_ = reader.read<Header>();
  for (std::uint32_t i = 0; i < header_.region_count; ++i) {
    const Region& region = regions_.emplace_back(reader.read<Region>());
    if (!is_memory(SectionType{region.type}) || region.original_offset >= original_base ||
        region.size >= original_base) {
      reader.fail("a region is impossible");
    }
  }
  for (std::uint32_t i = 0; i < header_.piece_count; ++i) pieces_.push_back(reader.read<Piece>());
  if (!std::ranges::is_sorted(pieces_, {}, &Piece::original_offset)) reader.fail("its pieces are out of order");
}

std::string MinimisedDump::description(std::uint64_t kept_warps) const {
  if (header_.original_warps == 0) {
    return format_text("This file was made from one of {}. It has only the events and the memory that one report read.",
                       byte_size(header_.original_size));
  }
  return format_text(
      "This dump was made from one of {}. It has {} of its {}, and only the memory that one report read; threads are "
      "counted as they are here.",
      byte_size(header_.original_size), kept_warps, counted(header_.original_warps, "warp"));
}

std::vector<Section> MinimisedDump::memory_sections() const {
  std::vector<Section> sections;
  sections.reserve(regions_.size());
  for (const Region& region : regions_) {
    sections.push_back({.type = SectionType{region.type},
                        .parent = region.table,
                        .parent_row = region.row,
                        .address = region.address,
                        .extent = {original_base + region.original_offset, region.size}});
  }
  return sections;
}

std::optional<std::uint64_t> MinimisedDump::file_offset(std::uint64_t offset, std::uint64_t size) const {
  if (offset < original_base) return offset;
  const auto after = std::ranges::upper_bound(pieces_, offset - original_base, {}, &Piece::original_offset);
  if (after == pieces_.begin()) return std::nullopt;
  const Piece& piece = *std::prev(after);
  const std::uint64_t within = offset - original_base - piece.original_offset;
  if (within > piece.size || size > piece.size - within) return std::nullopt;
  return piece.offset + within;
}

std::vector<Extent> MinimisedDump::list_kept_runs(Extent extent) const {
  if (extent.offset < original_base) return {extent};
  const std::uint64_t start = extent.offset - original_base;
  auto piece = std::ranges::upper_bound(pieces_, start, {}, &Piece::original_offset);
  if (piece != pieces_.begin()) --piece;
  std::vector<Extent> runs;
  for (; piece != pieces_.end() && piece->original_offset < start + extent.size; ++piece) {
    const std::uint64_t run_start = std::max(piece->original_offset, start);
    const std::uint64_t run_end = std::min(piece->original_offset + piece->size, start + extent.size);
    if (run_start < run_end) runs.push_back({original_base + run_start, run_end - run_start});
  }
  return runs;
}

}  // namespace gpucore
