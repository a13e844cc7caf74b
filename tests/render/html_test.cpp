#include "render/html.hpp"

#include <unistd.h>

#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"
#include "support/planted_report.hpp"

namespace gpucore::test {
namespace {

/// What html_probe.html sees of the report in Chromium.
std::string probe_in_browser(const Report& report, bool dark) {
  const ScratchDirectory directory;
  directory.write("report.html", render_html(report));
  const std::string probe = directory.write("probe.html", read_file(project_path("tests/render/html_probe.html")));
  const CommandResult result = run_shell(format_text(
      "timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --allow-file-access-from-files {} "
      "--blink-settings=preferredColorScheme={} --user-data-dir={} --dump-dom file://{}",
      geteuid() == 0 ? "--no-sandbox" : "", dark ? 0 : 1, directory.path("profile"), probe));
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result.out.substr(0, result.out.find("</pre>"));
}

}  // namespace

TEST_CASE("the HTML report shows the fault in a browser, light and dark", "[html]") {
  if (!can_run("chromium")) return;
  const bool dark = GENERATE(false, true);
  const Report report = report_with_source("scatter.debug.full");
  const std::string observed = probe_in_browser(report, dark);
  CHECK_THAT(observed, contains(dark ? "theme: dark\n" : "theme: light\n"));
  CHECK_THAT(observed, contains("hard to read: 0\n"));
  CHECK_THAT(observed, contains("headline: " + report.headline + "\n"));
  CHECK_THAT(observed, contains("marked line: out[slot] = value; // FAULT\n"));
  CHECK_THAT(observed, contains("lanes: 32\n"));
  CHECK_THAT(observed, contains(format_text("faulting lanes: 5 (37,0,0) {} faulting\n",
                                            hex(report.faults[0].access.value().address.value()))));
  CHECK_THAT(observed, contains("SMs: 132\nfaulted SMs: 124\n"));
  CHECK_THAT(observed, contains("member shown: false, then true\n"));
  CHECK_THAT(observed, contains("fits 1200: true\nfits 400: true\n"));
}

TEST_CASE("text from a dump stays text in a browser", "[html]") {
  const Report report = report_with_text("\"'><img src=x onerror=alert(1)></title></pre><script>alert(1)</script>");
  CHECK_THAT(render_html(report), !contains("<img") && !contains("<script"));
  if (!can_run("chromium")) return;
  const std::string observed = probe_in_browser(report, false);
  CHECK_THAT(observed, contains("foreign elements: 0\n"));
  CHECK_THAT(observed, contains("headline: \"'&gt;&lt;img src=x"));
}

TEST_CASE("a hang's wait-for graph has a node for each wait and an arrow for each edge", "[html]") {
  const Frame frame = {.function = "consume", .file = "ring.cu", .line = 12};
  const Hang hang = {.waits = {{.thread_count = 96,
                                .kind = WaitKind::named_barrier,
                                .frames = {frame},
                                .barrier_id = 1,
                                .waits_for = {1},
                                .is_in_cycle = true},
                               {.thread_count = 32,
                                .kind = WaitKind::mbarrier,
                                .pending_bytes = 1024,
                                .waits_for = {0, 7},
                                .is_in_cycle = true}}};
  const Report report = {.headline = "Nothing faulted", .hang = hang};
  CHECK_THAT(render_html(report), contains("96 threads of block (0,0,0): barrier 1") &&
                                      contains("in a cycle; at ring.cu:12") && contains("1024 bytes pending"));
  if (!can_run("chromium")) return;
  CHECK_THAT(probe_in_browser(report, false), contains("graph: 2 nodes, 2 edges\n") && contains("fits 400: true\n"));
}

TEST_CASE("the map of a corrupt device stays small", "[html]") {
  Report report = report_with_source("scatter.lineinfo.lite");
  DeviceSummary& device = report.dump->devices.at(0);
  device.sm_count = device.warps_per_sm = device.warps.at(0).warp = 0xffffffff;
  CHECK(render_html(report).size() < 200'000);
}

}  // namespace gpucore::test
