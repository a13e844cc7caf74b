#include "symbols/ptx/ptx_text.hpp"

#include <algorithm>
#include <cstring>

#include "formats/cubin_records.hpp"

namespace gpucore {
namespace {

constexpr std::size_t line_block_size = 1024;

/// `block` has `line_block_size` bytes. std::count is not vectorised at -O2.
std::size_t count_zero_bytes(Bytes block) {
  using Vector [[gnu::vector_size(16)]] = signed char;
  Vector counts{};
  for (std::size_t offset = 0; offset < line_block_size; offset += sizeof(Vector)) {
    Vector bytes;
    std::memcpy(&bytes, &block[offset], sizeof bytes);
    counts -= bytes == 0;
  }
  std::size_t total = 0;
  for (std::size_t i = 0; i < sizeof counts; ++i) total += static_cast<unsigned char>(counts[i]);
  return total;
}

}  // namespace

std::vector<std::string_view> ptx_lines(Bytes section) {
  std::vector<std::string_view> lines;
  for (std::size_t offset = 0; offset < section.size(); offset += lines.back().size() + 1) {
    lines.push_back(string_at(section, offset));
  }
  return lines;
}

std::string_view PtxLineIndex::find_line(std::size_t index) {
  while (line_counts_.back() < index && line_counts_.size() * line_block_size <= section_.size()) {
    const std::size_t count =
        count_zero_bytes(section_.subspan((line_counts_.size() - 1) * line_block_size, line_block_size));
    line_counts_.push_back(line_counts_.back() + count);
  }
  const std::size_t block = index == 0 ? 0 : std::ranges::lower_bound(line_counts_, index) - line_counts_.begin() - 1;
  std::size_t offset = block * line_block_size;
  for (std::size_t count = line_counts_[block]; count < index && offset < section_.size(); ++count)
    offset += string_at(section_, offset).size() + 1;
  return string_at(section_, offset);
}

std::vector<Bytes> ptx_sections(const Cubin& cubin) {
  std::vector<Bytes> found;
  for (const std::uint32_t index : cubin.shared_sections()) {
    if (cubin.section_name(index).starts_with(cubin_format::ptx_text_section)) {
      found.push_back(cubin.sections()[index].bytes);
    }
  }
  return found;
}

}  // namespace gpucore
