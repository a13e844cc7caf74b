#include "sass/constant_reads.hpp"

#include <algorithm>
#include <unordered_set>

#include "formats/sass_notation.hpp"
#include "sass/encoding.hpp"
#include "sass/instruction.hpp"

namespace gpucore {
namespace {

/// Of an instruction that may have an operand in constant bank 0, the bits that determine the bytes it reads.
std::optional<std::uint64_t> find_constant_operand_key(Bytes code) {
  using namespace sass_format;
  sass::Encoding encoding(code);
  const std::uint64_t form = encoding.take(form_bits);
  if (std::ranges::count(constant_forms, form) == 0 || encoding.take(slot_constant_bank_bits) != 0) return std::nullopt;
  return encoding.take(opcode_bits) << 40U | form << 32U | encoding.take(constant_offset_bits) << 8U |
         encoding.take(load_size_bits) << 1U |
         static_cast<unsigned>(encoding.take(index_register_bits) == sass::zero_register);
}

std::int64_t get_slot_end(const ParameterLayout& layout, const ParameterSlot& slot) {
  return std::int64_t{layout.bank_offset} + slot.offset + slot.size;
}

}  // namespace

std::vector<sass::Instruction> decode_constant_readers(const Cubin& cubin, const Function& function) {
  const Bytes code = cubin.code(function);
  std::vector<sass::Instruction> readers;
  std::unordered_set<std::uint64_t> decoded_keys;
  for (std::size_t offset = 0; offset + sass::instruction_size <= code.size(); offset += sass::instruction_size) {
    const std::optional<std::uint64_t> key = find_constant_operand_key(code.subspan(offset));
    if (key && decoded_keys.insert(*key).second)
      readers.push_back(sass::decode(code.subspan(offset), cubin.architecture(), function.address + offset));
  }
  return readers;
}

std::vector<ConstantRead> find_constant_reads(const CodeLocation& kernel, const ParameterLayout& layout) {
  if (layout.slots.empty()) return {};
  const std::int64_t end =
      std::min<std::int64_t>(get_slot_end(layout, layout.slots.back()), sass_format::constant_bank_size);
  const Bytes code = kernel ? kernel.cubin->code(*kernel.function) : Bytes();
  using enum ConstantRead;
  std::vector<ConstantRead> reads(end, code.empty() ? possible : none);
  const auto mark_range = [&](std::int64_t start, std::int64_t size, ConstantRead read) {
    const auto get_iterator = [&](std::int64_t offset) {
      return reads.begin() + std::clamp<std::int64_t>(offset, 0, end);
    };
    for (ConstantRead& byte : std::span(get_iterator(start), get_iterator(start + size))) byte = std::max(byte, read);
  };
  if (code.empty()) return reads;
  for (const sass::Instruction& instruction : decode_constant_readers(*kernel.cubin, *kernel.function)) {
    if (!instruction.known()) mark_range(0, end, possible);
    for (const sass::Operand& source : instruction.sources) {
      if (source.kind == sass::OperandKind::constant)
        mark_range(source.value, std::int64_t{source.words} * std::int64_t{sizeof(std::uint32_t)}, certain);
    }
    for (const sass::MemoryAccess& access : instruction.accesses) {
      if (access.space != AddressSpace::constant) continue;
      const bool is_indexed = (access.base && !access.base.is_zero()) || (access.uniform && !access.uniform.is_zero());
      if (!is_indexed) {
        mark_range(access.offset, access.size, certain);
        continue;
      }
      const auto slot = std::ranges::find_if(layout.slots, [&](const ParameterSlot& each) {
        return static_cast<std::uint32_t>(access.offset) - layout.bank_offset - each.offset < each.size;
      });
      if (slot == layout.slots.end()) {
        mark_range(0, end, possible);
      } else {
        mark_range(access.offset, get_slot_end(layout, *slot) - access.offset, possible);
      }
    }
  }
  return reads;
}

}  // namespace gpucore
