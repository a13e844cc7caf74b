#include "render/layout/stack.hpp"

#include <algorithm>

#include "io/format.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_recursion_period = 16;
constexpr std::size_t min_folded_repeats = 5;

bool is_same_call_site(const Frame& a, const Frame& b) {
  return a.pc == b.pc && a.line == b.line && a.function == b.function;
}

}  // namespace

std::string format_frame(const Frame& frame, bool full_names) {
  if (frame.function.empty() && !frame.pc && !frame.line) return "(callers that the dump does not show)";
  std::string text = full_names ? frame.function : frame.short_function;
  if (text.empty()) text = frame.pc && !frame.line ? hex(*frame.pc) : "(unknown function)";
  if (frame.line) return format_text("{} at {}:{}", text, full_names ? frame.file : base_name(frame.file), *frame.line);
  return !frame.function.empty() && frame.offset ? text + "+" + hex(*frame.offset) : text;
}

std::string format_variable_value(const Variable& variable) {
  if (!variable.value) return "<" + variable.reason + ">";
  std::string text = *variable.value;
  if (!variable.members.empty() && variable.members[0].name == "*" && variable.members[0].value)
    text += " -> " + *variable.members[0].value;
  return variable.other_lanes.empty() ? text : text + "  (other lanes: " + variable.other_lanes + ")";
}

std::vector<VariableNode> layout_variables(const std::vector<Variable>& variables) {
  std::vector<VariableNode> nodes;
  nodes.reserve(variables.size());
  for (const Variable& variable : variables) {
    const TextStyle style = !variable.other_lanes.empty() ? TextStyle::error
                            : variable.value              ? TextStyle::plain
                                                          : TextStyle::faint;
    nodes.push_back(
        {variable.name, format_variable_value(variable), variable.type, style, layout_variables(variable.members)});
  }
  return nodes;
}

StackLine layout_frame(const std::vector<Frame>& frames, std::size_t index, bool full_names) {
  const Frame& frame = frames.at(index);
  const bool is_user_frame = &frame == user_frame(frames);
  const TextStyle style = is_user_frame ? TextStyle::strong : frame.is_library ? TextStyle::faint : TextStyle::plain;
  RichText text(format_text("#{} {}", index, format_frame(frame, full_names)), style);
  if (frame.origin == FrameOrigin::inlined) text.append("  (inlined)", TextStyle::faint);
  if (is_user_frame && !frame.is_library && std::ranges::any_of(frames, &Frame::is_library))
    text.append(std::string(user_frame_marker), TextStyle::location);
  return {std::move(text), format_frame(frame, true), layout_variables(frame.variables), is_user_frame};
}

void append_frames(StackListing& stack, const std::vector<Frame>& frames, bool full_names) {
  for (const BacktraceLine& line : fold_recursion(frames)) {
    stack.items.push_back(line.fold_note.empty() ? layout_frame(frames, line.index, full_names)
                                                 : StackLine{{line.fold_note, TextStyle::faint}});
  }
}

DocumentBlock layout_source(const SourceExcerpt& source) {
  if (source.lines.empty()) {
    const char* const advice =
        source.remedy == Remedy::set_source_root ? " Give its directory with --source-root." : "";
    return FieldList{{{"Source", {source.reason + advice, TextStyle::faint}}}};
  }
  return SourceListing{{source.lines.begin(), source.lines.end()}, source.file, source.first_line, source.line};
}

std::vector<BacktraceLine> fold_recursion(const std::vector<Frame>& frames) {
  std::vector<BacktraceLine> lines;
  for (std::size_t start = 0; start < frames.size();) {
    std::size_t period = 1;
    std::size_t repeats = 0;
    for (; period <= max_recursion_period; ++period) {
      std::size_t end = start + period;
      while (end < frames.size() && is_same_call_site(frames[end], frames[end - period])) ++end;
      repeats = (end - start) / period;
      if (repeats >= min_folded_repeats) break;
    }
    if (period > max_recursion_period) {
      lines.push_back({start++});
      continue;
    }
    // The first and the last period are kept, because their variables show the range of the recursion.
    const std::size_t last_period = start + (repeats - 1) * period;
    for (std::size_t i = 0; i < period; ++i) lines.push_back({start + i});
    lines.push_back(
        {start + period, format_text("#{} to #{}: the {} above, {} more times", start + period, last_period - 1,
                                     period == 1 ? "frame" : counted(period, "frame"), repeats - 2)});
    start = last_period;
  }
  return lines;
}

}  // namespace gpucore
