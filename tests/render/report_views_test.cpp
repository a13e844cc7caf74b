// The text and JSON views of a report.
#include <filesystem>

#include "render/layout/stack.hpp"
#include "render/text.hpp"
#include "report/json.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"
#include "support/reports.hpp"
#include "support/schema.hpp"
#include "support/snapshot.hpp"

namespace gpucore::test {
namespace {

constexpr const char* schema = "formats/report.schema.json";

/// From the checkout's root, so that no path of this machine is in the output.
std::string analyze_fixture(const std::string& name, const std::string& options = "") {
  const CommandResult result =
      run_shell("cd " + shell_quoted(project_path("")) + " && gpucore analyze fixtures/dumps/" + name +
                ".nvcudmp.xz --source-root fixtures/src " + options);
  REQUIRE(result.status == 0);
  return result.out;
}

std::vector<Frame> make_frames(std::initializer_list<Address> pcs) {
  std::vector<Frame> frames;
  for (const Address pc : pcs) frames.push_back({.pc = pc});
  return frames;
}

}  // namespace

TEST_CASE("text reports match their snapshots", "[views]") {
  const std::string name =
      GENERATE("scatter.debug.full", "scatter.release.lite", "chain.debug.full", "types.debug.full",
               "assertion.lineinfo.lite", "hang.lineinfo.lite", "overflow.lineinfo.lite",
               "forms-async_copy.lineinfo.lite", "cluster.lineinfo.lite", "cdp.lineinfo.lite");
  check_snapshot(name + ".txt", analyze_fixture(name));
}

TEST_CASE("the JSON report matches its snapshot", "[views]") {
  check_snapshot("scatter.debug.full.json", analyze_fixture("scatter.debug.full", "--format json"));
}

TEST_CASE("every fixture's JSON fits the schema", "[views]") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(project_path("fixtures/dumps"))) {
    if (entry.path().string().find(".abandoned.") != std::string::npos) continue;  // It holds no GPU state.
    CAPTURE(entry.path().filename());
    const std::string errors = schema_errors(render_json(analyze(Dump::open(entry.path()))), schema);
    INFO(errors);
    REQUIRE(errors.empty());
    ++count;
  }
  CHECK(count > 50);
  CHECK(schema_errors(analyze_fixture("hang.debug.full", "--format json --thread 33"), schema).empty());
}

TEST_CASE("the schema refuses an address that is not hexadecimal", "[views]") {
  std::string json = render_json(report_of("scatter.release.lite"));
  json.replace(json.find("\"pc\": \"0x") + 7, 2, "zz");
  CHECK_THAT(schema_errors(json, schema), contains("[pc]"));
}

TEST_CASE("text from a dump cannot steer the terminal or break the JSON", "[views]") {
  DumpSpec spec = fixture_spec("scatter.release.lite");
  spec.devices[0].name = "a\x1b[2J\xff\n\xc2\x9b\xe2\x80\xae caf\xc3\xa9";  // NOLINT(misc-misleading-bidirectional)
  const Report report = report_of(spec);
  CHECK_THAT(render_text(report, {}), contains("a\\x1b[2J\\xff\\x0a\\xc2\\x9b\\xe2\\x80\\xae caf\xc3\xa9"));
  CHECK(schema_errors(render_json(report), schema).empty());
}

TEST_CASE("mutual recursion is folded, and a short one is not", "[views]") {
  CHECK(fold_recursion(make_frames({1, 2, 2, 2, 3})).size() == 5);
  const std::vector<BacktraceLine> lines = fold_recursion(make_frames({1, 2, 3, 2, 3, 2, 3, 2, 3, 2, 3, 4}));
  REQUIRE(lines.size() == 7);
  CHECK(lines[3].fold_note == "#3 to #8: the 2 frames above, 3 more times");
  CHECK(lines[4].index == 9);
}

TEST_CASE("a release build's assert shows its inlined function, and its source while that still holds it", "[views]") {
  const std::string report = analyze_fixture("asserts-4.release.lite");
  CHECK_THAT(report, contains("in T checked(T, T) [with T = long], at asserts.cu:10"));
  CHECK_THAT(report, contains("> 10    assert(value <= most"));

  const ScratchDirectory edited;
  edited.write("asserts.cu", std::string(9, '\n') + "int unrelated;\n");
  CHECK_FALSE(only_fault(report_of("asserts-4.release.lite", {.sources = {.roots = {edited.path()}}})).source);
}

TEST_CASE("asking for a thread of an optimised build says why it has no variables", "[views]") {
  CHECK_THAT(analyze_fixture("scatter.lineinfo.lite", "--thread 36"), contains("(36,0,0) has no variables to show"));
}

TEST_CASE("host threads that read the same in brief share a line", "[views]") {
  Report report{.host = HostReport{}};
  for (const Address pc : {1, 2, 3}) report.host->threads.push_back({.frames = {{.pc = pc, .module = "libc.so.6"}}});
  CHECK_THAT(render_text(report, {}), contains("Others     2 threads"));
}

TEST_CASE("whole names are given on request", "[views]") {
  CHECK_THAT(analyze_fixture("chain.lineinfo.lite", "--full-names"),
             contains("mesh::load(double const*, long) at /srv/crashlab/chain.cu:8"));
}

}  // namespace gpucore::test
