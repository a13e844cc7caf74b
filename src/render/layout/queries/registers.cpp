#include <bit>

#include "gpucore/queries.hpp"
#include "io/format.hpp"
#include "render/layout/queries/queries.hpp"
#include "render/layout/stack.hpp"

namespace gpucore {
namespace {

constexpr std::size_t registers_per_line = 6;

using RegisterField = std::optional<std::uint32_t> RegisterValue::*;

bool is_predicate(const RegisterValue& entry) {
  return entry.file == RegisterFile::predicate || entry.file == RegisterFile::uniform_predicate;
}

std::string format_register_word(const RegisterValue& entry, std::optional<std::uint32_t> word) {
  if (!word) return "unknown";
  return is_predicate(entry) ? std::to_string(*word) : format_text("0x{:08x}", *word);
}

/// Each register file starts a line.
void append_register_grid(Listing& listing, const std::vector<RegisterValue>& registers, RegisterField field) {
  std::size_t column = 0;
  RichText line;
  for (std::size_t i = 0; i < registers.size(); ++i) {
    const RegisterValue& entry = registers[i];
    const bool ends_file = i + 1 == registers.size() || registers[i + 1].file != entry.file;
    const bool ends_line = ends_file || (!is_predicate(entry) && ++column == registers_per_line);
    line.append(format_text("  {:>5} ", entry.name), TextStyle::faint);
    line.append(
        format_text("{:<{}}", format_register_word(entry, entry.*field), ends_line || is_predicate(entry) ? 1 : 10),
        entry.*field ? TextStyle::plain : TextStyle::faint);
    if (!ends_line) continue;
    listing.items.push_back(std::move(line));
    line = {};
    column = 0;
  }
}

/// At most `registers_per_line` registers get a line each, with their integer and floating-point values.
Listing layout_registers(std::string title, const std::vector<RegisterValue>& registers, RegisterField field) {
  Listing listing;
  listing.append_line(std::move(title), TextStyle::strong);
  if (registers.size() > registers_per_line) {
    append_register_grid(listing, registers, field);
    return listing;
  }
  for (const RegisterValue& entry : registers) {
    const std::optional<std::uint32_t> word = entry.*field;
    RichText& line = listing.append_line(format_text("  {:>5} ", entry.name), TextStyle::faint)
                         .append(format_register_word(entry, word));
    if (word && !is_predicate(entry))
      line.append(format_text("  int {:<12} float {}", static_cast<std::int32_t>(*word), std::bit_cast<float>(*word)));
  }
  return listing;
}

}  // namespace

Document layout_query(const RegisterTable& table, bool full_names) {
  Document document = make_focus_document(table.focus);
  const std::string title = table.is_outer
                                ? format_text("In frame {}, {}", table.frame, format_frame(table.location, full_names))
                                : "At the stop";
  document.append_block(
      layout_registers(table.pc ? title + ", PC " + hex(*table.pc) : title, table.registers, &RegisterValue::value));
  if (!table.fault_pc) return document;

  std::vector<RegisterValue> changed = table.registers;
  std::erase_if(changed, [](const RegisterValue& entry) { return entry.at_fault == entry.value; });
  document.append_block(layout_registers(format_text("Just before the fault, PC {}: {}", hex(*table.fault_pc),
                                                     changed.empty() ? "the same" : "the same, except"),
                                         changed, &RegisterValue::at_fault));
  return document;
}

}  // namespace gpucore
