#include "host/python/python_lines.hpp"

#include "formats/cpython_layouts.hpp"
#include "io/byte_reader.hpp"

namespace gpucore::host {
namespace {

constexpr std::int8_t no_line = -128;

// The kinds of entry in a location table. Those below the first are on the line of the entry before.
constexpr unsigned first_one_line_kind = 10;
constexpr unsigned no_columns_kind = 13;
constexpr unsigned long_kind = 14;
constexpr unsigned no_location_kind = 15;

/// Only the first byte of an entry has this bit.
constexpr std::uint8_t entry_start = 0x80;

/// Six bits a byte, the lowest first; the number's own lowest bit is its sign.
std::int64_t signed_varint(ByteReader& reader) {
  constexpr std::uint8_t more = 0x40;
  constexpr unsigned max_bits = 36;
  std::int64_t value = 0;
  for (unsigned shift = 0; shift < max_bits; shift += 6) {
    const std::uint8_t byte = reader.u8();
    value |= std::int64_t{byte & (more - 1)} << shift;
    if ((byte & more) == 0) break;
  }
  return (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

}  // namespace

std::optional<std::int64_t> line_from_line_table(Bytes table, std::uint64_t index) {
  ByteReader reader(table, "a Python line table");
  std::int64_t line = 0;
  for (std::uint64_t end = 0; !reader.at_end();) {
    end += reader.u8();
    const auto step = reader.read<std::int8_t>();
    if (step != no_line) line += step;
    if (index < end / cpython::code_unit_size) return step != no_line ? std::optional(line) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<std::int64_t> line_from_location_table(Bytes table, std::uint64_t index) {
  ByteReader reader(table, "a Python location table");
  std::int64_t line = 0;
  for (std::uint64_t end = 0; !reader.at_end();) {
    const std::uint8_t head = reader.u8();
    if ((head & entry_start) == 0) continue;
    const unsigned kind = head >> 3 & 0xf;
    end += (head & 7) + 1;
    if (kind == no_columns_kind || kind == long_kind) {
      line += signed_varint(reader);
    } else if (kind >= first_one_line_kind && kind != no_location_kind) {
      line += kind - first_one_line_kind;
    }
    if (index < end) return kind != no_location_kind ? std::optional(line) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace gpucore::host
