#include "io/byte_reader.hpp"

#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore {

std::uint64_t ByteReader::uleb128() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint8_t byte = u8();
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if ((byte & 0x80U) == 0) return value;
  }
  fail("a number is longer than 64 bits");
}

std::int64_t ByteReader::sleb128() {
  const std::size_t start = offset_;
  const std::uint64_t value = uleb128();
  const std::size_t bits = 7 * (offset_ - start);
  const std::size_t unused = bits < 64 ? 64 - bits : 0;
  return static_cast<std::int64_t>(value << unused) >> unused;
}

std::string_view ByteReader::c_string() {
  const std::string_view rest = as_text(bytes_.subspan(offset_));
  const std::size_t length = rest.find('\0');
  if (length == std::string_view::npos) fail("a string has no end");
  offset_ += length + 1;
  return rest.substr(0, length);
}

void ByteReader::fail(std::string_view problem) const {
  throw Error(ErrorKind::corrupt, format_text("{} is corrupt at offset {}: {}", what_, offset_, problem));
}

}  // namespace gpucore
