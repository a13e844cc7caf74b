#include "symbols/ptx/ptx_writes.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "formats/gpu_dwarf.hpp"
#include "io/text.hpp"

namespace gpucore {
namespace {

/// Blocks are not always in the order in which they run, so an address can be used above its definition.
constexpr int max_address_passes = 4;

/// Their first operand is a register that they only read.
constexpr std::string_view opcodes_without_result[] = {"bar", "barrier", "brx", "call", "nanosleep", "stackrestore"};

std::vector<std::string_view> results_of(const PtxStatement& statement) {
  if (statement.operands.empty() || statement.operands[0].starts_with('[')) return {};
  const bool reduces = statement.opcode.find(".red") != std::string_view::npos;
  if (!reduces && std::ranges::any_of(opcodes_without_result, [&](auto name) { return statement.is(name); })) return {};
  return registers_in(statement.operands[0]);
}

/// 8 for "st.v2.f32". Unset if the opcode does not end in a plain type.
std::optional<std::int64_t> stored_size(std::string_view opcode) {
  const std::string_view type = opcode.substr(opcode.rfind('.') + 1);
  const std::optional<std::int64_t> bits = type.empty() ? std::nullopt : parse_decimal<std::int64_t>(type.substr(1));
  if (!bits || *bits < 8 || *bits > 128) return std::nullopt;
  for (const int count : {2, 4, 8}) {
    const char vector[] = {'.', 'v', static_cast<char>('0' + count), '.', '\0'};
    if (opcode.find(vector) != std::string_view::npos) return *bits / 8 * count;
  }
  return *bits / 8;
}

/// Follows addresses in the frame from %SP through the registers that are computed from it.
class FrameAddresses {
 public:
  explicit FrameAddresses(std::span<const PtxStatement> statements) {
    for (int pass = 0; pass < max_address_passes; ++pass) {
      const std::size_t known = addresses_.size();
      for (const PtxStatement& statement : statements) learn(statement);
      if (addresses_.size() == known) break;
    }
  }

  void add_writes(const PtxStatement& statement, std::uint32_t index, std::vector<FrameWrite>& writes) const {
    if (statement.is("ld") || statement.is("setp") || is_followed(statement)) return;
    const std::size_t first = results_of(statement).empty() ? 0 : 1;
    for (const std::string_view operand : std::span(statement.operands).subspan(first)) {
      for (const std::string_view name : registers_in(operand)) {
        const auto found = addresses_.find(name);
        if (found != addresses_.end()) writes.push_back(write_through(found->second, operand, statement, index));
      }
    }
  }

 private:
  struct FrameAddress {
    std::uint64_t offset = 0;
    bool is_exact = true;

    bool operator==(const FrameAddress&) const = default;
  };

  static FrameWrite write_through(FrameAddress address, std::string_view operand, const PtxStatement& statement,
                                  std::uint32_t index) {
    if (!operand.starts_with('[')) return {FrameWrite::Kind::escape, address.offset, 1, index};
    if (!address.is_exact) return {FrameWrite::Kind::indexed, address.offset, 1, index};
    if (const std::size_t plus = operand.find('+'); plus != std::string_view::npos) {
      address.offset += parse_decimal<std::int64_t>(operand.substr(plus + 1, operand.size() - plus - 2)).value_or(0);
    }
    const std::optional<std::int64_t> size = statement.is("st") ? stored_size(statement.opcode) : std::nullopt;
    return {size ? FrameWrite::Kind::exact : FrameWrite::Kind::indexed, address.offset,
            static_cast<std::uint64_t>(size.value_or(1)), index};
  }

  std::optional<FrameAddress> computed_by(const PtxStatement& statement) const {
    const std::vector<std::string_view>& operands = statement.operands;
    const bool copies = operands.size() == 2 && (statement.is("mov") || statement.is("cvta"));
    const bool adds = operands.size() == 3 && (statement.is("add") || statement.is("or"));
    if ((!copies && !adds) || !operands[0].starts_with('%')) return std::nullopt;
    for (std::size_t i = 1; i < operands.size(); ++i) {
      const auto base = addresses_.find(operands[i]);
      if (base == addresses_.end()) continue;
      if (copies || !base->second.is_exact) return base->second;
      const std::optional<std::int64_t> step = parse_decimal<std::int64_t>(operands[3 - i]);
      return FrameAddress{base->second.offset + step.value_or(0), step.has_value()};
    }
    return std::nullopt;
  }

  void learn(const PtxStatement& statement) {
    if (const auto address = computed_by(statement)) addresses_.try_emplace(statement.operands[0], *address);
  }

  /// False for a register's second, different address: from there on it is not known where that one goes.
  bool is_followed(const PtxStatement& statement) const {
    const std::optional<FrameAddress> address = computed_by(statement);
    const auto known = address ? addresses_.find(statement.operands[0]) : addresses_.end();
    return known != addresses_.end() && known->second == *address;
  }

  std::unordered_map<std::string_view, FrameAddress> addresses_ = {{"%SP", {}}, {"%SPL", {}}};
};

/// 0 unless the statement is a plain copy of a register that the function itself must write, unlike %tid.
std::uint64_t register_copied_by(const PtxStatement& statement) {
  if (!statement.is("mov") || statement.operands.size() != 2) return 0;
  const std::string_view source = statement.operands[1];
  const std::string_view kind = source.substr(0, source.find_first_of("0123456789"));
  const bool is_plain = kind == "%r" || kind == "%rd" || kind == "%rs" || kind == "%f" || kind == "%fd" || kind == "%p";
  return is_plain ? formats::ptx_register_number(source) : 0;
}

}  // namespace

PtxWrites find_writes(std::span<const PtxStatement> statements) {
  PtxWrites writes;
  const FrameAddresses addresses(statements);
  for (std::uint32_t index = 0; index < statements.size(); ++index) {
    const PtxStatement& statement = statements[index];
    addresses.add_writes(statement, index, writes.frame);
    for (const std::string_view name : results_of(statement)) {
      writes.registers.push_back({formats::ptx_register_number(name), index, register_copied_by(statement)});
    }
  }
  std::ranges::sort(writes.registers, {}, &RegisterWrite::ptx_register);
  return writes;
}

std::span<const RegisterWrite> PtxWrites::of_register(std::uint64_t ptx_register) const {
  return std::ranges::equal_range(registers, ptx_register, {}, &RegisterWrite::ptx_register);
}

}  // namespace gpucore
