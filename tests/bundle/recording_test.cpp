#include "bundle/minimise.hpp"
#include "capture/dump_writer.hpp"
#include "evidence/evidence.hpp"
#include "io/byte_reader.hpp"
#include "support/catch.hpp"
#include "support/dump_builder.hpp"
#include "support/paths.hpp"
#include "support/recording_builder.hpp"
#include "support/reports.hpp"
#include "trace/history.hpp"
#include "trace/stored_recording.hpp"

namespace gpucore::test {

TEST_CASE("a minimised dump keeps the recorded calls that its report used, and no others", "[minimise]") {
  const Kernel kernel = only_fault(report_of("scatter.lineinfo.lite")).kernel;
  const std::string parameters = fixture_spec("scatter.lineinfo.lite").devices.at(0).grids.at(0).parameters;
  std::vector<std::uint64_t> arguments;
  for (ByteReader reader(as_bytes(parameters), "the parameters"); !reader.at_end();) arguments.push_back(reader.u64());

  constexpr Address unrelated_buffer = 0x7f2000000000;
  RecordingBuilder job;
  job.set_line(3).allocate(MemorySpecKind::device, unrelated_buffer, 4096);
  job.set_line(4).launch("unrelated_kernel", {unrelated_buffer}).synchronize_device();
  job.set_line(5).allocate(MemorySpecKind::device, arguments.at(0), 1024);
  job.set_line(9).launch(kernel.mangled_name, arguments, kernel.grid_size, kernel.block_size);

  const ScratchDirectory directory;
  const std::string path = directory.write("dump", fixture_bytes("scatter.lineinfo.lite"));
  capture::rewrite_dump(path, Dump::open(path).source(),
                        {{SectionType::recording, trace::finalize_recording(trace::Recording(job.build()))}}, {});
  const Dump original = Dump::open(path);
  const Dump minimised = open_bytes(as_text(minimise(original, {}).file));

  const Fault fault = only_fault(analyze(minimised));
  CHECK(fault.launch.value().stack.user_frame.value().line == 9);
  CHECK(fault.allocation.value().allocated_at.user_frame.value().line == 5);
  const auto count_unrelated_events = [&](const Dump& dump) {
    const Evidence evidence(dump);
    REQUIRE(evidence.find_recording() != nullptr);
    return trace::list_address_events(*evidence.find_recording(), unrelated_buffer, 10).events.size();
  };
  CHECK(count_unrelated_events(original) > 0);
  CHECK(count_unrelated_events(minimised) == 0);
}

}  // namespace gpucore::test
