#include "crash/code/disassembly.hpp"

#include <algorithm>

#include "io/format.hpp"
#include "render/layout/queries/queries.hpp"

namespace gpucore {
namespace {

constexpr std::size_t instruction_width = 52;

std::string_view remove_indentation(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t")));
}

/// Appends the source line and the PTX line of `instruction`, where they differ from those of `previous`.
void append_origin_lines(Listing& listing, const DisassembledInstruction& instruction,
                         const DisassembledInstruction* previous) {
  if (instruction.line &&
      (previous == nullptr || previous->line != instruction.line || previous->file != instruction.file)) {
    listing.append_line(format_text("{}:{}", base_name(instruction.file), *instruction.line), TextStyle::location)
        .append(instruction.source.empty() ? "" : format_text("  {}", remove_indentation(instruction.source)));
  }
  if (instruction.ptx_line && (previous == nullptr || previous->ptx_line != instruction.ptx_line)) {
    std::string ptx(remove_indentation(instruction.ptx));
    std::erase(ptx, '\t');
    listing.append_line(format_text("  PTX {}  {}", *instruction.ptx_line, ptx), TextStyle::faint);
  }
}

std::string format_annotations(const DisassembledInstruction& instruction) {
  std::vector<std::string> annotations;
  if (instruction.is_fault) annotations.emplace_back("<- the fault");
  if (instruction.is_call) annotations.emplace_back("<- the call in progress");
  if (instruction.is_stop) annotations.emplace_back("<- stopped before this");
  if (instruction.computes_address)
    annotations.push_back("address step" + (instruction.result ? " = " + hex(*instruction.result) : ""));
  if (instruction.target_offset) annotations.push_back("to +" + hex(*instruction.target_offset));
  if (!instruction.callee.empty()) annotations.push_back("calls " + instruction.callee);
  return join_strings(annotations, "  ");
}

void append_instruction_line(Listing& listing, const DisassembledInstruction& instruction) {
  const bool is_current = instruction.is_fault || instruction.is_call;
  const bool is_marked = instruction.is_stop || instruction.computes_address;
  const TextStyle style = is_current ? TextStyle::error : is_marked ? TextStyle::strong : TextStyle::plain;
  const std::string text = !instruction.text.empty() ? instruction.text
                                                     : format_text("(unknown: 0x{:016x}{:016x})",
                                                                   instruction.encoding[1], instruction.encoding[0]);
  const std::string annotations = format_annotations(instruction);
  listing.append_line(is_current            ? "  =>"
                      : instruction.is_stop ? "  ->"
                      : is_marked           ? "   *"
                                            : "    ",
                      style)
      .append(format_text(" +0x{:04x}  ", instruction.offset), TextStyle::faint)
      .append(annotations.empty() ? text : format_text("{:<{}}  {}", text, instruction_width, annotations), style);
}

}  // namespace

Document layout_query(const Disassembly& disassembly, bool /*full_names*/) {
  Listing listing;
  listing.append_line(
      format_text("{}, at {}, for sm_{}", disassembly.function, hex(disassembly.start), disassembly.architecture),
      TextStyle::strong);
  const DisassembledInstruction* previous = nullptr;
  for (const DisassembledInstruction& instruction : disassembly.instructions) {
    if (previous != nullptr && instruction.pc != previous->pc + sass::instruction_size)
      listing.append_line("     ...", TextStyle::faint);
    append_origin_lines(listing, instruction, previous);
    append_instruction_line(listing, instruction);
    previous = &instruction;
  }
  FieldList notes;
  for (const std::string& note : disassembly.notes) notes.items.push_back({"Note", note});

  Document document = disassembly.focus ? make_focus_document(*disassembly.focus) : Document();
  document.append_block(std::move(listing));
  document.append_block(std::move(notes));
  return document;
}

}  // namespace gpucore
