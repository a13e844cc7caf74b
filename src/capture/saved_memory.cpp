#include "capture/saved_memory.hpp"

#include <algorithm>

namespace gpucore::capture {
namespace {

constexpr std::uint64_t saved_page_size = 4096;

}  // namespace

SavedMemory::SavedMemory(std::vector<ReadableRegion> regions, std::uint64_t budget)
    : regions_(std::move(regions)), remaining_budget_(budget) {
  std::ranges::sort(regions_, {}, &ReadableRegion::range);
}

const ReadableRegion* SavedMemory::find_region(Address address) const {
  const auto region =
      std::ranges::upper_bound(regions_, address, {}, [](const ReadableRegion& each) { return each.range.get_end(); });
  return region != regions_.end() && region->range.contains(address) ? &*region : nullptr;
}

bool SavedMemory::save_range(AddressRange range) {
  const ReadableRegion* region = find_region(range.start);
  if (region == nullptr || range.size > region->range.get_end() - range.start) return false;
  const Address end =
      std::min((range.get_end() + saved_page_size - 1) / saved_page_size * saved_page_size, region->range.get_end());
  for (Address address = std::max(range.start / saved_page_size * saved_page_size, region->range.start);
       address < end;) {
    const auto next = pieces_.upper_bound(address);
    const Address next_start = next != pieces_.end() ? next->first - next->second.size() : end;
    if (next_start <= address) {
      address = next->first;
      continue;
    }
    const std::uint64_t size = std::min(next_start, end) - address;
    if (size > remaining_budget_) return false;
    std::vector<std::uint8_t> bytes(size);
    if (!region->read(address, bytes)) return false;
    remaining_budget_ -= size;
    address += size;
    pieces_.emplace(address, std::move(bytes));
  }
  return true;
}

bool SavedMemory::read_range(Address address, MutableBytes out) {
  if (!save_range({address, out.size()})) return false;
  for (auto piece = pieces_.upper_bound(address); !out.empty(); ++piece) {
    const Bytes available = Bytes(piece->second).last(piece->first - address);
    const std::size_t size = std::min(out.size(), available.size());
    std::ranges::copy(available.first(size), out.begin());
    out = out.subspan(size);
    address += size;
  }
  return true;
}

void SavedMemory::save_buffers(std::vector<ArgumentBuffer> buffers) {
  std::erase_if(buffers, [&](const ArgumentBuffer& buffer) { return find_region(buffer.pointer) == nullptr; });
  std::ranges::stable_sort(buffers, {}, [](const ArgumentBuffer& buffer) { return buffer.range.size; });
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const auto& [pointer, range] = buffers[index];
    // Rounding to pages can add one at each end.
    const std::uint64_t share = remaining_budget_ / (buffers.size() - index);
    const std::uint64_t size = std::min(range.size, share - std::min(share, 2 * saved_page_size));
    if (size > 0) save_range({std::min(pointer, range.get_end() - size), size});
  }
}

std::vector<AddedSection> SavedMemory::take_sections() {
  std::vector<AddedSection> sections;
  for (auto& [end, bytes] : pieces_) {
    const Address start = end - bytes.size();
    if (!sections.empty() && sections.back().address + sections.back().contents.size() == start) {
      sections.back().contents.insert(sections.back().contents.end(), bytes.begin(), bytes.end());
    } else {
      sections.push_back({SectionType::global_memory, std::move(bytes), start});
    }
  }
  pieces_.clear();
  return sections;
}

}  // namespace gpucore::capture
