#include "dump/section_index.hpp"

#include "dump/limits.hpp"
#include "dump/minimised.hpp"
#include "dump/salvage/salvage.hpp"
#include "dump/section_table.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

/// The device's name, or an exception's text, is a line.
constexpr std::size_t max_string_size = 512;

constexpr auto get_parent_key = [](const Section& section) {
  return std::uint64_t{section.parent} << 32U | section.parent_row;
};

bool hangs_from_warp(SectionType type) {
  return type == SectionType::lanes || type == SectionType::uniform_registers ||
         type == SectionType::uniform_predicates || type == SectionType::convergence_barriers;
}

}  // namespace

SectionIndex::SectionIndex(const ByteSource& source) : source_(source), list_(list_sections(source)) {
  sort_sections();
  if (!std::ranges::is_sorted(list_.lane_runs, {}, &LaneRun::lane_table)) {
    std::ranges::stable_sort(list_.lane_runs, {}, &LaneRun::lane_table);
  }
  if (const Section* marker = child(0, 0, SectionType::minimised)) restore_memory_sections(marker->extent);
}

void SectionIndex::sort_sections() {
  // The warps' sections are nearly all of them and come in order, so it is cheaper to merge the others into them.
  std::vector<Section>& sections = list_.sections;
  std::vector<Section> others;
  std::erase_if(sections, [&](const Section& section) {
    if (!hangs_from_warp(section.type)) others.push_back(section);
    return !hangs_from_warp(section.type);
  });
  if (!std::ranges::is_sorted(sections, {}, get_parent_key)) std::ranges::stable_sort(sections, {}, get_parent_key);
  std::ranges::stable_sort(others, {}, get_parent_key);
  const auto middle = sections.insert(sections.end(), others.begin(), others.end());
  std::ranges::inplace_merge(sections, middle, {}, get_parent_key);
}

void SectionIndex::restore_memory_sections(Extent marker) {
  minimised_ = std::make_shared<MinimisedDump>(source_, marker);
  std::erase_if(list_.sections, [](const Section& section) { return is_memory(section.type); });
  for (const Section& section : minimised_->memory_sections()) {
    list_.has_local_memory |= section.type == SectionType::local_memory;
    list_.sections.push_back(section);
  }
  sort_sections();
}

std::span<const Section> SectionIndex::children(std::uint32_t table, std::uint32_t row) const {
  const std::uint64_t key = get_parent_key({.parent = table, .parent_row = row});
  const auto first = std::ranges::lower_bound(list_.sections, key, {}, get_parent_key);
  return {first,
          std::find_if(first, list_.sections.end(), [&](const Section& next) { return get_parent_key(next) != key; })};
}

const Section* SectionIndex::child(std::uint32_t table, std::uint32_t row, SectionType type) const {
  const std::span<const Section> all = children(table, row);
  const auto found = std::ranges::find(all, type, &Section::type);
  return found != all.end() ? &*found : nullptr;
}

std::vector<Section> SectionIndex::lane_sections(const Section& lane_table) const {
  std::vector<Section> sections;
  for (const LaneRun& run : std::ranges::equal_range(list_.lane_runs, lane_table.index, {}, &LaneRun::lane_table)) {
    if (list_.table_offset) {
      append_sections(source_, *list_.table_offset, run.first, run.count, sections);
    } else {
      sections = unpack_lane_run(run, rows<dump_format::LaneRow>(&lane_table),
                                 lane_table.extent.offset + lane_table.extent.size);
    }
    if (sections.size() > dump_limits::sections_per_warp) {
      throw Error(ErrorKind::corrupt, format_text("section {} has more below it than a warp can", lane_table.index));
    }
  }
  if (minimised_) {
    std::erase_if(sections, [](const Section& section) { return is_memory(section.type); });
    const auto restored = std::ranges::equal_range(list_.sections, lane_table.index, {}, &Section::parent);
    sections.insert(sections.end(), restored.begin(), restored.end());
  }
  return sections;
}

bool SectionIndex::is_placed(const Section& block_table) const {
  return !std::ranges::binary_search(list_.unplaced_block_tables, block_table.index);
}

std::string SectionIndex::string_at(dump_format::StringOffset offset) const {
  if (offset >= strings().size()) return {};
  const std::string_view text = std::string_view(strings()).substr(offset, max_string_size);
  return std::string(text.substr(0, text.find('\0')));
}

std::uint64_t SectionIndex::checked_stride(const Section& table, std::size_t oldest_size) {
  const std::uint64_t stride = table.type == SectionType::metadata ? table.extent.size : table.row_size;
  if (stride < oldest_size || table.extent.size % stride != 0 || table.extent.size > dump_limits::table_size) {
    throw Error(ErrorKind::corrupt, format_text("section {} is corrupt: {} bytes cannot be rows of {}", table.index,
                                                table.extent.size, stride));
  }
  return stride;
}

}  // namespace gpucore
