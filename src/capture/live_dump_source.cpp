#include "capture/live_dump_source.hpp"

#include <elf.h>

#include <algorithm>

#include "dump/section_table.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"

namespace gpucore::capture {

// The layout: the dump up to the end of its section table, more headers, the added sections, the regions.
LiveDumpSource::LiveDumpSource(const ByteSource& dump, const std::vector<AddedSection>& added, SavedMemory& memory)
    : dump_(dump) {
  const SectionTable table = locate_table(dump);
  const std::size_t added_count = added.size() + memory.get_regions().size();
  table_offset_ = table.offset;

  Elf64_Ehdr header;
  dump.read(0, bytes_of(header));
  header.e_shnum = 0;  // the count is then that of the null section
  Elf64_Shdr null_section{.sh_size = table.count + added_count, .sh_link = table.names_index};
  elf_header_.assign(bytes_of(header).begin(), bytes_of(header).end());
  null_section_.assign(bytes_of(null_section).begin(), bytes_of(null_section).end());

  add_segment(elf_header_);
  add_segment(table.offset - size_, [this](std::uint64_t offset, MutableBytes out) {
    read_offsets_.push_back(sizeof(Elf64_Ehdr) + offset);
    dump_.read(sizeof(Elf64_Ehdr) + offset, out);
  });
  add_segment(null_section_);
  add_segment(table.end() - size_,
              [this, start = size_](std::uint64_t offset, MutableBytes out) { dump_.read(start + offset, out); });
  added_headers_.resize(added_count * sizeof(Elf64_Shdr));
  add_segment(added_headers_);

  auto next_header = added_headers_.begin();
  const auto add_header = [&](SectionType type, Address address, std::uint64_t size) {
    Elf64_Shdr section{
        .sh_type = static_cast<std::uint32_t>(type), .sh_addr = address, .sh_offset = size_, .sh_size = size};
    next_header = std::ranges::copy(bytes_of(section), next_header).out;
  };
  for (const AddedSection& section : added) {
    add_header(section.type, section.address, section.contents.size());
    add_segment(section.contents);
  }
  for (const ReadableRegion& region : memory.get_regions()) {
    add_header(SectionType::global_memory, region.range.start, region.range.size);
    add_segment(region.range.size, [&memory, start = region.range.start](std::uint64_t offset, MutableBytes out) {
      if (!memory.read_range(start + offset, out)) throw Error(ErrorKind::unreadable, "it could not be saved");
    });
  }
}

void LiveDumpSource::add_segment(std::uint64_t size, SegmentReader reader) {
  segments_.push_back({size_, size_ + size, std::move(reader)});
  size_ += size;
}

void LiveDumpSource::add_segment(Bytes bytes) {
  add_segment(bytes.size(), [bytes](std::uint64_t offset, MutableBytes out) {
    std::ranges::copy(bytes.subspan(offset, out.size()), out.begin());
  });
}

void LiveDumpSource::read(std::uint64_t offset, MutableBytes out) const {
  require(offset, out.size());
  for (auto segment = std::ranges::upper_bound(segments_, offset, {}, &Segment::end); !out.empty(); ++segment) {
    const std::size_t size = std::min<std::uint64_t>(out.size(), segment->end - offset);
    segment->read(offset - segment->start, out.first(size));
    out = out.subspan(size);
    offset += size;
  }
}

Blob LiveDumpSource::map(std::uint64_t offset, std::uint64_t size) const {
  const bool is_original = offset >= sizeof(Elf64_Ehdr) && offset <= table_offset_ && size <= table_offset_ - offset;
  return is_original ? dump_.map(offset, size) : ByteSource::map(offset, size);
}

}  // namespace gpucore::capture
