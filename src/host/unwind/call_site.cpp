#include "host/unwind/call_site.hpp"

namespace gpucore::host {
namespace {

constexpr CallSite not_a_call{CallSite::Kind::not_a_call};

CallSite call_of(std::optional<Address> target) { return {CallSite::Kind::call, target}; }

/// The code that is read before a return address, and at the start of a linkage stub.
using Window = std::array<std::uint8_t, 16>;

bool is_linkage_stub(const ProcessImage& image, Address address) {
  const LoadedModule* module = image.module_at(address);
  return module != nullptr && module->file() != nullptr &&
         module->file()->section_name_at(address - module->bias).starts_with(".plt");
}

namespace x86 {

constexpr std::uint8_t direct_call = 0xe8;
constexpr std::uint8_t indirect_branch = 0xff;
constexpr std::uint8_t call_through_table = 0x15;  // ModRM of call *disp32(%rip)
constexpr std::uint8_t jump_through_table = 0x25;  // ModRM of jmp *disp32(%rip)
constexpr std::size_t direct_call_size = 5;
constexpr std::size_t table_branch_size = 6;
constexpr std::size_t longest_indirect_call = 7;

/// The size of the instruction FF /2 that has these ModRM and SIB bytes, or 0 if they make another instruction.
std::size_t indirect_call_size(std::uint8_t modrm, std::uint8_t sib) {
  const unsigned mode = modrm >> 6;
  const unsigned operand = modrm & 7;
  if ((modrm >> 3 & 7) != 2) return 0;
  if (mode == 3) return 2;
  const bool has_sib = operand == 4;
  const bool has_long_offset = mode == 2 || (mode == 0 && (has_sib ? sib & 7 : operand) == 5);
  return 2 + (has_sib ? 1 : 0) + (has_long_offset ? 4 : mode);
}

std::optional<Address> stub_target(const ProcessImage& image, Address stub) {
  Window code{};
  if (!image.read(stub, code)) return std::nullopt;
  for (std::size_t at = 0; at + table_branch_size <= code.size(); ++at) {
    if (code[at] != indirect_branch || code[at + 1] != jump_through_table) continue;
    return image.core().word(stub + at + table_branch_size +
                             ByteReader(code, "code").seek(at + 2).read<std::int32_t>());
  }
  return std::nullopt;
}

CallSite call_before(const ProcessImage& image, Address end, const Window& code) {
  const auto back = [&](std::size_t distance) { return code[code.size() - distance]; };
  const Address operand = end + ByteReader(Bytes(code).last(4), "code").read<std::int32_t>();
  if (back(direct_call_size) == direct_call && image.is_code(operand)) {
    return call_of(is_linkage_stub(image, operand) ? stub_target(image, operand) : operand);
  }
  if (back(table_branch_size) == indirect_branch && back(table_branch_size - 1) == call_through_table) {
    return call_of(image.core().word(operand));
  }
  for (std::size_t size = 2; size <= longest_indirect_call; ++size) {
    const std::uint8_t sib = size > 2 ? back(size - 2) : 0;
    if (back(size) == indirect_branch && indirect_call_size(back(size - 1), sib) == size) return call_of({});
  }
  return not_a_call;
}

}  // namespace x86

namespace aarch64 {

constexpr std::size_t instruction_size = 4;

bool is_bl(std::uint32_t instruction) { return (instruction & 0xfc000000) == 0x94000000; }

/// BLR, and its forms that authenticate the target.
bool is_blr(std::uint32_t instruction) { return (instruction & 0xfefff000) == 0xd63f0000; }

CallSite call_before(const ProcessImage& image, Address end, const Window& code) {
  const std::uint32_t instruction = ByteReader(Bytes(code).last(instruction_size), "code").u32();
  if (!is_bl(instruction)) return is_blr(instruction) ? call_of({}) : not_a_call;
  const std::int32_t distance = static_cast<std::int32_t>(instruction << 6) >> 4;  // 26 signed bits of words
  const Address target = end - instruction_size + distance;
  return is_linkage_stub(image, target) ? call_of({}) : call_of(target);
}

}  // namespace aarch64
}  // namespace

CallSite call_site_before(const ProcessImage& image, Address return_address) {
  Window code{};
  if (!image.read(return_address - code.size(), code)) return {};
  return image.machine().elf_machine == EM_X86_64 ? x86::call_before(image, return_address, code)
                                                  : aarch64::call_before(image, return_address, code);
}

}  // namespace gpucore::host
