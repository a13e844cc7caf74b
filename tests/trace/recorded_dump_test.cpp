// Dumps that `gpucore run` wrote on a GPU, of the programs in fixtures/src/jobs.
#include "bundle/minimise.hpp"
#include "gpucore/analyze.hpp"
#include "io/byte_reader.hpp"
#include "io/byte_source.hpp"
#include "io/checksum.hpp"
#include "support/command.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"
#include "support/reports.hpp"
#include "support/workspace.hpp"
#include "trace/recorded_job.hpp"

namespace gpucore::test {
namespace {

TEST_CASE("a real graph's freed pool buffer has its capture, allocation and free", "[recording]") {
  const Fault fault = analyze_recorded("pool_graph");
  CHECK(fault.root_causes == std::vector{RootCause::use_after_free});
  CHECK(fault.certainty == Certainty::exact);
  const Launch& launch = fault.launch.value();
  CHECK(get_user_line(launch.stack) == 25);
  CHECK(launch.stack.source_text.starts_with("scale_rows<<<16, 256, 0, stream>>>(residual, preconditioner);"));
  CHECK(launch.site_key ==
        "pool_graph.cu:main " + format_checksum("scale_rows<<<16,256,0,stream>>>(residual,preconditioner);//LAUNCH"));
  CHECK(launch.graph.value().replay_count == 4);
  CHECK(get_user_line(fault.allocation.value().allocated_at) == 19);
  CHECK(get_user_line(fault.allocation.value().freed_at.value()) == 30);
  REQUIRE(fault.earlier_allocations.size() == 1);
  CHECK(get_user_line(fault.earlier_allocations[0].allocated_at) == 17);
}

TEST_CASE("a real invalid index has its element and the launch that wrote it", "[recording]") {
  const Fault fault = analyze_recorded("particle_bins");
  CHECK(fault.root_causes == std::vector{RootCause::invalid_index});
  CHECK(get_user_line(fault.launch.value().stack) == 30);
  CHECK(get_user_line(fault.allocation.value().allocated_at) == 23);
  const IndexSource& source = fault.index_source.value();
  CHECK(source.element_index == 613U);
  CHECK(source.value == 500'000'000);
  CHECK(source.last_uses.at(0).kernel == "bin_particles");
}

TEST_CASE("a real crash file has the assert, and leads with the user's line", "[recording]") {
  const Fault fault = analyze_recorded("compiled_assert");
  CHECK(fault.root_causes == std::vector{RootCause::invalid_index});
  CHECK(
      fault.headline.starts_with("Assertion failed: `index out of bounds: 0 <= tmp4 < 1024`, in a kernel launched at "
                                 "compiled_assert.py:13 (triton_poi_fused_index_tanh_0)"));
  CHECK(fault.exception.cuda_error_code == 719);
}

TEST_CASE("a crash file has a time but no driver, and its minimised copy counts no warps", "[recording]") {
  const Workspace workspace;
  const std::string path = shell_quoted(get_recorded_path("compiled_assert"));
  const std::string report = workspace.output("gpucore analyze " + path);
  CHECK_THAT(workspace.output("gpucore analyze --format json " + path + " | tee a.json; gpucore triage a.json"),
             contains("\"driver\": null") && !contains("\"unix_time\": null") && contains("1 dump in 1 group"));
  CHECK_THAT(report, contains("Taken ") && contains(" UTC\n") && !contains("by driver"));
  if (!can_run("unzip")) return;
  workspace.output("gpucore report " + path + " -o ticket.zip && unzip -j ticket.zip");
  CHECK_THAT(workspace.output("gpucore analyze minimised.nvcudmp"), contains("was made from") && !contains("warps"));
}

TEST_CASE("a minimised dump keeps the invalid index, but not the buffer that was searched for it", "[recording]") {
  const Dump dump = Dump::open(get_recorded_path("histogram_bins"));
  const IndexSource source = analyze(dump).faults.at(0).index_source.value();
  const MinimisedFile minimised = minimise(dump, {});
  const Dump copy(memory_source(minimised.file));
  const IndexSource kept = analyze(copy).faults.at(0).index_source.value();
  CHECK(kept.element_index == source.element_index);
  CHECK(kept.value == source.value);

  std::uint64_t kept_count = 0;
  for (std::uint64_t offset = 0; offset < source.allocation.size; offset += sizeof(std::int32_t)) {
    std::int32_t element = 0;
    kept_count += copy.read_global(source.allocation.address + offset, bytes_of(element)) == MemoryStatus::ok ? 1 : 0;
  }
  CHECK(kept_count > 0);
  CHECK(kept_count < 1000);  // of 262,144
}

TEST_CASE("history lists launches, or the events of an address", "[recording]") {
  const std::string path = get_recorded_path("pool_graph");
  const CommandResult launches = run_gpucore({"history", path, "--count", "1"});
  CHECK(launches.status == 0);
  CHECK_THAT(launches.out, contains("pool_graph.cu:36") && !contains("pool_graph.cu:28"));

  const CommandResult events = run_gpucore({"history", path, "--address", "0x302000380", "--format", "json"});
  CHECK_THAT(events.out, contains("\"kind\": \"capture\"") && contains("\"kind\": \"free\""));

  const CommandResult unrecorded = run_gpucore({"history", fixture("scatter.lineinfo.lite")});
  CHECK(unrecorded.status == 1);
  CHECK_THAT(unrecorded.err, contains("has no recording"));
}

TEST_CASE("history opens the recorder's own file", "[recording]") {
  const ScratchDirectory directory;
  const std::vector<std::uint8_t> file = RecordingBuilder().launch("decode", {first_buffer}).build();
  const CommandResult result = run_gpucore({"history", directory.write("job", std::string(file.begin(), file.end()))});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("decode"));
}

TEST_CASE("a redacted report of a recorded job has no source text, directory or address", "[recording]") {
  const std::string format = GENERATE("text", "json");
  const CommandResult report =
      run_gpucore({"analyze", get_recorded_path("pool_graph"), "--redact", "--format", format});
  CHECK_THAT(report.out, contains("pool_graph.cu:30"));
  CHECK_THAT(report.out, !contains("preconditioner") && !contains("/srv/") && !contains("0x302000"));
}

}  // namespace
}  // namespace gpucore::test
