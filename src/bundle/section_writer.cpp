#include "bundle/section_writer.hpp"

#include "dump/section_names.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

constexpr std::uint64_t max_file_size = std::uint64_t{1} << 30U;
constexpr std::size_t alignment = 8;
constexpr std::string_view names_section = ".shstrtab";

}  // namespace

SectionWriter::SectionWriter(const ByteSource& original) : file_(sizeof header_), sections_(1), names_(1, '\0') {
  original.read(0, bytes_of(header_));
}

Extent SectionWriter::append(Bytes bytes) {
  if (file_.size() + bytes.size() > max_file_size) {
    throw Error(ErrorKind::too_large, format_text("even minimised, it would be over {}", byte_size(max_file_size)));
  }
  file_.resize((file_.size() + alignment - 1) / alignment * alignment);
  const Extent extent = {file_.size(), bytes.size()};
  file_.insert(file_.end(), bytes.begin(), bytes.end());
  return extent;
}

std::uint32_t SectionWriter::name_offset(std::string_view name) {
  const std::string entry = std::string(name) + '\0';
  if (names_.find(entry) == std::string::npos) names_ += entry;
  return static_cast<std::uint32_t>(names_.find(entry));
}

std::uint32_t SectionWriter::add(const Section& section) { return add(section, get_section_name(section.type)); }

std::uint32_t SectionWriter::add(const Section& section, std::string_view name) {
  sections_.push_back({.sh_name = name_offset(name),
                       .sh_type = static_cast<std::uint32_t>(section.type),
                       .sh_addr = section.address,
                       .sh_offset = section.extent.offset,
                       .sh_size = section.extent.size,
                       .sh_link = section.parent,
                       .sh_info = section.parent_row,
                       .sh_entsize = section.row_size});
  return static_cast<std::uint32_t>(sections_.size() - 1);
}

std::vector<std::uint8_t> SectionWriter::finish(std::string_view strings) {
  const std::string_view first_string("\0", 1);
  add({.type = SectionType::strings, .extent = append(as_bytes(strings.empty() ? first_string : strings))}, ".strtab");
  name_offset(names_section);
  const std::uint32_t names = add({.type = SectionType::strings, .extent = append(as_bytes(names_))}, names_section);

  set_section_count(header_, sections_, names);
  header_.e_shoff = append(bytes_of_all(sections_)).offset;
  std::ranges::copy(bytes_of(header_), file_.begin());
  return std::move(file_);
}

}  // namespace gpucore
