#include "host/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <gelf.h>

#include <algorithm>

#include "gpucore/error.hpp"
#include "host/paths.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "io/input_tracker.hpp"

namespace gpucore::host {
namespace {

/// Of several names for one function, the public one is the best known: pthread_kill, not __GI___pthread_kill.
bool is_better_name(std::string_view name, std::string_view than) {
  const auto rank = [](std::string_view text) { return std::pair(text.find_first_not_of('_'), text.size()); };
  return rank(name) < rank(than);
}

}  // namespace

std::vector<Note> parse_notes(Bytes bytes, std::uint64_t alignment) {
  const std::uint64_t unit = alignment == 8 ? 8 : 4;
  const auto aligned = [unit](std::uint64_t offset) { return (offset + unit - 1) / unit * unit; };
  std::vector<Note> notes;
  ByteReader reader(bytes, "the notes");
  while (reader.remaining() >= sizeof(Elf64_Nhdr)) {
    const auto header = reader.read<Elf64_Nhdr>();
    const std::uint64_t data_start = aligned(reader.offset() + header.n_namesz);
    if (header.n_namesz == 0 || data_start + header.n_descsz > bytes.size()) break;
    const std::string_view owner = as_text(reader.take(header.n_namesz));
    notes.push_back({owner.substr(0, owner.find('\0')), header.n_type, reader.seek(data_start).take(header.n_descsz)});
    reader.seek(std::min<std::uint64_t>(aligned(reader.offset()), bytes.size()));
  }
  return notes;
}

std::string build_id_text(Bytes id) {
  std::string text;
  for (const std::uint8_t byte : id) text += format_text("{:02x}", byte);
  return text;
}

void ElfFile::Release::operator()(Elf* elf) const { elf_end(elf); }

ElfFile::ElfFile(Blob image, std::string path) : image_(std::move(image)), path_(std::move(path)) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_memory(reinterpret_cast<char*>(image_.bytes().data()), image_.bytes().size()));
  if (gelf_getehdr(elf(), &header_) == nullptr) throw Error(ErrorKind::corrupt, "its ELF header is damaged");
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error(ErrorKind::foreign, "it is not of a little-endian 64-bit machine");
  }
  std::size_t count = 0;
  elf_getphdrnum(elf(), &count);
  for (Elf64_Phdr segment;
       segments_.size() < count && gelf_getphdr(elf(), static_cast<int>(segments_.size()), &segment) != nullptr;) {
    segments_.push_back(segment);
  }
}

std::unique_ptr<ElfFile> ElfFile::try_open(const std::string& path) {
  if (!is_regular_file(path)) return nullptr;
  try {
    const auto source = file_source(File::open_candidate(path));
    auto file = std::make_unique<ElfFile>(source->map(0, source->size()), path);
    record_input(path);
    return file;
  } catch (const Error&) {
    return nullptr;
  }
}

std::string ElfFile::build_id() const {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf(), &id);
  return size > 0 ? build_id_text(Bytes(static_cast<const std::uint8_t*>(id), size)) : "";
}

Bytes ElfFile::constant_bytes(Address address) const {
  for (const Elf64_Phdr& segment : segments_) {
    const std::uint64_t within = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0 || within >= segment.p_filesz) continue;
    if (segment.p_offset > image().size() || segment.p_filesz > image().size() - segment.p_offset) return {};
    return image().subspan(segment.p_offset + within, segment.p_filesz - within);
  }
  return {};
}

std::vector<ElfFile::Section> ElfFile::sections() const {
  std::vector<Section> sections;
  std::size_t names = 0;
  elf_getshdrstrndx(elf(), &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf(), section)) != nullptr;) {
    Elf64_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type == SHT_NOBITS) continue;
    const char* name = elf_strptr(elf(), names, header.sh_name);
    sections.push_back({name != nullptr ? name : "", header, elf_ndxscn(section)});
  }
  return sections;
}

std::string_view ElfFile::section_name_at(Address address) const {
  for (const Section& section : sections()) {
    const bool is_loaded = (section.header.sh_flags & SHF_ALLOC) != 0;
    if (is_loaded && address - section.header.sh_addr < section.header.sh_size) return section.name;
  }
  return {};
}

bool ElfFile::has_section(std::string_view name) const {
  return std::ranges::any_of(sections(), [name](const Section& section) { return section.name == name; });
}

std::vector<FunctionSymbol> ElfFile::functions_at(std::span<const Address> addresses) const {
  std::vector<FunctionSymbol> found(addresses.size());
  for (const Section& section : sections()) {
    if (section.header.sh_type != SHT_SYMTAB && section.header.sh_type != SHT_DYNSYM) continue;
    const Elf_Data* data = elf_getdata(elf_getscn(elf(), section.index), nullptr);
    if (data == nullptr || data->d_buf == nullptr) continue;
    ByteReader reader(Bytes(static_cast<const std::uint8_t*>(data->d_buf), data->d_size), "the symbol table");
    while (reader.remaining() >= sizeof(Elf64_Sym)) {
      const auto symbol = reader.read<Elf64_Sym>();
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      for (auto at = std::ranges::lower_bound(addresses, symbol.st_value);
           at != addresses.end() && *at - symbol.st_value < symbol.st_size; ++at) {
        const char* name = elf_strptr(elf(), section.header.sh_link, symbol.st_name);
        FunctionSymbol& best = found[at - addresses.begin()];
        const std::string_view versioned = name != nullptr ? name : "";
        const std::string_view plain = versioned.substr(0, versioned.find('@'));
        if (is_better_name(plain, best.name)) best = {plain, symbol.st_value};
      }
    }
  }
  return found;
}

}  // namespace gpucore::host
