// Joins a cubin's symbols, line tables and DWARF scopes into frames. Cubin is its only user.
#pragma once

#include <map>

#include "symbols/dwarf/inline_tree.hpp"
#include "symbols/dwarf/line_table.hpp"
#include "symbols/ptx/ptx_text.hpp"

namespace gpucore {

class SourceIndex {
 public:
  explicit SourceIndex(const Cubin& cubin);

  const std::vector<SourceFrame>& frames_at(Address pc);
  std::optional<PtxLine> ptx_line_at(Address pc);

 private:
  std::vector<SourceFrame> find_frames(const Function& function, Address pc);
  PtxLineIndex& get_ptx_text(std::string_view section_name);

  const Cubin& cubin_;
  LineTable source_lines_;
  InlineTree inline_tree_;
  std::optional<LineTable> ptx_lines_;
  std::map<Address, std::vector<SourceFrame>> frames_;
  std::map<std::string_view, PtxLineIndex> ptx_texts_;
};

}  // namespace gpucore
