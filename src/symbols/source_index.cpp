#include "symbols/source_index.hpp"

#include <algorithm>

#include "formats/cubin_records.hpp"
#include "symbols/ptx/ptx_text.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_inlined_calls = 256;

/// The lowest line of the rows that `belongs` accepts, in the same file as `place` and no later.
template <class Predicate>
std::uint32_t lowest_line(const LineSequence& sequence, FileLine place, Predicate belongs) {
  std::uint32_t lowest = place.line;
  for (const LineRow& row : sequence.rows) {
    if (row.file == place.file && row.line != 0 && row.line < lowest && belongs(row)) lowest = row.line;
  }
  return lowest;
}

std::uint32_t entry_line(const LineSequence& sequence, FileLine place, const Function& function) {
  const auto is_own = [&](const LineRow& row) { return row.call_row == 0 && function.contains(row.address); };
  const auto entry = std::ranges::find_if(sequence.rows, is_own);
  if (entry != sequence.rows.end() && entry->file == place.file && entry->line <= place.line) return entry->line;
  // The line is of a callee that is not marked as inlined, as in Triton's tables.
  return lowest_line(sequence, place, is_own);
}

SourceFrame frame_at(const FunctionLines& lines, std::string_view function, FileLine place) {
  const SourceFile* file = lines.program->file(place.file);
  return file != nullptr && place.line != 0 ? SourceFrame{function, file, place.line} : SourceFrame{function};
}

SourceFrame outermost_frame(const FunctionLines& lines, const Function& function, FileLine place) {
  SourceFrame frame = frame_at(lines, function.name, place);
  if (frame.file != nullptr) frame.first_line = entry_line(lines.sequence, place, function);
  return frame;
}

template <class Predicate>
SourceFrame inlined_frame(const FunctionLines& lines, std::string_view function, FileLine place, Predicate is_in_body) {
  SourceFrame frame = frame_at(lines, function, place);
  if (frame.file != nullptr) frame.first_line = lowest_line(lines.sequence, place, is_in_body);
  frame.inlined = true;
  return frame;
}

std::vector<SourceFrame> frames_from_rows(const FunctionLines& lines, const Function& function, const LineRow* row,
                                          Bytes names) {
  std::vector<SourceFrame> frames;
  for (; row->call_row != 0; row = &lines.sequence.rows[row->call_row - 1]) {
    if (frames.size() == max_inlined_calls) continue;
    const auto is_in_body = [&](const LineRow& other) { return other.call_row != 0 && other.name == row->name; };
    frames.push_back(inlined_frame(lines, string_at(names, row->name), {row->file, row->line}, is_in_body));
  }
  frames.push_back(outermost_frame(lines, function, {row->file, row->line}));
  return frames;
}

std::vector<SourceFrame> frames_from_scopes(const FunctionLines& lines, const Function& function, const LineRow& row,
                                            std::vector<FunctionScope> scopes) {
  FileLine place{row.file, row.line};
  // nvcc counts the copying of arguments as part of an inlined callee, though its row is still the caller's.
  while (scopes.size() > 1 && row.address < scopes.back().start && place == scopes.back().call) scopes.pop_back();
  std::vector<SourceFrame> frames;
  for (; !scopes.empty(); scopes.pop_back()) {
    FunctionScope& scope = scopes.back();
    const auto is_in_body = [&](const LineRow& other) {
      return other.file == scope.declaration.file && other.line > scope.declaration.line;
    };
    frames.push_back(scopes.size() == 1 ? outermost_frame(lines, function, place)
                                        : inlined_frame(lines, scope.name, place, is_in_body));
    frames.back().scopes = std::move(scope.dies);
    place = scope.call;
  }
  return frames;
}

}  // namespace

SourceIndex::SourceIndex(const Cubin& cubin)
    : cubin_(cubin), source_lines_(cubin, cubin_format::source_lines_section), inline_tree_(cubin) {}

std::vector<SourceFrame> SourceIndex::find_frames(const Function& function, Address pc) {
  std::vector<FunctionScope> scopes = inline_tree_.scopes_at(function, pc);
  const FunctionLines* lines = source_lines_.lines_at(function, pc);
  if (lines == nullptr) {
    return {{.function = function.name, .scopes = scopes.empty() ? std::vector<std::uint64_t>{} : scopes.front().dies}};
  }
  // Where both describe inlining, the code is optimised, and only the rows follow the instructions as they were moved.
  const LineRow& row = lines->sequence.row_at(pc);
  if (row.call_row == 0 && !scopes.empty()) return frames_from_scopes(*lines, function, row, std::move(scopes));
  return frames_from_rows(*lines, function, &row,
                          row.call_row != 0 ? source_lines_.names_of(*lines->program) : Bytes{});
}

const std::vector<SourceFrame>& SourceIndex::frames_at(Address pc) {
  const auto [entry, is_new] = frames_.try_emplace(pc);
  if (const Function* function = is_new ? cubin_.function_at(pc) : nullptr) entry->second = find_frames(*function, pc);
  return entry->second;
}

PtxLineIndex& SourceIndex::get_ptx_text(std::string_view section_name) {
  const auto entry = ptx_texts_.find(section_name);
  if (entry != ptx_texts_.end()) return entry->second;
  return ptx_texts_.try_emplace(section_name, cubin_.section_bytes(section_name)).first->second;
}

std::optional<PtxLine> SourceIndex::ptx_line_at(Address pc) {
  if (!ptx_lines_) ptx_lines_.emplace(cubin_, cubin_format::ptx_lines_section);
  const Function* function = cubin_.function_at(pc);
  const FunctionLines* lines = function != nullptr ? ptx_lines_->lines_at(*function, pc) : nullptr;
  if (lines == nullptr) return std::nullopt;
  const LineRow& row = lines->sequence.row_at(pc);
  if (row.line == 0) return std::nullopt;
  // A cubin that was linked from several has a text for each, and there the row's file is the name of its section.
  const SourceFile* file = lines->program->file(row.file);
  const bool names_section = file != nullptr && file->path.starts_with(cubin_format::ptx_text_section);
  PtxLineIndex& text = get_ptx_text(names_section ? file->path : cubin_format::ptx_text_section);
  return PtxLine{row.line, text.find_line(row.line - 1)};
}

}  // namespace gpucore
