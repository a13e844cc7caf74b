// A program or library in the process's memory, and the files on this machine that describe it.
#pragma once

#include "gpucore/host_report.hpp"
#include "host/file_finder.hpp"

struct Dwarf;
struct Dwarf_CFI_s;

namespace gpucore::host {

enum class ModuleKind {
  driver,        ///< libcuda and what it loads.
  cuda_runtime,  ///< libcudart
  system,        ///< The C and C++ libraries, the loader and the vDSO.
  other,
};

/// The driver proper. It keeps frame pointers, though the libraries that it loads do not.
inline constexpr std::string_view driver_library = "libcuda.so";

/// By a module's path or file name.
ModuleKind kind_of_module(std::string_view path);

/// What the core says of a module.
struct ModuleImage {
  RequestedFile identity;
  Address start = 0;
  Address end = 0;
  Address bias = 0;                  ///< An address in memory, less the same address in the file.
  std::vector<Elf64_Phdr> segments;  ///< Empty if the core lacks the module's header.

  /// The loaded segment that holds an address in memory, or null. It may reach past `end`, into the .bss.
  const Elf64_Phdr* segment_at(Address address) const;
};

/// Its files are looked for when they are first needed. What is null is not at hand.
class LoadedModule : public ModuleImage {
 public:
  /// `file` is for a module that lies whole in the core.
  LoadedModule(ModuleImage image, FileFinder& finder, std::unique_ptr<ElfFile> file = nullptr);

  std::string_view name() const;
  ModuleKind kind() const { return kind_of_module(identity.path); }

  const ElfFile* file() const;
  Dwarf* dwarf() const;

  /// From .eh_frame.
  Dwarf_CFI_s* unwind_table() const;

  /// As ElfFile::functions_at, but with addresses in memory, and from the debug file too.
  std::vector<FunctionSymbol> functions_at(std::span<const Address> addresses) const;

  HostModule summary() const;

 private:
  struct Release {
    void operator()(Dwarf* dwarf) const;
    void operator()(Dwarf_CFI_s* table) const;
  };

  const ElfFile* debug_file() const;
  bool attach_shared_dwarf(Dwarf* dwarf) const;

  FileFinder* finder_;
  mutable std::optional<FoundFile> found_;
  mutable std::optional<std::unique_ptr<ElfFile>> separate_debug_file_;
  mutable std::unique_ptr<ElfFile> shared_debug_file_;
  mutable std::unique_ptr<Dwarf, Release> shared_dwarf_;
  mutable std::optional<std::unique_ptr<Dwarf, Release>> dwarf_;
  mutable std::optional<std::unique_ptr<Dwarf_CFI_s, Release>> unwind_table_;
};

}  // namespace gpucore::host
