// `gpucore run` on a mock job, from the driver's pipe to the finished file.
#include <cstring>

#include "dump/capture_sections.hpp"
#include "formats/printf_buffer.hpp"
#include "formats/recording.hpp"
#include "gpucore/analyze.hpp"
#include "io/byte_reader.hpp"
#include "support/catch.hpp"
#include "support/optional_tools.hpp"
#include "support/sample_dump.hpp"
#include "support/workspace.hpp"
#include "symbols/code_map.hpp"
#include "symbols/device_variables.hpp"
#include "trace/stored_recording.hpp"

namespace gpucore::test {
namespace {

namespace format = recording_format;

/// scatter.cu stores to out[index[i]], and thread 165 has the invalid index.
constexpr std::uint64_t faulting_element = 165;
constexpr std::int64_t invalid_index = std::int64_t{1} << 34U;
constexpr std::uint32_t standard_flags = 0x22;

const ScratchDirectory& get_mock_programs() {
  static const Workspace directory;
  static const std::string output = directory.output(
      "S=" + shell_quoted(project_path("tests/capture/programs")) +
      R"(; cc "$S/faulted_job.c" -o faulted_job && cc -shared -fPIC "$S/ipc_driver.c" -o libcuda.so.1)"
      R"( -Wl,-Bsymbolic,-soname,libcuda.so.1 && cc "$S/allocating_job.c" libcuda.so.1 -o allocating_job)");
  return directory;
}

class MockJob : public Workspace {
 public:
  format::Header header{.magic = format::magic, .version = format::version, .process_id = 4242, .host_name = {"node7"}};

  void add_allocation(Address address, std::string_view contents) {
    const std::string name = "allocation" + std::to_string(++header.event_count);
    write(name, contents);
    format::AllocationEvent allocation{.event = {.header = {sizeof allocation + sizeof(format::IpcHandle),
                                                            format::RecordKind::allocation, format::has_ipc_handle},
                                                 .sequence = header.event_count},
                                       .address = address,
                                       .size = contents.size(),
                                       .block_size = contents.size()};
    events_ +=
        std::string(as_text(bytes_of(allocation))) + name + std::string(sizeof(format::IpcHandle) - name.size(), 0);
  }

  /// `arguments` are those of faulted_job, in which "recording" names this job's recording.
  /// The shell command `setup` runs inside the job first.
  CommandResult run_job(const std::string& options, const std::string& arguments, const std::string& setup = ":") {
    format::RecordHeader padding{.size = sizeof padding};
    format::DeviceDefinition device{.header = {sizeof device, format::RecordKind::device}};
    device.uuid.fill('b');
    const std::string definitions = std::string(as_text(bytes_of(padding))) + std::string(as_text(bytes_of(device)));
    header.definitions = {sizeof header, definitions.size(), 0, definitions.size()};
    header.ring = {sizeof header + definitions.size(), events_.size(), 0, events_.size()};
    write("recording", std::string(as_text(bytes_of(header))) + definitions + events_);
    const std::string programs = shell_quoted(get_mock_programs().path());
    return run("mkdir -p tmp; TMPDIR=tmp LD_LIBRARY_PATH=" + programs + " gpucore run --dir dumps " + options +
               " -- sh -c " + shell_quoted(setup + R"(; exec "$@")") + " sh " + programs + "/faulted_job " + arguments +
               "; exit");
  }

  std::string read_dump() const { return output("cat dumps/*.nvcudmp"); }

 private:
  std::string events_;
};

DumpSpec make_standard_spec(std::string_view full_fixture) {
  DumpSpec spec = fixture_spec(full_fixture);
  spec.memory.clear();
  spec.flags = standard_flags;
  return spec;
}

/// Gives `job` the three buffers of scatter.cu, and returns the address of `index`.
Address add_scatter_buffers(MockJob& job) {
  const Dump full = Dump::open(fixture("scatter.lineinfo.full"));
  std::array<Address, 3> pointers{};
  full.read(full.devices()[0].grids[0].parameters, 0, bytes_of(pointers));
  for (const Address pointer : pointers) {
    std::vector<std::uint8_t> contents(pointer == pointers[2] ? 2048 : 1024);
    REQUIRE(full.read_global(pointer, contents) == MemoryStatus::ok);
    job.add_allocation(pointer, as_text(contents));
  }
  return pointers[2];
}

template <class Visit>
void visit_warps(DumpSpec& spec, Visit visit) {
  for (SmSpec& sm : spec.devices[0].sms) {
    for (BlockSpec& block : sm.blocks) std::ranges::for_each(block.warps, visit);
  }
}

}  // namespace

TEST_CASE("A default dump holds the recording and the kernel's buffers", "[capture]") {
  MockJob job;
  const Address index = add_scatter_buffers(job);
  job.add_allocation(0x500000000, "a buffer that the kernel was not given");
  DumpSpec spec = make_standard_spec("scatter.lineinfo.full");
  spec.driver = GENERATE(550, 580);  // the first has no metadata that says what was skipped
  job.write("dump", build_dump(spec));
  const CommandResult result = job.run_job("", "dump recording dump");
  CHECK(result.status == 134);
  CHECK(mentions(result.err, "scatter.cu:9"));
  CHECK(job.output("stat -c %a dumps/*; ls dumps | wc -l; ls -A tmp") == "600\n1\n");

  const Dump dump = open_bytes(job.read_dump());
  CHECK(trace::read_recording(dump).value().get_lifetimes().size() == 4);
  std::int64_t value = 0;
  CHECK(dump.read_global(index + 8 * faulting_element, bytes_of(value)) == MemoryStatus::ok);
  CHECK(value == invalid_index);
  CHECK(dump.read_global(0x500000000, bytes_of(value)) == MemoryStatus::not_dumped);
  CHECK_FALSE(dump.contents().global_memory);
  CHECK_FALSE(dump.contents().constant_banks);
  CHECK(mentions(result.err, "4.0 KiB of global memory"));
  CHECK(analyze(dump).problems.empty());
  CHECK(mentions(job.output("gzip -c dumps/* | gpucore analyze -"), "scatter.cu:9"));

  if (spec.driver != 580 || !can_run("cuda-gdb")) return;
  const std::string element = std::to_string(index + 8 * faulting_element);
  CHECK(mentions(job.output("cuda-gdb -nx -batch -ex \"target cudacore $(ls dumps/*)\" -ex 'p *(@global long*)" +
                            element + "' 2>&1"),
                 std::to_string(invalid_index)));
}

TEST_CASE("Memory that the helper process cannot open is read from the faulted process", "[capture]") {
  const std::string kind = GENERATE("pool", "mapping", "shareable_mapping", "managed", "device");
  const bool has_fault = GENERATE(true, false);
  CAPTURE(kind, has_fault);
  constexpr Address buffer = 0x500000000;
  DumpSpec spec = make_standard_spec(has_fault ? "scatter.lineinfo.full" : "hang.lineinfo.lite");
  write_word(spec.devices[0].grids[0].parameters, 8, buffer);
  const Workspace workspace;
  workspace.write("dump", build_dump(spec));
  const std::string programs = shell_quoted(get_mock_programs().path());
  workspace.run("LD_LIBRARY_PATH=" + programs + " gpucore run --dir dumps -- " + programs + "/allocating_job " + kind +
                " dump; exit");

  const Dump dump = open_bytes(workspace.output("cat dumps/*.nvcudmp"));
  std::array<std::uint8_t, 2> bytes{};
  // A job that has not faulted is left alone.
  REQUIRE((dump.read_global(buffer + 4095, bytes) == MemoryStatus::ok) == has_fault);
  if (has_fault) CHECK(bytes == std::array<std::uint8_t, 2>{0, 1});
}

TEST_CASE("The __constant__ data of the faulting kernel is saved", "[capture]") {
  const DumpSpec spec = make_standard_spec("misuse-virtual_call.lineinfo.lite");
  const Workspace workspace;
  workspace.write("dump", build_dump(spec));
  const std::string programs = shell_quoted(get_mock_programs().path());
  workspace.run("LD_LIBRARY_PATH=" + programs + " gpucore run --dir dumps -- " + programs +
                "/allocating_job pool dump; exit");

  const Dump dump = open_bytes(workspace.output("cat dumps/*.nvcudmp"));
  const CodeMap code(dump);
  const std::vector<Symbol> variables = list_device_variables(*code.kernel(dump.devices()[0].grids[0]).cubin);
  const auto weights = std::ranges::find(variables, "weights", &Symbol::name);
  REQUIRE(weights != variables.end());
  std::array<std::uint8_t, 64> bytes{};
  REQUIRE(dump.read_global(weights->address, bytes) == MemoryStatus::ok);
  CHECK(bytes[0] == static_cast<std::uint8_t>(weights->address / 4096));
}

TEST_CASE("Saved memory stays within the budget, and small buffers stay whole", "[capture]") {
  MockJob job;
  const Address index = add_scatter_buffers(job);
  constexpr Address large_buffer = 0x500000000;
  job.add_allocation(large_buffer, std::string(3 << 20, 'x'));
  DumpSpec spec = make_standard_spec("scatter.lineinfo.full");
  write_word(spec.devices[0].grids[0].parameters, 8, large_buffer + (1 << 20));
  job.write("dump", build_dump(spec));
  const auto [options, min_size, max_size] = GENERATE(table<std::string, std::uint64_t, std::uint64_t>(
      {{"--save-memory 1", 1'000'000, 1 << 20}, {"--dump lite", 0, 0}}));
  job.run_job(options, "dump recording dump");

  const Dump dump = open_bytes(job.read_dump());
  std::uint64_t size = 0;
  for (const MemoryRegion& region : dump.memory_map()) size += region.extent.size;
  CHECK((size >= min_size && size <= max_size));
  CHECK((dump.region_at(index + 2047) != nullptr) == (max_size > 0));
  CHECK((dump.region_at(large_buffer + (1 << 20)) != nullptr) == (max_size > 0));
  CHECK_FALSE(dump.get_recording().empty());
}

TEST_CASE("A default dump has the printf output of a full one", "[capture]") {
  const std::string name = GENERATE("printing-1.lineinfo.full", "printing-3.lineinfo.full", "printing-4.lineinfo.full");
  MockJob job;
  std::uint64_t mark = printf_format::first_chunk_mark;
  for (const MemorySpec& memory : fixture_spec(name).memory) {
    if (mentions(memory.bytes, as_text(bytes_of(mark)))) job.write("ring", memory.bytes);
  }
  job.write("dump", build_dump(make_standard_spec(name)));
  job.run_job("", "dump recording dump ring");
  const std::vector<std::string> expected = analyze(Dump::open(fixture(name))).device_output;
  CHECK_FALSE(expected.empty());
  CHECK(analyze(open_bytes(job.read_dump())).device_output == expected);
}

TEST_CASE("A large dump loses only the local memory that its report does not use", "[capture]") {
  MockJob job;
  DumpSpec spec = make_standard_spec("scatter.debug.full");
  spec.extended_numbering = GENERATE(false, true);
  visit_warps(spec, [](WarpSpec& warp) {
    for (LaneSpec& lane : warp.lanes) lane.local_memory.insert(0, 192 << 10, '\0');
  });
  const std::string original = build_dump(spec);
  job.write("dump", original);
  job.run_job("", "dump recording dump");

  const std::string pruned = job.read_dump();
  CHECK(pruned.size() + (4 << 20) < original.size());
  const std::string backtrace = job.output("gpucore backtrace dump");
  CHECK(job.output("gpucore backtrace dumps/*") == backtrace);
  const Dump dump = open_bytes(pruned);
  CHECK(dump.warps().size() == open_bytes(original).warps().size());
  const auto has_dropped_memory = [&](const Warp* warp) {
    std::uint32_t word = 0;
    return dump.threads(*warp).at(0).read(AddressSpace::local, 0xfffffc, bytes_of(word)) == MemoryStatus::not_dumped;
  };
  CHECK(dump.contents().has_partial_local_memory);
  CHECK(std::ranges::any_of(dump.warps(), has_dropped_memory));
  CHECK_FALSE(std::ranges::all_of(dump.warps(), has_dropped_memory));
  // Truncated later, it is salvaged like the driver's file.
  CHECK(open_bytes(pruned.substr(0, section_table_offset(pruned))).warps().size() == dump.warps().size());
}

TEST_CASE("A full dump gains the recording, and its memory map stays complete", "[capture]") {
  MockJob job;
  job.put("dump", "scatter.lineinfo.full");
  job.run_job("--dump full", "dump recording dump");
  const Dump dump = open_bytes(job.read_dump());
  CHECK(trace::read_recording(dump).has_value());
  CHECK(dump.contents().global_memory);
  CHECK(facts_of(dump) == facts_of(Dump::open(fixture("scatter.lineinfo.full"))));
}

TEST_CASE("The dump survives whatever fails in its capture", "[capture]") {
  MockJob job;
  const Address index = add_scatter_buffers(job);
  const std::string original = fixture_bytes("scatter.lineinfo.lite");
  job.write("dump", original);
  SECTION("a corrupt recording") {
    job.header.magic = {};
    CHECK(mentions(job.run_job("", "dump recording dump").err, "saved without the recording"));
    CHECK(job.read_dump() == original);
  }
  SECTION("a truncated dump") {
    job.write("dump", original.substr(0, original.size() - 100));
    CHECK(mentions(job.run_job("", "dump recording dump").err, "scatter.cu:9"));
    CHECK(job.read_dump() == read_file(job.path("dump")));
  }
  SECTION("device memory that cannot be opened") {
    job.write("dump", build_dump(make_standard_spec("scatter.lineinfo.full")));
    job.output("rm allocation*");
    CHECK(mentions(job.run_job("", "dump recording dump").err, "not be saved: the driver returned CUDA error 1"));
    const Dump dump = open_bytes(job.read_dump());
    CHECK(dump.region_at(index) == nullptr);
    CHECK(trace::read_recording(dump).has_value());
  }
  CHECK(job.output("find dumps -maxdepth 1 -type f | wc -l") == "1\n");
}

TEST_CASE("A CUDA error without a driver dump leaves a crash file", "[capture]") {
  MockJob job;
  job.header.first_error.code = GENERATE(710, 0);  // 0: the process died before any call returned the error
  std::strcpy(job.header.assertion_message.data(),
              "/src/gather.py:31: gather: block: [2,0,0], thread: [7,1,0] Assertion `index < 1000` failed.");
  const std::string mode = GENERATE("error", "killed");
  const bool is_disabled = GENERATE(false, true);
  const CommandResult result = job.run_job(is_disabled ? "--dump none" : "", mode + " recording");
  CHECK(result.status == (mode == "error" ? 3 : 137));
  CHECK(job.output("stat -c %a dumps/*.nvcudmp; ls -A tmp") == "600\n");
  CHECK(mentions(result.err, "gather.py:31"));
  CHECK(mentions(job.output("gpucore triage dumps"), "gather.py:31"));
  job.output("gpucore report dumps/* -o ticket.zip");

  const Dump dump = open_bytes(job.read_dump());
  CHECK(dump.is_crash_file());
  CHECK(trace::read_recording(dump).has_value());
  const CrashNote note = read_crash_note(dump).value();
  CHECK(note.cuda_error == 710);
  CHECK(note.driver_dumps_were_disabled == is_disabled);
  CHECK(note.failed_assert.value().expression == "index < 1000");
  CHECK((note.failed_assert->line == 31 && note.failed_assert->thread == Dim3{7, 1, 0}));
}

TEST_CASE("A dump whose process died before its capture gets the recording when the job ends", "[capture]") {
  MockJob job;
  const std::string process_id = GENERATE("4242", "4243");
  job.write("dump", fixture_bytes("scatter.lineinfo.lite"));
  job.run_job("", "killed recording",
              "cp dump dumps/gpucore.host-node7.pid-" + process_id + ".abcdef.$GPUCORE_RUN.nvcudmp");
  CHECK(trace::read_recording(open_bytes(job.read_dump())).has_value() == (process_id == "4242"));
}

TEST_CASE("A recording with no error makes no crash file, and is kept after a signal", "[capture]") {
  MockJob job;
  const CommandResult result = job.run_job("", "killed recording");
  CHECK(mentions(result.err, "SIGKILL"));
  CHECK(job.output("ls dumps; ls tmp/*/*.recording | wc -l") == "1\n");
  const std::string healthy_run = "TMPDIR=tmp gpucore run -- true; ls tmp | wc -l";
  CHECK(job.output(healthy_run) == "1\n");
  CHECK(job.output("touch -d '2 days ago' tmp/*; " + healthy_run) == "0\n");
}

TEST_CASE("A dump that the driver abandons is replaced by the crash file", "[capture]") {
  MockJob job;
  job.header.first_error.code = 719;
  job.write("dump", GENERATE(false, true) ? fixture_bytes("assertion.lineinfo.abandoned") : "");
  job.run_job("", "dump recording dump");
  CHECK(job.output("find dumps -maxdepth 1 -type f | wc -l") == "1\n");
  CHECK(open_bytes(job.read_dump()).is_crash_file());
}

}  // namespace gpucore::test
