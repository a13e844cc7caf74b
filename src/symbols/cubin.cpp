#include "symbols/cubin.hpp"

#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <tuple>

#include "formats/cubin_records.hpp"
#include "formats/dump_rows.hpp"
#include "formats/gpu_dwarf.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "symbols/source_index.hpp"

namespace gpucore {
namespace {

[[noreturn]] void throw_elf_error() {
  throw Error(ErrorKind::corrupt, format_text("its ELF tables are damaged ({})", elf_errmsg(-1)));
}

std::uint32_t architecture_of(const GElf_Ehdr& header) {
  const bool moved = header.e_ident[EI_ABIVERSION] >= cubin_format::abi_with_moved_architecture;
  return static_cast<std::uint8_t>(moved ? header.e_flags >> 8 : header.e_flags);
}

Bytes part_or_nothing(Bytes bytes, std::uint64_t offset, std::uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.subspan(offset, size) : Bytes{};
}

template <class Row>
Row row_or_zeroes(Bytes table, std::uint64_t index) {
  const Bytes bytes = part_or_nothing(table, index * sizeof(Row), sizeof(Row));
  return bytes.empty() ? Row{} : ByteReader(bytes, "a cubin's table").read<Row>();
}

}  // namespace

std::string_view string_at(Bytes table, std::uint64_t offset) {
  if (offset >= table.size()) return {};
  const std::string_view rest = as_text(table.subspan(offset));
  return rest.substr(0, rest.find('\0'));
}

void Cubin::Release::operator()(Elf* elf) const { elf_end(elf); }
void Cubin::Release::operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }

Cubin::Cubin(Blob image, ProblemSink problems) : image_(std::move(image)), problems_(std::move(problems)) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  elf_.reset(elf_memory(reinterpret_cast<char*>(image_.bytes().data()), image_.bytes().size()));
  GElf_Ehdr header;
  if (!elf_ || gelf_getehdr(elf(), &header) == nullptr) throw_elf_error();
  if (header.e_machine != dump_format::cuda_machine || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error(ErrorKind::foreign, "it is not a 64-bit cubin");
  }
  architecture_ = architecture_of(header);
  read_sections();
}

Cubin::~Cubin() = default;

void Cubin::read_sections() {
  std::size_t count = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf(), &count) != 0 || elf_getshdrstrndx(elf(), &names) != 0) throw_elf_error();
  if (names >= count) throw Error(ErrorKind::corrupt, "its section table is missing");
  sections_.reserve(count);
  std::optional<GElf_Shdr> symbols;
  for (std::uint32_t index = 0; index < count; ++index) {
    GElf_Shdr row;
    if (gelf_getshdr(elf_getscn(elf(), index), &row) == nullptr) throw_elf_error();
    const Bytes bytes = row.sh_type == SHT_NOBITS ? Bytes{} : part_or_nothing(image(), row.sh_offset, row.sh_size);
    sections_.push_back({index, row.sh_type, row.sh_flags, row.sh_info, row.sh_addr, row.sh_size, bytes});
    section_name_offsets_.push_back(row.sh_name);
    // The names of a library's thousands of functions take megabytes, which a search by name should not touch.
    const bool is_of_one_function = (row.sh_flags & (SHF_EXECINSTR | SHF_INFO_LINK)) != 0 && row.sh_type != SHT_NOTE;
    if (!is_of_one_function) shared_sections_.push_back(index);
    if (row.sh_type == SHT_SYMTAB && !symbols) {
      symbols = row;
      symbol_table_ = bytes;
    }
    if (row.sh_type == SHT_SYMTAB_SHNDX && large_section_indexes_.empty()) large_section_indexes_ = bytes;
  }
  section_names_ = sections_[names].bytes;
  if (symbols && symbols->sh_link < count) symbol_names_ = sections_[symbols->sh_link].bytes;
}

DebugLevel Cubin::debug_level() const {
  // Some compilers write .debug_info for inlining alone; variables need the register map too.
  if (section(".debug_info") != nullptr && section(formats::register_map_section) != nullptr) return DebugLevel::full;
  return section_bytes(cubin_format::source_lines_section).empty() ? DebugLevel::none : DebugLevel::lines;
}

std::string_view Cubin::section_name(std::uint32_t index) const {
  return index < sections_.size() ? string_at(section_names_, section_name_offsets_[index]) : std::string_view{};
}

const CubinSection* Cubin::section(std::string_view name) const {
  const auto found =
      std::ranges::find(shared_sections_, name, [&](std::uint32_t index) { return section_name(index); });
  return found == shared_sections_.end() ? nullptr : &sections_[*found];
}

Bytes Cubin::section_bytes(std::string_view name) const {
  const CubinSection* found = section(name);
  return found != nullptr ? found->bytes : Bytes{};
}

std::vector<Relocation> Cubin::relocations(std::uint32_t section) const {
  std::vector<Relocation> found;
  for (const CubinSection& table : sections_) {
    if (table.info != section || (table.type != SHT_RELA && table.type != SHT_REL)) continue;
    const bool has_addends = table.type == SHT_RELA;
    ByteReader reader(table.bytes, "a cubin's relocations");
    while (reader.remaining() >= (has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel))) {
      const auto row = reader.read<Elf64_Rel>();
      found.push_back({row.r_offset, static_cast<std::uint32_t>(ELF64_R_TYPE(row.r_info)),
                       static_cast<std::uint32_t>(ELF64_R_SYM(row.r_info)),
                       has_addends ? reader.read<std::int64_t>() : 0});
    }
  }
  return found;
}

const std::vector<Relocation>& Cubin::sorted_relocations(std::uint32_t section) const {
  const auto [entry, is_new] = sorted_relocations_.try_emplace(section);
  if (is_new) {
    entry->second = relocations(section);
    std::ranges::sort(entry->second, {}, &Relocation::offset);
  }
  return entry->second;
}

std::uint32_t Cubin::symbol_count() const { return symbol_table_.size() / sizeof(Elf64_Sym); }

std::string_view Cubin::symbol_name(std::uint32_t index) const {
  return string_at(symbol_names_, row_or_zeroes<Elf64_Sym>(symbol_table_, index).st_name);
}

Symbol Cubin::nameless_symbol(std::uint32_t index) const {
  const auto row = row_or_zeroes<Elf64_Sym>(symbol_table_, index);
  const unsigned type = ELF64_ST_TYPE(row.st_info);
  const std::uint32_t section =
      row.st_shndx == SHN_XINDEX ? row_or_zeroes<std::uint32_t>(large_section_indexes_, index) : row.st_shndx;
  return {.address = row.st_value,
          .size = row.st_size,
          .index = index,
          .section = section < sections_.size() ? section : 0,
          .is_function = type == STT_FUNC,
          .is_variable = type == STT_OBJECT || type == cubin_format::variable_symbol,
          .is_kernel = type == STT_FUNC && (row.st_other & cubin_format::entry_symbol) != 0,
          .is_local = ELF64_ST_BIND(row.st_info) == STB_LOCAL};
}

std::optional<Symbol> Cubin::symbol(std::uint32_t index) const {
  if (index >= symbol_count()) return std::nullopt;
  Symbol found = nameless_symbol(index);
  found.name = symbol_name(index);
  return found;
}

const std::vector<Symbol>& Cubin::symbols() const {
  if (!symbols_) {
    symbols_.emplace();
    for (std::uint32_t index = 0; index < symbol_count(); ++index) symbols_->push_back(*symbol(index));
  }
  return *symbols_;
}

std::vector<Symbol> Cubin::symbols_in(std::uint32_t section) const {
  std::vector<Symbol> found;
  for (std::uint32_t index = 0; index < symbol_count(); ++index) {
    if (section_of_symbol(index) == section) found.push_back(*symbol(index));
  }
  return found;
}

std::vector<std::uint32_t> Cubin::kernels() const {
  std::vector<std::uint32_t> found;
  for (std::uint32_t index = 0; index < symbol_count(); ++index) {
    const Symbol each = nameless_symbol(index);
    if (each.is_kernel && each.section != 0) found.push_back(index);
  }
  return found;
}

const std::vector<Function>& Cubin::loaded_functions() const {
  if (!loaded_functions_) {
    loaded_functions_.emplace();
    for (std::uint32_t index = 0; index < symbol_count(); ++index) {
      const Symbol found = nameless_symbol(index);
      const CubinSection& home = sections_[found.section];
      if (found.is_function && home.address != 0 && found.address >= home.address &&
          found.address - home.address < home.size) {
        loaded_functions_->push_back(found);
      }
    }
    std::ranges::sort(*loaded_functions_, [](const Function& left, const Function& right) {
      return std::tie(left.address, right.size, left.index) < std::tie(right.address, left.size, right.index);
    });
  }
  return *loaded_functions_;
}

const Function* Cubin::named(const Function* function) const {
  if (function == nullptr) return nullptr;
  Function& stored = (*loaded_functions_)[function - loaded_functions_->data()];
  if (stored.name.empty()) stored.name = symbol_name(stored.index);
  return function;
}

std::span<const Function> Cubin::functions_before(Address pc) const {
  const std::vector<Function>& functions = loaded_functions();
  const auto end = std::ranges::upper_bound(functions, pc, {}, &Function::address);
  if (end == functions.begin()) return {};
  const Address section_start = sections_[std::prev(end)->section].address;
  auto start = end;  // a section has few functions, and the caller visits them all
  while (start != functions.begin() && std::prev(start)->address >= section_start) --start;
  return {start, end};
}

const Function* Cubin::function_at(Address pc) const {
  const Function* smallest = nullptr;
  for (const Function& function : functions_before(pc)) {
    if (function.contains(pc) && (smallest == nullptr || function.size < smallest->size)) smallest = &function;
  }
  return named(smallest);
}

const Function* Cubin::outer_function_at(Address pc) const {
  for (const Function& function : functions_before(pc)) {
    if (function.contains(pc)) return named(&function);
  }
  return nullptr;
}

Bytes Cubin::code(const Function& function) const {
  const CubinSection& home = sections_.at(function.section);
  return home.address == 0 ? Bytes{} : part_or_nothing(home.bytes, function.address - home.address, function.size);
}

SourceIndex& Cubin::source_index() const {
  if (!source_index_) source_index_ = std::make_unique<SourceIndex>(*this);
  return *source_index_;
}

const std::vector<SourceFrame>& Cubin::frames_at(Address pc) const { return source_index().frames_at(pc); }

std::optional<PtxLine> Cubin::ptx_line_at(Address pc) const { return source_index().ptx_line_at(pc); }

Dwarf* Cubin::dwarf() const {
  if (dwarf_) return dwarf_->get();
  dwarf_.emplace();
  if (section_bytes(".debug_info").empty()) return nullptr;
  // libdw would open whatever file such a section names, and no CUDA compiler writes one.
  const auto names_a_file = [&](const CubinSection& each) {
    return section_name(each.index).find("debugaltlink") != std::string_view::npos;
  };
  if (std::ranges::any_of(sections_, names_a_file)) {
    add_problem("its debug information refers to another file");
    return nullptr;
  }
  dwarf_->reset(dwarf_begin_elf(elf(), DWARF_C_READ, nullptr));
  if (!*dwarf_) add_problem(format_text("its debug information is damaged ({})", dwarf_errmsg(-1)));
  return dwarf_->get();
}

void Cubin::add_problem(const std::string& problem) const {
  if (problems_) problems_(problem);
}

}  // namespace gpucore
