#include "bundle/read_log.hpp"

#include <algorithm>

namespace gpucore {

void ReadLog::read(std::uint64_t offset, MutableBytes out) const {
  source_.read(offset, out);
  note(offset, out.size());
}

Blob ReadLog::map(std::uint64_t offset, std::uint64_t size) const {
  Blob blob = source_.map(offset, size);
  note(offset, size);
  return blob;
}

void ReadLog::note(std::uint64_t offset, std::uint64_t size) const {
  if (size == 0 || stopped_ || is_scanning_) return;
  std::uint64_t start = offset;
  std::uint64_t end = offset + size;
  for (auto run = runs_.lower_bound(start); run != runs_.end() && run->second <= end; run = runs_.erase(run)) {
    start = std::min(start, run->second);
    end = std::max(end, run->first);
  }
  runs_.emplace(end, start);
}

std::vector<Extent> ReadLog::runs_within(Extent section) const {
  std::vector<Extent> runs;
  const std::uint64_t section_end = section.offset + section.size;
  if (section_end <= section.offset) return runs;
  for (auto run = runs_.upper_bound(section.offset); run != runs_.end() && run->second < section_end; ++run) {
    const std::uint64_t start = std::max(run->second, section.offset);
    runs.push_back({start, std::min(run->first, section_end) - start});
  }
  return runs;
}

}  // namespace gpucore
