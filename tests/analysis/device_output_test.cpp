#include "analysis/output/device_output.hpp"

#include "io/byte_reader.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

using Lines = std::vector<std::string>;

Lines output_of(std::string_view name) { return read_device_output(Dump::open(fixture(name))); }

std::string format_record(std::string_view format, const std::vector<std::uint64_t>& arguments) {
  std::vector<std::uint64_t> words = {0, arguments.size(), 0, 0, 0};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::string bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint64_t));
  bytes.append(format).push_back('\0');
  return format_printf_record(PrintfRecord(as_bytes(bytes)));
}

}  // namespace

// The expected lines are those that the driver printed when the dumps were made.
TEST_CASE("device printf is formatted as the driver does it", "[printf]") {
  const Lines lines = output_of("printing-1.lineinfo.full");
  REQUIRE(lines.size() == 12);
  CHECK(Lines(lines.begin() + 7, lines.end()) ==
        Lines{"flushed in round 1 by thread 3", "queued before the faulting kernel", "no arguments, 100% plain",
              "-7 4000000000 -1099511627776 abcdef0123 -3 x  3.14 1.000000e-09 0.5",
              "literal and local at 0x1234, pad   | +0042 010 abc"});
}

TEST_CASE("the last lines are found after the buffer has wrapped around", "[printf]") {
  const Lines lines = output_of("printing-3.lineinfo.full");
  REQUIRE(lines.size() == 20);
  CHECK(lines.front() == "step 4980 of thread 0 in block 0");
  CHECK(lines.back() == "step 4999 of thread 0 in block 0");
}

TEST_CASE("asserts are not device output, and a lite dump has none", "[printf]") {
  CHECK(output_of("printing-4.lineinfo.full").back() == "step 0 of thread 1 in block 0");
  CHECK(output_of("asserts-7.release.full").empty());
  CHECK(output_of("scatter.lineinfo.full").empty());
  CHECK(output_of("asserts-1.release.lite").empty());
}

TEST_CASE("a format that is unsafe or does not fit is shown as it is", "[printf]") {
  CHECK(format_record("%3d|%s", {7, 0}) == "  7|(null)");
  const std::string format = GENERATE("%n", "%d %d", "%*d", "%99999999d", "%1$d", "%..3f", "50%");
  CHECK(format_record(format, {7}) == format);
}

}  // namespace gpucore::test
