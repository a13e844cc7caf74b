#include "capture/dump_writer.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "dump/section_names.hpp"
#include "dump/section_table.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"

namespace gpucore::capture {
namespace {

constexpr std::size_t write_buffer_size = 1 << 20;

/// Writes sections in order through a buffer, and then their names, their table and the ELF header.
class DumpWriter {
 public:
  DumpWriter(const File& file, std::uint64_t offset) : file_(file), buffer_offset_(offset) {
    buffer_.reserve(write_buffer_size);
  }

  /// Returns the file offset of `bytes`.
  std::uint64_t write_bytes(Bytes bytes) {
    if (buffer_.size() + bytes.size() > write_buffer_size) flush_buffer();
    const std::uint64_t offset = buffer_offset_ + buffer_.size();
    if (bytes.size() > write_buffer_size) {
      file_.write_at(offset, bytes);
      buffer_offset_ += bytes.size();
    } else {
      buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
    }
    return offset;
  }

  void reserve_sections(std::size_t count, std::size_t names_size) {
    sections_.reserve(count);
    names_.reserve(names_size);
  }

  /// Returns the section's index.
  std::uint32_t add_header(Elf64_Shdr section, std::string_view name) {
    section.sh_name = static_cast<std::uint32_t>(names_.size());
    names_.append(name).push_back('\0');
    sections_.push_back(section);
    return static_cast<std::uint32_t>(sections_.size() - 1);
  }

  void finish(Elf64_Ehdr header, const std::vector<AddedSection>& added) {
    for (const AddedSection& section : added) {
      add_header({.sh_type = static_cast<std::uint32_t>(section.type),
                  .sh_addr = section.address,
                  .sh_offset = write_bytes(section.contents),
                  .sh_size = section.contents.size()},
                 get_section_name(section.type));
    }
    const std::uint32_t names_index = add_header({.sh_type = SHT_STRTAB}, ".shstrtab");
    sections_.back().sh_offset = write_bytes(as_bytes(names_));
    sections_.back().sh_size = names_.size();
    set_section_count(header, sections_, names_index);
    header.e_shoff =
        write_bytes({reinterpret_cast<const std::uint8_t*>(sections_.data()), sections_.size() * sizeof(Elf64_Shdr)});
    flush_buffer();
    // NFS reports a failed write only at close(). The header comes last, since it makes the new table the valid one.
    if (close(dup(file_.descriptor())) != 0) throw_system_error("cannot write it");
    file_.write_at(0, bytes_of(header));
    if (close(dup(file_.descriptor())) != 0) throw_system_error("cannot write it");
  }

 private:
  void flush_buffer() {
    file_.write_at(buffer_offset_, buffer_);
    buffer_offset_ += buffer_.size();
    buffer_.clear();
  }

  const File& file_;
  std::uint64_t buffer_offset_;
  std::vector<std::uint8_t> buffer_;
  std::vector<Elf64_Shdr> sections_ = {Elf64_Shdr{}};
  std::string names_ = std::string(1, '\0');
};

/// Passes the sections of `dump` to `writer`, with their contents if `should_copy_contents`. Returns the ELF header.
Elf64_Ehdr copy_sections(const ByteSource& dump, DumpWriter& writer, bool should_copy_contents,
                         const std::set<std::uint32_t>& pruned_lane_tables) {
  constexpr std::size_t spare_section_count = 1 << 16;
  const SectionTable table = locate_table(dump);
  const Blob mapping = dump.map(0, dump.size());
  ByteReader file(mapping.bytes(), "the dump");
  const auto read_header = [&](std::uint64_t index) {
    return file.seek(table.offset + index * sizeof(Elf64_Shdr)).read<Elf64_Shdr>();
  };
  const auto get_contents = [&](const Elf64_Shdr& section) {
    return file.seek(section.sh_offset).take(section.sh_size);
  };
  ByteReader names(get_contents(read_header(table.names_index)), "the section names");
  writer.reserve_sections(table.count + spare_section_count, 2 * names.remaining());

  std::vector<std::uint32_t> new_indexes(table.count);
  for (std::uint32_t index = 1; index < table.count; ++index) {
    Elf64_Shdr section = read_header(index);
    const bool is_pruned =
        SectionType{section.sh_type} == SectionType::local_memory && pruned_lane_tables.contains(section.sh_link);
    if (is_pruned || index == table.names_index) continue;
    if (section.sh_link >= index) file.fail("a section precedes its parent");
    section.sh_link = new_indexes[section.sh_link];
    if (should_copy_contents) section.sh_offset = writer.write_bytes(get_contents(section));
    new_indexes[index] = writer.add_header(section, names.seek(section.sh_name).c_string());
  }
  return file.seek(0).read<Elf64_Ehdr>();
}

template <class WriteContents>
void replace_file(const std::string& path, WriteContents write_contents) {
  const std::string temporary_path = make_temporary_path(path);
  const File file(open(temporary_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file.descriptor() < 0) throw_system_error("cannot create a file beside it");
  try {
    DumpWriter writer(file, sizeof(Elf64_Ehdr));
    write_contents(writer);
    if (rename(temporary_path.c_str(), path.c_str()) != 0) throw_system_error("cannot replace it");
  } catch (...) {
    unlink(temporary_path.c_str());
    throw;
  }
}

}  // namespace

std::string make_temporary_path(const std::string& path) {
  // A dump's name may be near the length limit.
  const std::string_view name = base_name(path);
  return format_text("{}.gpucore-{:x}.tmp", path.substr(0, path.size() - name.size()),
                     std::hash<std::string_view>()(name));
}

void rewrite_dump(const std::string& path, const ByteSource& dump, const std::vector<AddedSection>& added,
                  const std::set<std::uint32_t>& pruned_lane_tables) {
  replace_file(
      path, [&](DumpWriter& writer) { writer.finish(copy_sections(dump, writer, true, pruned_lane_tables), added); });
}

void append_to_dump(const std::string& path, const ByteSource& dump, const std::vector<AddedSection>& added) {
  const File file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (file.descriptor() < 0) throw_system_error("cannot open it for writing");
  DumpWriter writer(file, dump.size());
  writer.finish(copy_sections(dump, writer, false, {}), added);
}

void write_crash_file(const std::string& path, const std::vector<AddedSection>& added) {
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_CORE,
                          .e_machine = dump_format::cuda_machine,
                          .e_version = EV_CURRENT,
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr)};
  replace_file(path, [&](DumpWriter& writer) { writer.finish(header, added); });
}

}  // namespace gpucore::capture
