#include "analysis/attribution/basic_block.hpp"

#include "analysis/attribution/thresholds.hpp"

namespace gpucore {
namespace {

bool may_transfer_control(const sass::Instruction& instruction) {
  using enum sass::Operation;
  const sass::Operation operation = instruction.operation;
  return operation == unknown || operation == branch || operation == indirect_branch || operation == call ||
         operation == return_from_call || operation == exit;
}

/// Whether the result of `load` reaches the target of the next call, through loads and moves only.
bool feeds_indirect_call(const GridCode& code, const sass::Instruction& load) {
  auto derived = load.written().general;
  for (std::size_t i = 1; i <= thresholds::max_block_scan_length; ++i) {
    const sass::Instruction instruction = code.decode_instruction(load.pc + i * sass::instruction_size);
    const bool reads_derived = (instruction.read().general & derived).any();
    if (may_transfer_control(instruction)) return is_indirect_call(instruction) && reads_derived;
    const bool is_copy =
        instruction.operation == sass::Operation::load || instruction.operation == sass::Operation::move;
    derived =
        reads_derived && is_copy ? derived | instruction.written().general : derived & ~instruction.written().general;
  }
  return false;
}

}  // namespace

std::optional<sass::Instruction> find_address_definition(const GridCode& code, Address pc,
                                                         const sass::MemoryAccess& access) {
  if (access.base.kind != sass::OperandKind::general_register) return std::nullopt;
  for (std::size_t i = 1; i <= thresholds::max_block_scan_length; ++i) {
    sass::Instruction instruction = code.decode_instruction(pc - i * sass::instruction_size);
    if (may_transfer_control(instruction)) break;
    if (instruction.written().general[access.base.number]) return instruction;
  }
  return std::nullopt;
}

bool is_vtable_load(const GridCode& code, const sass::Instruction& load) {
  if (load.operation != sass::Operation::load || load.accesses.size() != 1) return false;
  const std::optional<sass::Instruction> definition = find_address_definition(code, load.pc, load.accesses[0]);
  return definition && definition->operation == sass::Operation::load && !definition->accesses.empty() &&
         definition->accesses[0].space != AddressSpace::constant && feeds_indirect_call(code, load);
}

}  // namespace gpucore
