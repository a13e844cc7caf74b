#include "sass/listing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "io/format.hpp"

namespace gpucore::sass {
namespace {

struct FloatLayout {
  unsigned exponent_bits;
  unsigned fraction_bits;
};

constexpr FloatLayout half_layout = {5, 10};
constexpr FloatLayout bfloat_layout = {8, 7};
constexpr FloatLayout single_layout = {8, 23};
constexpr FloatLayout double_top_layout = {11, 20};

std::string float_text(std::uint64_t bits, FloatLayout layout) {
  const std::uint64_t one = std::uint64_t{1} << layout.fraction_bits;
  const std::uint64_t fraction = bits % one;
  const int top_exponent = (1 << layout.exponent_bits) - 1;
  const int exponent = static_cast<int>(bits >> layout.fraction_bits) & top_exponent;
  const bool negative = ((bits >> (layout.fraction_bits + layout.exponent_bits)) & 1) != 0;
  if (exponent == top_exponent) {
    return std::string(negative ? "-" : "+") + (fraction == 0 ? "INF" : fraction >= one / 2 ? "QNAN" : "SNAN");
  }
  if (negative && exponent == 0 && fraction == 0) return "-0.0";
  const double magnitude =
      std::ldexp(static_cast<double>(exponent == 0 ? fraction : fraction + one),
                 std::max(exponent, 1) - top_exponent / 2 - static_cast<int>(layout.fraction_bits));
  const double value = negative ? -magnitude : magnitude;
  constexpr double first_with_exponent = 1e9;
  return magnitude < first_with_exponent ? format_text("{:.20g}", value) : format_text("{:.20e}", value);
}

std::string signed_hex(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return value < 0 ? "-" + hex(-bits) : hex(bits);
}

std::string immediate_text(std::int64_t value, ImmediateType type, FloatLayout halves) {
  switch (type) {
    case ImmediateType::signed_integer: return signed_hex(value);
    case ImmediateType::single: return float_text(value, single_layout);
    case ImmediateType::double_top: return float_text(value, double_top_layout);
    case ImmediateType::half_pair: return float_text(value >> 16, halves) + ", " + float_text(value, halves);
    default: return hex(value);
  }
}

std::string numbered(std::string_view prefix, std::uint8_t number, std::uint8_t special, char special_name) {
  return number == special ? format_text("{}{}", prefix, special_name) : format_text("{}{}", prefix, number);
}

std::string special_register_name(std::uint8_t number) {
  const auto* entry =
      std::ranges::find(sass_format::special_registers, number, &sass_format::SpecialRegisterName::number);
  return entry != sass_format::special_registers.end() ? std::string(entry->name) : format_text("SR{}", number);
}

std::string bare_text(const Operand& operand) {
  switch (operand.kind) {
    case OperandKind::general_register: return numbered("R", operand.number, zero_register, 'Z');
    case OperandKind::uniform_register: return numbered("UR", operand.number, zero_register, 'Z');
    case OperandKind::predicate: return numbered("P", operand.number, true_predicate, 'T');
    case OperandKind::uniform_predicate: return numbered("UP", operand.number, true_predicate, 'T');
    case OperandKind::immediate: return signed_hex(operand.value);
    case OperandKind::constant:
      return format_text("c[{}][{}]", hex(operand.number), signed_hex(static_cast<std::int16_t>(operand.value)));
    case OperandKind::special_register: return special_register_name(operand.number);
    case OperandKind::convergence_barrier: return format_text("B{}", operand.number);
    default: return {};
  }
}

/// The name under which IMAD is listed when it only moves, adds or shifts.
std::string_view special_case_of(const Instruction& multiply_add) {
  const Operand& a = multiply_add.sources[0];
  const Operand& b = multiply_add.sources[1];
  const Operand& c = multiply_add.sources[2];
  const bool uses_uniform = b.kind == OperandKind::uniform_register || c.kind == OperandKind::uniform_register;
  if (multiply_add.modifiers.extended || uses_uniform) return "";
  if (a.is_zero() || b.is_zero()) return ".MOV";
  if (b.kind != OperandKind::immediate) return "";
  if (b.value == 0) return ".MOV";
  if (b.value == 1) return c.is_zero() ? ".MOV" : ".IADD";
  constexpr std::int64_t never_a_shift = 0x10000;
  const bool shifts =
      b.value > 0 && b.value != never_a_shift && std::has_single_bit(static_cast<std::uint64_t>(b.value));
  return shifts && c.is_zero() ? ".SHL" : "";
}

}  // namespace

std::string to_text(const Operand& operand) {
  const std::string_view sign = operand.negated ? "-" : !operand.inverted ? "" : operand.is_predicate() ? "!" : "~";
  const std::string_view bar = operand.absolute ? "|" : "";
  return format_text("{}{}{}{}", sign, bar, bare_text(operand), bar);
}

void Listing::add_text(StepKind kind, std::string_view text) {
  if (kind == StepKind::modifier) {
    modifiers_.append(".").append(text);
  } else if (kind == StepKind::literal) {
    append_operand(std::string(text), false);
  } else if (address_ && !address_->terms.empty()) {
    address_->terms.back() += text;
  } else if (operands_.ends_with('|') && !last_is_general_register_) {
    operands_.insert(operands_.size() - 1, text);
  } else {
    (operands_.empty() ? modifiers_ : operands_) += text;
  }
}

void Listing::add_operand(const OperandPattern& pattern, const Operand& operand, ImmediateType type, bool omitted) {
  const FloatLayout halves = modifiers_.find("BF16") != std::string::npos ? bfloat_layout : half_layout;
  std::string text =
      operand.kind == OperandKind::immediate ? immediate_text(operand.value, type, halves) : to_text(operand);
  if (!pattern.label.empty()) text = format_text("{}[{}]", pattern.label, text);

  if (!address_) {
    if (!omitted) append_operand(text, pattern.after_space);
    last_is_general_register_ = operand.kind == OperandKind::general_register;
  } else if (pattern.letter == 'K') {
    address_->prefix = format_text("c[{}]", text);
  } else if (!pattern.label.empty()) {
    address_->prefix = text;
  } else if (!omitted) {
    address_->terms.push_back(text);
  } else if (address_->first_omitted.empty()) {
    address_->first_omitted = text;
  }
}

void Listing::close_address() {
  const std::string inside = address_->terms.empty() ? address_->first_omitted : join_strings(address_->terms, "+");
  if (!address_->hidden) append_operand(format_text("{}[{}]", address_->prefix, inside), false);
  address_.reset();
}

void Listing::append_operand(const std::string& text, bool after_space) {
  operands_.append(operands_.empty() || after_space ? " " : ", ").append(text);
}

std::string Listing::text(const Instruction& instruction) const {
  const std::string guard = instruction.guard.is_true() ? "" : format_text("@{} ", to_text(instruction.guard));
  const std::string_view special_case = names_special_cases_ ? special_case_of(instruction) : "";
  return format_text("{}{}{}{}{}", guard, instruction.mnemonic, special_case, modifiers_, operands_);
}

}  // namespace gpucore::sass
