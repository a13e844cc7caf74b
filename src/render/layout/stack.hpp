// Lays out frames, variables and source text, for the report and the queries.
#pragma once

#include "gpucore/report.hpp"
#include "render/document.hpp"

namespace gpucore {

inline constexpr std::string_view user_frame_marker = "  <- your code";

/// "scatter at scatter.cu:9"
std::string format_frame(const Frame& frame, bool full_names = false);

/// "17179869184  (other lanes: 160 to 191)", or the reason for its absence in angle brackets.
std::string format_variable_value(const Variable& variable);

std::vector<VariableNode> layout_variables(const std::vector<Variable>& variables);

/// Frame `index` with its number and its variables.
StackLine layout_frame(const std::vector<Frame>& frames, std::size_t index, bool full_names);

/// Appends every frame, with recursion folded.
void append_frames(StackListing& stack, const std::vector<Frame>& frames, bool full_names);

/// The lines, or the reason why there are none.
DocumentBlock layout_source(const SourceExcerpt& source);

/// One line of a backtrace: frame `index`, or a note that replaces repeated frames.
struct BacktraceLine {
  std::size_t index = 0;
  std::string fold_note;
};

std::vector<BacktraceLine> fold_recursion(const std::vector<Frame>& frames);

}  // namespace gpucore
