#include "sass/grid_code.hpp"

#include <algorithm>
#include <utility>

#include "formats/cubin_records.hpp"
#include "io/format.hpp"

namespace gpucore {

using sass::Instruction;
using sass::instruction_size;
using sass::Operation;

bool is_unconditional(const Instruction& instruction) {
  return instruction.guard.is_true() && !instruction.modifiers.conditional &&
         std::ranges::all_of(instruction.sources,
                             [](const sass::Operand& source) { return !source.is_predicate() || source.is_true(); });
}

bool is_indirect_call(const Instruction& instruction) {
  return instruction.operation == Operation::call &&
         std::ranges::any_of(instruction.sources, &sass::Operand::is_register);
}

[[gnu::noinline]] const GridCode::Unit* GridCode::load_unit(Address pc) const {
  std::swap(last_unit_, previous_unit_);
  if (pc - last_unit_.start < last_unit_.bytes.size()) return &last_unit_;
  const Cubin* cubin = map_.locate(grid_, pc).cubin;
  if (cubin == nullptr) return nullptr;
  const Function& outer = *cubin->outer_function_at(pc);
  const Bytes bytes = cubin->code(outer);
  if (pc - outer.address >= bytes.size()) return nullptr;
  last_unit_ = {cubin,
                cubin->architecture(),
                outer.address,
                bytes,
                cubin->sections().at(outer.section).address,
                cubin->sorted_relocations(outer.section)};
  return &last_unit_;
}

// The dump's copy of the code has no address in a relocated MOV, and a garbled one in a relocated CALL.
void GridCode::apply_relocation(const Unit& unit, Instruction& instruction) {
  const std::uint64_t offset = instruction.pc - unit.section_start;
  const auto relocation = std::ranges::lower_bound(unit.relocations, offset, {}, &Relocation::offset);
  if (relocation == unit.relocations.end() || relocation->offset - offset >= instruction_size) return;
  const std::optional<Symbol> symbol = unit.cubin->symbol(relocation->symbol);
  const std::optional<Address> address =
      symbol && symbol->address != 0 ? std::optional(symbol->address + relocation->addend) : std::nullopt;
  if (instruction.operation == Operation::call || instruction.operation == Operation::branch) {
    instruction.target = address;
    return;
  }
  const bool is_high = relocation->type == cubin_format::high_half_relocation;
  if (!is_high && relocation->type != cubin_format::low_half_relocation) return;
  const auto sources = std::exchange(instruction.sources, {});
  for (sass::Operand source : sources) {
    if (source.kind == sass::OperandKind::immediate && !address) source.kind = sass::OperandKind::opaque;
    if (source.kind == sass::OperandKind::immediate)
      source.value = static_cast<std::uint32_t>(*address >> (is_high ? 32 : 0));
    instruction.sources.push_back(source);
  }
}

Instruction GridCode::decode_instruction(Address pc) const {
  const Unit* unit = find_unit(pc);
  Instruction instruction = unit == nullptr
                                ? Instruction{.pc = pc}
                                : sass::decode(unit->bytes.subspan(pc - unit->start), unit->architecture, pc);
  if (unit != nullptr && !unit->relocations.empty()) apply_relocation(*unit, instruction);
  return instruction;
}

std::string GridCode::format_instruction(Address pc) const {
  const Unit* unit = find_unit(pc);
  if (unit == nullptr) return "";
  std::string text = sass::disassemble(unit->bytes.subspan(pc - unit->start), unit->architecture, pc);
  const Instruction instruction = decode_instruction(pc);
  if (instruction.operation == Operation::call && !is_indirect_call(instruction)) {
    text.replace(text.rfind(' ') + 1, std::string::npos, instruction.target ? hex(*instruction.target) : "(driver)");
  }
  return text;
}

std::vector<Instruction> GridCode::find_instructions(Address pc, Operation operation) const {
  std::vector<Instruction> found;
  const Function* function = find_function(pc);
  if (function == nullptr) return found;
  for (Address next = function->address; next < function->end(); next += instruction_size) {
    const Unit* unit = find_unit(next);
    if (unit == nullptr) break;
    if (!sass::may_be(unit->bytes.subspan(next - unit->start), operation)) continue;
    const Instruction instruction = decode_instruction(next);
    if (instruction.operation == operation && find_function(next) == function) found.push_back(instruction);
  }
  return found;
}

[[gnu::flatten]] std::optional<sass::InstructionHeader> GridCode::decode_header(Address pc) const {
  const Unit* unit = find_unit(pc);
  if (unit == nullptr) return std::nullopt;
  return sass::decode_header(unit->bytes.subspan(pc - unit->start), unit->architecture);
}

}  // namespace gpucore
