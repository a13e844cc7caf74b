#include "sass/nvdisasm.hpp"

#include <algorithm>
#include <charconv>

#include "formats/sass_notation.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "io/program.hpp"
#include "io/text.hpp"
#include "sass/instruction.hpp"

namespace gpucore::sass {
namespace {

/// It lists nothing if it refuses one instruction, but says which, so a second run without those succeeds.
constexpr int max_runs = 2;

/// From here on, the name with "a" is the one that has all of the chip's instructions.
constexpr unsigned first_with_variants = 90;

/// The requested instructions in their places, among NOPs.
std::vector<std::uint8_t> isolate(Bytes code, Address start, const std::set<Address>& requested) {
  std::vector<std::uint8_t> image;
  ByteReader reader(code, "a function's code");
  for (Address pc = *requested.begin(); pc <= *requested.rbegin(); pc += instruction_size) {
    const Bytes bytes =
        requested.contains(pc) ? reader.seek(pc - start).take(instruction_size) : Bytes(sass_format::nop);
    image.insert(image.end(), bytes.begin(), bytes.end());
  }
  return image;
}

/// Drops a line up to the end of the hexadecimal number that follows `marker`, and returns that number.
std::optional<Address> take_address(std::string_view& line, std::string_view marker) {
  const std::size_t found = line.find(marker);
  if (found == std::string_view::npos) return std::nullopt;
  Address address = 0;
  const auto [end, error] =
      std::from_chars(line.data() + found + marker.size(), line.data() + line.size(), address, 16);
  line.remove_prefix(end - line.data());
  return error == std::errc() ? std::optional(address) : std::nullopt;
}

/// Lines look like "  /*7f00*/   @P0 BRA 0x7f40 ;".
std::map<Address, std::string> parse_listing(std::string_view listing, const std::set<Address>& requested) {
  std::map<Address, std::string> texts;
  while (!listing.empty()) {
    std::string_view line = take_until(listing, '\n');
    const std::optional<Address> pc = take_address(line, "/*");
    const std::size_t first = line.find_first_not_of("*/ ");
    if (!pc || !requested.contains(*pc) || first == std::string_view::npos) continue;
    texts[*pc] = line.substr(first, line.find_last_not_of("; ") + 1 - first);
  }
  return texts;
}

}  // namespace

std::map<Address, std::string> ask_nvdisasm(Bytes code, unsigned architecture, Address start,
                                            std::set<Address> requested) {
  const std::string name = format_text("SM{}{}", architecture, architecture >= first_with_variants ? "a" : "");
  for (int run = 0; run < max_runs && !requested.empty(); ++run) {
    const Address base = *requested.begin();
    const std::optional<ProgramOutput> output =
        run_program({"nvdisasm", "--binary", name, "--base-address", hex(base), "--print-raw", "/dev/stdin"},
                    isolate(code, start, requested));
    if (!output) break;
    if (output->succeeded) return parse_listing(output->out, requested);
    std::size_t refused = 0;
    for (std::string_view errors = output->err; !errors.empty();) {
      std::string_view line = take_until(errors, '\n');
      if (const std::optional<Address> pc = take_address(line, "at address 0x")) refused += requested.erase(*pc);
    }
    if (refused == 0) break;
  }
  return {};
}

}  // namespace gpucore::sass
