#include "host/core.hpp"
#include "messages/catalog/host.hpp"

namespace gpucore::host {
namespace {

constexpr std::size_t cached_page_size = 4096;

}  // namespace

Core::Core(std::shared_ptr<const ByteSource> source) : CoreHead(*source), source_(std::move(source)) {
  if (const std::string cut = cut_text(*source_); !cut.empty()) {
    corruption_ = messages::host_core_truncated({cut});
  } else if (!notes().complete) {
    corruption_ = messages::host_notes_corrupt();
  }
}

bool Core::read(Address address, MutableBytes out) const {
  while (!out.empty()) {
    const Segment* segment = segment_at(address);
    if (segment == nullptr || address - segment->start >= segment->saved) return false;
    const std::uint64_t within = address - segment->start;
    const std::size_t count = std::min<std::uint64_t>(out.size(), segment->saved - within);
    if (!read_file(end_of(segment->offset, within), out.first(count))) return false;
    out = out.subspan(count);
    address += count;
  }
  return true;
}

bool Core::read_file(std::uint64_t offset, MutableBytes out) const {
  if (end_of(offset, out.size()) > source_->size()) return false;
  const std::uint64_t number = offset / cached_page_size;
  const std::uint64_t start = number * cached_page_size;
  if (offset + out.size() > start + cached_page_size) {
    source_->read(offset, out);
    return true;
  }
  CachedPage& page = cache_[number % cache_.size()];
  if (page.number != number) {
    page = {number, source_->copy(start, std::min<std::uint64_t>(cached_page_size, source_->size() - start))};
  }
  std::copy_n(page.bytes.data() + (offset - start), out.size(), out.data());
  return true;
}

std::optional<std::vector<std::uint8_t>> Core::copy(Address address, std::size_t size) const {
  std::vector<std::uint8_t> bytes(size);
  return read(address, bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<std::string> Core::c_string(Address address, std::size_t limit) const {
  std::string text;
  while (text.size() < limit) {
    const auto character = read<char>(address + text.size());
    if (!character) return std::nullopt;
    if (*character == '\0') break;
    text += *character;
  }
  return text;
}

}  // namespace gpucore::host
