#include "values/scalar_text.hpp"

#include <algorithm>
#include <cmath>

#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "io/text.hpp"
#include "values/floats.hpp"
#include "values/value.hpp"

namespace gpucore {
namespace {

/// An untyped word below this is most likely a count, and is shown as one.
constexpr std::int64_t small_word_limit = 1 << 24;
constexpr double smallest_likely_float = 1e-12;
constexpr double largest_likely_float = 1e12;

std::string escaped(std::uint8_t character, char quote) {
  if (character == static_cast<std::uint8_t>(quote) || character == '\\') return {'\\', static_cast<char>(character)};
  if (character == '\n') return "\\n";
  if (character == '\t') return "\\t";
  return is_printable(character) ? std::string(1, static_cast<char>(character)) : format_text("\\{:03o}", character);
}

std::string integer_text(Bytes bytes, const Type& type) {
  if (bytes.size() == sizeof(__int128)) {
    const auto wide = ByteReader(bytes, "a number").read<unsigned __int128>();
    return type.is_signed ? format_text("{}", static_cast<__int128>(wide)) : format_text("{}", wide);
  }
  const std::uint64_t bits = integer_of(bytes, type);
  return type.is_signed ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
}

std::string enumerator_text(Bytes bytes, const Type& type) {
  for (Enumerator enumerator : type.enumerators()) {
    if (unsigned_of(bytes_of(enumerator.value).first(bytes.size())) == unsigned_of(bytes)) {
      return format_text("{} ({})", integer_text(bytes, type), enumerator.name);
    }
  }
  return integer_text(bytes, type);
}

std::string word_text(Bytes bytes, const Type& type) {
  if (bytes.size() > sizeof(std::uint64_t)) {
    return format_text("{}{:016x}", hex(unsigned_of(bytes.subspan(sizeof(std::uint64_t)))), unsigned_of(bytes));
  }
  std::string digits = hex(unsigned_of(bytes));
  if (type.target != nullptr) return format_text("{} ({})", digits, type.name);
  if (unsigned_of(bytes) < small_word_limit) return std::to_string(unsigned_of(bytes));
  const auto as_signed = static_cast<std::int64_t>(integer_of(bytes, known_type("long")));
  if (as_signed < 0 && as_signed > -small_word_limit) return format_text("{} ({} if signed)", digits, as_signed);
  const Type& floating = known_type(bytes.size() == sizeof(float) ? "float" : "double");
  const double number = bytes.size() == floating.size ? floating_of(bytes, floating) : 0;
  if (std::abs(number) >= smallest_likely_float && std::abs(number) <= largest_likely_float) {
    return format_text("{} ({} if a {})", digits, floating_text(number, floating), floating.name);
  }
  return digits;
}

}  // namespace

double floating_of(Bytes bytes, const Type& type) {
  const std::uint64_t bits = unsigned_of(bytes);
  switch (type.format) {
    case FloatFormat::bfloat16: return float_of_bfloat16(bits);
    case FloatFormat::fp8_e4m3: return float_of_e4m3(bits);
    case FloatFormat::fp8_e5m2: return float_of_e5m2(bits);
    case FloatFormat::ieee: break;
  }
  if (type.size == sizeof(double)) return std::bit_cast<double>(bits);
  return type.size == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : float_of_half(bits);
}

std::string floating_text(double number, const Type& type) {
  return type.size == sizeof(double) ? format_text("{}", number) : format_text("{}", static_cast<float>(number));
}

std::string number_text(Bytes bytes, const Type& type) {
  const std::uint64_t bits = unsigned_of(bytes);
  switch (type.kind) {
    case TypeKind::floating: return floating_text(floating_of(bytes, type), type);
    case TypeKind::enumeration: return enumerator_text(bytes, type);
    case TypeKind::word: {
      const bool may_be_padding = type.name == unread_word_name || type.name == possibly_unread_word_name;
      return word_text(bytes, type) + (may_be_padding ? format_text(" ({})", type.name) : "");
    }
    case TypeKind::boolean:
      if (bits <= 1) return bits == 1 ? "true" : "false";
      break;
    case TypeKind::character:
      if (is_printable(bits)) return format_text("{} '{}'", bits, escaped(bits, '\''));
      break;
    default: break;
  }
  return integer_text(bytes, type);
}

std::string format_number(Bytes bytes, const Type& type, NumberFormat format) {
  unsigned __int128 bits = 0;
  std::ranges::copy(bytes.first(std::min(bytes.size(), sizeof bits)), bytes_of(bits).begin());
  switch (format) {
    case NumberFormat::hex: return format_text("{:#x}", bits);
    case NumberFormat::padded_hex: return format_text("0x{:0{}x}", bits, 2 * bytes.size());
    case NumberFormat::decimal: return integer_text(bytes, known_type("long"));
    case NumberFormat::unsigned_decimal: return format_text("{}", bits);
    case NumberFormat::octal: return format_text("{:#o}", bits);
    case NumberFormat::binary: return format_text("{:b}", bits);
    case NumberFormat::character:
      return format_text("{} '{}'", integer_text(bytes.first(1), type), escaped(bytes.front(), '\''));
    case NumberFormat::floating:
      for (const std::string_view name : {"half", "float", "double"}) {
        if (type.kind != TypeKind::floating && known_type(name).size == type.size)
          return number_text(bytes, known_type(name));
      }
      break;
    case NumberFormat::natural: break;
  }
  return number_text(bytes, type);
}

std::string quoted_text(Bytes text) {
  std::string quoted = "\"";
  for (const std::uint8_t character : text) quoted += escaped(character, '"');
  return quoted + '"';
}

}  // namespace gpucore
