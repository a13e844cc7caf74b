#include "analysis/rules/assert_call.hpp"

#include <algorithm>

#include "formats/launch_constants.hpp"
#include "replay/symbolic_executor.hpp"

namespace gpucore {
namespace {

/// The registers of __assertfail(expression, file, line, function, character size).
constexpr std::uint8_t expression_register = 4;
constexpr std::uint8_t file_register = 6;
constexpr std::uint8_t line_register = 8;
constexpr std::uint8_t function_register = 10;

constexpr std::size_t max_call_setup_length = 128;

/// Under -G, the second is a function of the cubin that forwards its arguments to the first.
bool is_assert_routine(std::string_view name) { return name == "__assertfail" || name == "__assert_fail"; }

bool refers_to_assert_routine(const Cubin& cubin, const Relocation* relocation) {
  const std::optional<Symbol> symbol = relocation == nullptr ? std::nullopt : cubin.symbol(relocation->symbol);
  return symbol && is_assert_routine(symbol->name);
}

/// Whether the executed instructions read the routine's address from the address bank.
bool has_read_assert_routine(const Cubin& cubin, const sass::SymbolicExecutor& executor) {
  return std::ranges::any_of(executor.get_constants(), [&](const auto& constant) {
    return constant.first.bank == launch_format::address_bank &&
           refers_to_assert_routine(cubin, sass::find_address_bank_entry(cubin, constant.first.offset));
  });
}

/// Without an address bank, the routine's address is relocated into the instructions from `start` to `call`.
bool has_assert_relocation(const CodeLocation& location, Address start, Address call) {
  const CubinSection& section = location.cubin->sections()[location.function->section];
  return std::ranges::any_of(location.cubin->sorted_relocations(section.index), [&](const Relocation& relocation) {
    const Address address = section.address + relocation.offset;
    return address >= start && address < call + sass::instruction_size &&
           refers_to_assert_routine(*location.cubin, &relocation);
  });
}

}  // namespace

AssertCallFinder::AssertCallFinder(const GridCode& code, const CodeLocation& location)
    : location_(location), program_(code), flow_(code, location.function->address) {}

std::optional<AssertCall> AssertCallFinder::find_assert_call(Address pc) const {
  if (is_assert_routine(location_.function->name) || program_.get_instruction(pc).operation != sass::Operation::call) {
    return std::nullopt;
  }
  // The compiler can merge the calls of two asserts. Code before the join then belongs to only one of them.
  const Address start = flow_.find_block_start(pc, max_call_setup_length);
  sass::SymbolicExecutor executor(program_);
  for (Address setup = start; setup < pc; setup += sass::instruction_size) {
    executor.execute_instruction(program_.get_instruction(setup));
  }
  if (!has_read_assert_routine(*location_.cubin, executor) && !has_assert_relocation(location_, start, pc)) {
    return std::nullopt;
  }
  const auto read_pointer = [&](std::uint8_t number) {
    return executor.read_pair({sass::OperandKind::general_register, number}).get_constant();
  };
  return AssertCall{read_pointer(expression_register), read_pointer(file_register),
                    executor.read_operand({sass::OperandKind::general_register, line_register}).get_constant(),
                    read_pointer(function_register)};
}

}  // namespace gpucore
