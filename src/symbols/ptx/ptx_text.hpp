// The PTX that the assembler keeps in a cubin built with line information.
#pragma once

#include "symbols/cubin.hpp"

namespace gpucore {

/// The lines of one PTX section, where each ends in a NUL.
std::vector<std::string_view> ptx_lines(Bytes section);

/// A cubin has one PTX section, or one for each unit that it was linked from, or none.
std::vector<Bytes> ptx_sections(const Cubin& cubin);

/// Finds single lines of ptx_lines() without splitting the section, which has tens of thousands under -G.
class PtxLineIndex {
 public:
  explicit PtxLineIndex(Bytes section) : section_(section) {}

  /// `index` counts from 0. Empty if the section has no such line.
  std::string_view find_line(std::size_t index);

 private:
  Bytes section_;
  std::vector<std::size_t> line_counts_{0};  ///< The NULs before each block that has been reached.
};

}  // namespace gpucore
