#pragma once

#include <array>
#include <vector>

#include "io/file.hpp"

namespace gpucore {

/// Turns runs of small, ascending reads into large ones. A full GPU has 8,448 lane tables, and a system call for each
/// costs three times as much as reading through them. Mapping the file is as fast, but counts all of it as memory.
class ReadAhead {
 public:
  /// False if the file ends first.
  bool read(const File& file, std::uint64_t offset, MutableBytes out);

 private:
  struct Window {
    std::uint64_t offset = 0;
    std::size_t size = 0;
    std::vector<std::uint8_t> bytes;
  };

  /// The one used last comes first. A dump is read at two offsets at once: its sections, and their headers.
  std::array<Window, 2> windows_;
};

}  // namespace gpucore
