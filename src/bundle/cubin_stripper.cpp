#include "bundle/cubin_stripper.hpp"

#include <elf.h>

#include <algorithm>
#include <array>

#include "bundle/section_writer.hpp"
#include "formats/cubin_records.hpp"
#include "formats/launch_constants.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "sass/instruction.hpp"
#include "symbols/ptx/ptx_text.hpp"
#include "symbols/string_constants.hpp"

namespace gpucore {
namespace {

/// The module-wide sections that are copied unchanged, by the start of their names. They hold no code and no data.
constexpr std::array<std::string_view, 7> metadata_section_prefixes = {
    ".debug_", ".nv_debug_", ".nv.info", ".nv.compat", ".nv.callgraph", ".nv.prototype", ".nv.rel.action"};

/// The directives that start a module-level PTX declaration or definition.
constexpr std::array<std::string_view, 9> ptx_item_directives = {".visible", ".weak",   ".extern", ".common", ".func",
                                                                 ".entry",   ".global", ".const",  ".section"};

/// Replaces each byte of a removed initial value. NULs are kept, since StringConstants finds strings by their sizes.
constexpr std::uint8_t removed_byte = '?';

constexpr std::size_t cubin_section_alignment = 128;

bool has_any_prefix(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [text](std::string_view prefix) { return text.starts_with(prefix); });
}

/// What the kept code refers to, outside its own sections.
struct CodeReferences {
  std::set<const char*> ptx_lines;  ///< The addresses of their text in the cubin's image.
  std::set<std::string> strings;
};

void collect_address_slots(const sass::Instruction& instruction, std::set<std::uint64_t>& slots) {
  for (const sass::Operand& source : instruction.sources) {
    if (source.kind == sass::OperandKind::constant && source.number == launch_format::address_bank)
      slots.insert(source.value / sizeof(Address));
  }
  for (const sass::MemoryAccess& access : instruction.accesses) {
    if (access.space == AddressSpace::constant && access.bank == launch_format::address_bank)
      slots.insert(access.offset / sizeof(Address));
  }
}

CodeReferences collect_references(const Dump& dump, const Module& module, const Cubin& cubin,
                                  const std::set<std::uint32_t>& code_sections) {
  CodeReferences references;
  std::set<std::uint64_t> address_slots;
  std::set<std::uint32_t> symbol_indexes;
  for (const std::uint32_t index : code_sections) {
    const CubinSection& section = cubin.sections().at(index);
    for (const Relocation& relocation : cubin.relocations(index)) symbol_indexes.insert(relocation.symbol);
    for (std::size_t offset = 0; offset + sass::instruction_size <= section.bytes.size();
         offset += sass::instruction_size) {
      const Address pc = section.address + offset;
      collect_address_slots(
          sass::decode(section.bytes.subspan(offset, sass::instruction_size), cubin.architecture(), pc), address_slots);
      if (const std::optional<PtxLine> line = cubin.ptx_line_at(pc)) references.ptx_lines.insert(line->text.data());
    }
  }
  if (const CubinSection* bank = cubin.section(launch_format::address_bank_section)) {
    for (const Relocation& relocation : cubin.relocations(bank->index)) {
      if (address_slots.contains(relocation.offset / sizeof(Address))) symbol_indexes.insert(relocation.symbol);
    }
  }
  StringConstants constants(dump, {.cubin = &cubin, .module = &module});
  for (const std::uint32_t index : symbol_indexes) {
    const std::optional<Symbol> symbol = cubin.symbol(index);
    if (!symbol || !symbol->is_variable) continue;
    const std::vector<std::string>& texts = constants.possible_texts(symbol->address);
    references.strings.insert(texts.begin(), texts.end());
  }
  return references;
}

/// Empties the lines of each module-level item that has no line in `used_lines`. Line numbers do not change.
std::vector<std::uint8_t> strip_ptx(Bytes section, const std::set<const char*>& used_lines) {
  const std::vector<std::string_view> lines = ptx_lines(section);
  const auto starts_item = [](std::string_view line) {
    return has_any_prefix(line.substr(std::min(line.size(), line.find_first_not_of(" \t"))), ptx_item_directives);
  };
  const auto is_used = [&](std::string_view line) { return used_lines.contains(line.data()); };
  std::vector<std::uint8_t> stripped;
  for (auto item = lines.begin(); item != lines.end();) {
    const auto next_item = std::find_if(item + 1, lines.end(), starts_item);
    const bool is_preamble = !starts_item(*item);  // .version, .target and .address_size
    const bool is_kept = is_preamble || std::any_of(item, next_item, is_used);
    for (; item != next_item; ++item) {
      if (is_kept) stripped.insert(stripped.end(), item->begin(), item->end());
      stripped.push_back(0);
    }
  }
  return stripped;
}

std::vector<std::uint8_t> strip_initial_values(Bytes section, const std::set<std::string>& used_strings) {
  const std::string_view values = as_text(section);
  std::vector<std::uint8_t> stripped(section.size());
  std::ranges::transform(section, stripped.begin(), [](std::uint8_t byte) { return byte != 0 ? removed_byte : byte; });
  for (const std::string& text : used_strings) {
    const std::string terminated = text + '\0';
    for (std::size_t at = values.find(terminated); !text.empty() && at != std::string_view::npos;
         at = values.find(terminated, at + 1))
      std::ranges::copy(text, stripped.begin() + static_cast<std::ptrdiff_t>(at));
  }
  return stripped;
}

/// An allow-list, so that a section of an unknown kind, such as another encoding of the code, is removed.
bool is_section_kept(const Cubin& cubin, const CubinSection& section, const std::set<std::uint32_t>& code_sections) {
  const std::string_view name = cubin.section_name(section.index);
  if ((section.flags & SHF_EXECINSTR) != 0) return code_sections.contains(section.index);
  if (section.type == SHT_STRTAB || section.type == SHT_SYMTAB || section.type == SHT_SYMTAB_SHNDX ||
      section.type == SHT_NOTE)
    return true;
  const bool is_relocation = section.type == SHT_REL || section.type == SHT_RELA;
  if (!is_relocation && (section.flags & SHF_INFO_LINK) == 0) {
    return has_any_prefix(name, metadata_section_prefixes) || name == launch_format::address_bank_section ||
           name == cubin_format::initial_values_section;
  }
  if (code_sections.contains(section.info)) return true;
  if (!is_relocation || section.info >= cubin.sections().size()) return false;
  const CubinSection& target = cubin.sections()[section.info];
  return target.type != SHT_REL && target.type != SHT_RELA && is_section_kept(cubin, target, code_sections);
}

/// A removed section keeps its header, so that no index changes. As in a separate debug file, one that occupies memory
/// becomes SHT_NOBITS with its size. There are no program headers.
std::vector<std::uint8_t> write_stripped_cubin(const Cubin& cubin, const std::set<std::uint32_t>& code_sections,
                                               const CodeReferences& references) {
  ByteReader reader(cubin.image(), "a cubin's section table");
  auto header = reader.read<Elf64_Ehdr>();
  reader.seek(header.e_shoff);
  std::vector<std::uint8_t> file(sizeof header);
  const auto append_bytes = [&file](Bytes bytes, std::size_t alignment) {
    const std::size_t offset = (file.size() + alignment - 1) / alignment * alignment;
    file.resize(offset);
    file.insert(file.end(), bytes.begin(), bytes.end());
    return offset;
  };

  std::vector<Elf64_Shdr> rows;
  std::uint64_t source_size = 0;
  for (const CubinSection& section : cubin.sections()) {
    Elf64_Shdr& row = rows.emplace_back(reader.read<Elf64_Shdr>());
    if (row.sh_type == SHT_NULL) continue;
    row.sh_offset = sizeof header;
    if (row.sh_type == SHT_NOBITS) continue;
    if (!is_section_kept(cubin, section, code_sections)) {
      if ((row.sh_flags & SHF_ALLOC) != 0) row.sh_type = SHT_NOBITS;
      if (row.sh_type != SHT_NOBITS) row.sh_size = 0;
      continue;
    }
    source_size += section.bytes.size();
    if (source_size > cubin.image().size())
      throw Error(ErrorKind::corrupt, "the sections of one of its cubins overlap");
    const std::string_view name = cubin.section_name(section.index);
    std::vector<std::uint8_t> bytes(section.bytes.begin(), section.bytes.end());
    if (name.starts_with(cubin_format::ptx_text_section)) bytes = strip_ptx(section.bytes, references.ptx_lines);
    if (name == cubin_format::initial_values_section) bytes = strip_initial_values(section.bytes, references.strings);
    row.sh_offset = append_bytes(bytes, std::clamp<std::size_t>(row.sh_addralign, 1, cubin_section_alignment));
    row.sh_size = bytes.size();
  }
  header.e_phoff = header.e_phnum = 0;
  header.e_shoff = append_bytes(bytes_of_all(rows), alignof(Elf64_Shdr));
  std::ranges::copy(bytes_of(header), file.begin());
  return file;
}

}  // namespace

std::vector<std::uint8_t> strip_cubin(const CodeMap& code, const Module& module,
                                      const std::set<std::uint32_t>& code_sections, bool is_original) {
  const Cubin* relocated = code.cubin(module);
  if (relocated == nullptr) return {};
  if (!is_original)
    return write_stripped_cubin(*relocated, code_sections,
                                collect_references(code.dump(), module, *relocated, code_sections));
  // Only the symbol table of an original cubin is read: it has the offsets of the string literals.
  const std::unique_ptr<Cubin> original = open_cubin(code.dump(), module, &Module::original_cubin);
  return original ? write_stripped_cubin(*original, {}, {}) : std::vector<std::uint8_t>();
}

void add_callee_sections(const Cubin& cubin, std::set<std::uint32_t>& code_sections) {
  std::vector<std::uint32_t> worklist(code_sections.begin(), code_sections.end());
  while (!worklist.empty()) {
    const std::uint32_t caller = worklist.back();
    worklist.pop_back();
    for (const Relocation& relocation : cubin.relocations(caller)) {
      const std::optional<Symbol> symbol = cubin.symbol(relocation.symbol);
      if (symbol && symbol->is_function && symbol->section != 0 && code_sections.insert(symbol->section).second)
        worklist.push_back(symbol->section);
    }
  }
}

}  // namespace gpucore
