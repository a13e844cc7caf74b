#include "host/loaded_module.hpp"

#include <elfutils/libdwelf.h>

#include <algorithm>

#include "host/paths.hpp"
#include "io/format.hpp"

namespace gpucore::host {
namespace {

/// Where GNU tools look for the file that .gnu_debuglink names.
std::vector<std::string> debug_links(const ElfFile& file, const std::string& recorded_path) {
  GElf_Word checksum = 0;
  const char* name = dwelf_elf_gnu_debuglink(file.elf(), &checksum);
  if (name == nullptr) return {};
  const std::string directory = get_directory(file.path());
  return {directory + name, directory + ".debug/" + name, "/usr/lib/debug" + get_directory(recorded_path) + name};
}

}  // namespace

ModuleKind kind_of_module(std::string_view path) {
  const auto is_any = [name = base_name(path)](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [name](std::string_view prefix) { return name.starts_with(prefix); });
  };
  if (is_any({driver_library, "libcudadebugger.so", "libnvidia-"})) return ModuleKind::driver;
  if (is_any({"libcudart.so", "libcudart-"})) return ModuleKind::cuda_runtime;
  if (is_any({"libc.so", "libc-2", "libpthread", "librt.so", "librt-2", "libdl.so", "libdl-2", "libm.so", "libm-2",
              "libstdc++", "libc++", "libgcc_s", "ld-linux", "ld-2", "[vdso]"})) {
    return ModuleKind::system;
  }
  return ModuleKind::other;
}

const Elf64_Phdr* ModuleImage::segment_at(Address address) const {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD && address - bias - segment.p_vaddr < segment.p_memsz) return &segment;
  }
  return nullptr;
}

void LoadedModule::Release::operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }

void LoadedModule::Release::operator()(Dwarf_CFI* table) const { dwarf_cfi_end(table); }

LoadedModule::LoadedModule(ModuleImage image, FileFinder& finder, std::unique_ptr<ElfFile> file)
    : ModuleImage(std::move(image)), finder_(&finder) {
  if (!file) return;
  found_ = {std::move(file)};
  separate_debug_file_ = nullptr;
}

std::string_view LoadedModule::name() const { return base_name(identity.path); }

const ElfFile* LoadedModule::file() const {
  if (!found_) found_ = finder_->find_module(identity);
  return found_->file.get();
}

const ElfFile* LoadedModule::debug_file() const {
  if (!separate_debug_file_) {
    const ElfFile* own = file();
    if (own != nullptr && own->has_section(".debug_info")) return own;
    separate_debug_file_ = finder_->find_debug_file(
        identity.build_id, own != nullptr ? debug_links(*own, identity.path) : std::vector<std::string>());
  }
  return separate_debug_file_->get();
}

/// dwz moves what several files share into one more. Left alone, libdw would open that by name, unchecked.
bool LoadedModule::attach_shared_dwarf(Dwarf* dwarf) const {
  const char* name = nullptr;
  const void* id = nullptr;
  const ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);
  if (id_size <= 0) return id_size == 0;
  shared_debug_file_ = finder_->find_debug_file(build_id_text(Bytes(static_cast<const std::uint8_t*>(id), id_size)),
                                                {name[0] == '/' ? name : get_directory(debug_file()->path()) + name});
  if (shared_debug_file_) shared_dwarf_.reset(dwarf_begin_elf(shared_debug_file_->elf(), DWARF_C_READ, nullptr));
  if (shared_dwarf_) dwarf_setalt(dwarf, shared_dwarf_.get());
  return shared_dwarf_ != nullptr;
}

Dwarf* LoadedModule::dwarf() const {
  if (!dwarf_) {
    dwarf_.emplace(debug_file() != nullptr ? dwarf_begin_elf(debug_file()->elf(), DWARF_C_READ, nullptr) : nullptr);
    if (*dwarf_ && !attach_shared_dwarf(dwarf_->get())) dwarf_->reset();
  }
  return dwarf_->get();
}

Dwarf_CFI* LoadedModule::unwind_table() const {
  if (!unwind_table_) unwind_table_.emplace(file() != nullptr ? dwarf_getcfi_elf(file()->elf()) : nullptr);
  return unwind_table_->get();
}

std::vector<FunctionSymbol> LoadedModule::functions_at(std::span<const Address> addresses) const {
  const ElfFile* symbols = debug_file() != nullptr && debug_file()->has_section(".symtab") ? debug_file() : file();
  if (symbols == nullptr) return std::vector<FunctionSymbol>(addresses.size());
  std::vector<Address> in_file(addresses.begin(), addresses.end());
  for (Address& address : in_file) address -= bias;
  std::vector<FunctionSymbol> functions = symbols->functions_at(in_file);
  for (FunctionSymbol& function : functions) function.start += bias;
  return functions;
}

HostModule LoadedModule::summary() const {
  HostModule summary{.path = identity.path, .build_id = identity.build_id, .start = start, .end = end};
  if (!found_) return summary;
  summary.file = found_->file ? found_->file->path() : found_->different;
  summary.status = found_->file           ? ModuleStatus::found
                   : summary.file.empty() ? ModuleStatus::missing
                                          : ModuleStatus::different;
  if (separate_debug_file_ && *separate_debug_file_) summary.debug_file = (*separate_debug_file_)->path();
  return summary;
}

}  // namespace gpucore::host
