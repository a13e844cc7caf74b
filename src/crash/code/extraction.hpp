// Saves a dump's cubins and their PTX as files.
#pragma once

#include "crash/code/modules.hpp"

namespace gpucore {

enum class ExtractedKind {
  cubin,            ///< As it was built, which NVIDIA's tools read.
  relocated_cubin,  ///< As it was loaded, with the addresses of the dump.
  ptx,
};

struct ExtractedFile {
  std::size_t module = 0;
  ExtractedKind kind = ExtractedKind::cubin;
  std::string path;
  std::uint64_t size = 0;
};

struct Extraction {
  std::vector<ExtractedFile> files;
  std::vector<std::string> notes;  ///< What the dump lacks.
};

/// Writes into `output_directory`, which is created if absent. No name comes from the dump and no link is followed, so
/// nothing is written anywhere else.
Extraction extract_modules(const Dump& dump, std::span<const IndexedModule> modules,
                           const std::string& output_directory);

}  // namespace gpucore
