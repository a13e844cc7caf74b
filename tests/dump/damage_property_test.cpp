// Cut a real dump anywhere, or change any byte, and the result is a report or a clear error.
#include <algorithm>
#include <random>

#include "gpucore/error.hpp"
#include "render/text.hpp"
#include "report/json.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"
#include "support/sample_dump.hpp"

namespace gpucore::test {
namespace {

constexpr int trials = 60;

std::optional<Report> report_or_clear_error(std::string_view bytes) {
  std::optional<Report> report;
  try {
    const Dump dump = open_bytes(bytes);
    REQUIRE_NOTHROW(report = analyze(dump));  // once it has opened, damage costs only a part
  } catch (const Error& error) {
    CHECK_THAT(error.what(), contains("; ") && !contains("\n"));
    return std::nullopt;
  }
  CHECK_FALSE(render_text(*report, {}).empty());
  CHECK_FALSE(render_json(*report).empty());
  return report;
}

}  // namespace

TEST_CASE("Any change of a byte gives a report or a clear error", "[dump][property]") {
  const std::string name = GENERATE("types.debug.full", "chain.lineinfo.lite", "assertion.release.lite");
  std::string bytes = build_dump(dense_spec(fixture_spec(name)));
  std::mt19937 random(1);
  for (int trial = 0; trial < trials; ++trial) {
    const std::size_t offset = random() % bytes.size();
    const auto change = static_cast<char>(1 + random() % 255);
    CAPTURE(name, offset, int{change});
    bytes[offset] ^= change;
    report_or_clear_error(bytes);
    bytes[offset] ^= change;
  }
}

TEST_CASE("Any cut gives a clear error, or a report that agrees with the whole dump's", "[dump][property]") {
  const std::string name = GENERATE("scatter.debug.full", "gone.lineinfo.lite", "trap.lineinfo.lite");
  const std::string bytes = build_dump(dense_spec(fixture_spec(name)));
  const Fault whole = only_fault(*report_or_clear_error(bytes));
  std::mt19937 random(2);
  int faults = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const std::size_t size = random() % bytes.size();
    CAPTURE(name, size);
    const std::optional<Report> report = report_or_clear_error(std::string_view(bytes).substr(0, size));
    if (!report) continue;
    CHECK_FALSE(report->dump->cut.empty());
    if (report->faults.empty()) continue;
    ++faults;
    const Fault part = only_fault(*report);
    CHECK(part.cause == whole.cause);
    CHECK(part.pc == whole.pc);
    CHECK(part.kernel.name == whole.kernel.name);
    CHECK(part.frames.at(0).line == whole.frames.at(0).line);
    if (part.block) CHECK(part.block == whole.block);
    if (part.place.sm) CHECK(part.place.sm == whole.place.sm);
    if (!part.thread) continue;
    const auto lane = std::ranges::find(whole.lanes, *part.thread, &LaneFinding::thread);
    REQUIRE(lane != whole.lanes.end());
    CHECK(lane->verdict == Verdict::guilty);
    if (part.access && part.access->address) CHECK(part.access->address == lane->address);
  }
  CHECK(faults > 0);
}

}  // namespace gpucore::test
