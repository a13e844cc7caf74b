#include "sass/cfg/program.hpp"

#include <algorithm>
#include <cstring>

#include "formats/launch_constants.hpp"
#include "sass/known_bits.hpp"

namespace gpucore::sass {
namespace {

bool clobbers_memory(const Instruction& instruction) {
  switch (instruction.operation) {
    case Operation::unknown:
    case Operation::barrier_wait:
    case Operation::barrier_arrive:
    case Operation::cluster_wait:
    case Operation::mbarrier_wait: return true;
    default:
      return std::ranges::any_of(instruction.accesses,
                                 [](const MemoryAccess& access) { return access.type != AccessType::read; });
  }
}

Effects compute_effects(const Instruction& instruction) {
  Effects effects{instruction.read(), instruction.written(), clobbers_memory(instruction),
                  instruction.operation == Operation::reconverge || instruction.operation == Operation::warp_sync};
  effects.is_guarded = !instruction.guard.is_true();
  effects.is_modelled = instruction.operation != Operation::other;
  for (const MemoryAccess& access : instruction.accesses) {
    RegisterSet descriptor;
    descriptor.add(access.descriptor);
    effects.read -= descriptor;
  }
  if (!has_bounded_effects(instruction)) effects.written = make_full_register_set();
  if (!instruction.known())
    effects.written.predicates = effects.written.uniform_predicates = make_low_mask(true_predicate);
  if (instruction.results.empty() || instruction.results[0].kind != OperandKind::general_register) return effects;
  const Operand& result = instruction.results[0];
  RegisterSet sole;
  sole.general.set(result.number);
  if (effects.written != sole) return effects;
  effects.sole_result = result.number;
  effects.is_identity = instruction.operation == Operation::move && !effects.is_guarded &&
                        instruction.sources.size() == 1 && instruction.sources[0] == result;
  return effects;
}

/// Fibonacci hashing, to an index into InstructionCache::recent_encodings.
std::size_t hash_encoding(Bytes encoding) {
  constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), encoding.data(), instruction_size);
  return (words[0] * multiplier + words[1]) * multiplier >> (value_bits - InstructionCache::encoding_hash_bits);
}

Effects compute_call_effects(bool follows_abi) {
  Effects effects{.written = make_full_register_set(), .clobbers_memory = true};
  effects.written.general.reset(launch_format::stack_pointer);
  if (follows_abi) {
    for (const std::uint8_t number : launch_format::callee_saved_registers) effects.written.general.reset(number);
    for (std::size_t i = launch_format::first_callee_saved_uniform; i <= launch_format::last_callee_saved_uniform; ++i)
      effects.written.uniform.reset(i);
  }
  return effects;
}

}  // namespace

RegisterSet make_full_register_set() {
  RegisterSet all;
  all.general.set().reset(zero_register);
  all.uniform.set().reset(zero_register);
  all.predicates = all.uniform_predicates = make_low_mask(true_predicate);
  return all;
}

[[gnu::noinline]] const Instruction& Program::add_instruction(Address pc) const {
  // A misaligned `pc` has no instruction, and must not share the entry of its aligned neighbour.
  static const Instruction misaligned;
  if (pc % instruction_size != 0) return misaligned;
  if (cache_.last_decoded.pc == pc && cache_.last_decoded.known())
    return cache_.instructions.add_value(pc, cache_.last_decoded);
  return cache_.instructions.add_value(pc, decode_instruction(pc));
}

[[gnu::noinline]] const Effects& Program::add_effects(Address pc) const {
  if (const Bytes encoding = find_encoding(pc); !encoding.empty()) {
    InstructionCache::EncodedInstruction& recent = cache_.recent_encodings[hash_encoding(encoding)];
    if (recent.encoding != nullptr && std::memcmp(recent.encoding, encoding.data(), instruction_size) == 0) {
      cache_.effects.indexes[pc / instruction_size] = cache_.effects.indexes[recent.pc / instruction_size];
      return *cache_.effects.find_value(pc);
    }
    recent = {encoding.data(), pc};
  }
  // Most instructions are needed only for their effects, and an Instruction is several times larger.
  const Instruction* decoded = cache_.instructions.find_value(pc);
  if (decoded == nullptr) decoded = &(cache_.last_decoded = decode_instruction(pc - pc % instruction_size));
  return cache_.effects.add_value(pc, compute_effects(*decoded));
}

bool Program::is_function_call(const Instruction& instruction) const {
  if (instruction.operation != Operation::call) return false;
  if (instruction.target != instruction.pc + Address{2} * instruction_size) return true;
  const Function* callee = find_function(*instruction.target);
  return callee != nullptr && callee->address == instruction.target;
}

bool is_jump(Operation operation) {
  return operation == Operation::branch || operation == Operation::indirect_branch || operation == Operation::call ||
         operation == Operation::return_from_call || operation == Operation::exit;
}

bool returns_data(const Instruction& instruction) {
  return instruction.schedule.write_scoreboard && !instruction.accesses.empty() && instruction.written().general.any();
}

bool has_bounded_effects(const Instruction& instruction) { return instruction.known() || !instruction.results.empty(); }

const Effects& get_call_effects(bool follows_abi) {
  static const Effects with_abi = compute_call_effects(true);
  static const Effects without_abi = compute_call_effects(false);
  return follows_abi ? with_abi : without_abi;
}

}  // namespace gpucore::sass
