#include "bundle/minimise.hpp"

#include "bundle/cubin_stripper.hpp"
#include "bundle/read_log.hpp"
#include "dump/section_index.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/dump_builder.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"
#include "symbols/code_map.hpp"

namespace gpucore::test {
namespace {

std::string minimise_to_string(const Dump& dump, const AnalysisOptions& options = {}) {
  return std::string(as_text(minimise(dump, options).file));
}

/// The faulting block, copied to each of the first `sm_count` SMs.
DumpSpec spread_over_gpu(std::uint32_t sm_count) {
  DumpSpec spec = fixture_spec("scatter.lineinfo.lite");
  std::vector<SmSpec>& sms = spec.devices[0].sms;
  const SmSpec faulted = *std::ranges::find_if(sms, [](const SmSpec& sm) { return sm.exception != 0; });
  spec.devices[0].grids[0].grid_size.x = 1000;
  for (std::uint32_t i = 0; i < sm_count; ++i) {
    sms[i] = faulted;
    sms[i].blocks[0].index.x = 100 + i;
  }
  return spec;
}

}  // namespace

TEST_CASE("the log of reads merges what touches, and clips to a section", "[minimise]") {
  const auto source = memory_source(std::vector<std::uint8_t>(100));
  const ReadLog log(*source);
  for (const Extent read : {Extent{10, 5}, {30, 10}, {15, 5}, {50, 2}, {28, 30}, {70, 0}})
    log.copy(read.offset, read.size);
  std::string runs;
  for (const Extent& run : log.runs_within({12, 38})) runs += format_text("{}+{} ", run.offset, run.size);
  CHECK(runs == "12+8 28+22 ");
  CHECK(log.runs_within({58, 42}).empty());
}

TEST_CASE("every fixture keeps its diagnosis when minimised", "[minimise]") {
  for (const std::string& name : whole_fixtures()) {
    INFO(name);
    const Dump dump = Dump::open(fixture(name));
    const Report before = analyze(dump);
    const Report after = analyze(open_bytes(minimise_to_string(dump)));
    CHECK(after.signature == before.signature);
    CHECK(after.headline == before.headline);
    CHECK(after.problems == before.problems);
    CHECK_FALSE(after.dump->minimised.empty());
    REQUIRE(after.faults.size() == before.faults.size());
    for (std::size_t i = 0; i < before.faults.size(); ++i) {
      CHECK(after.faults[i].diagnosis == before.faults[i].diagnosis);
      CHECK(after.faults[i].certainty == before.faults[i].certainty);
    }
  }
}

TEST_CASE("memory that is left out is not dumped, and what was never mapped is still not", "[minimise]") {
  const std::string secret = "the weights of the model";
  DumpSpec spec = fixture_spec("shared_oob.debug.full");
  for (MemorySpec& memory : spec.memory) memory.bytes.replace(memory.bytes.size() - 64, secret.size(), secret);
  for (SmSpec& sm : spec.devices[0].sms) {
    for (BlockSpec& block : sm.blocks) block.shared_memory.replace(512, secret.size(), secret);
  }
  for (LaneSpec& lane : faulting_warp(spec).lanes) lane.local_memory.replace(0, secret.size(), secret);
  const std::string bytes = minimise_to_string(open_bytes(build_dump(spec)));
  CHECK(bytes.find(secret) == std::string::npos);
  CHECK(bytes.size() < 100'000);

  const Dump dump = open_bytes(bytes);
  const Thread thread = dump.threads(*dump.warps().at(0)).at(0);
  const Address end = spec.memory.back().address + spec.memory.back().bytes.size();
  std::uint32_t word = 0;
  CHECK(dump.read_global(end - 64, bytes_of(word)) == MemoryStatus::not_dumped);
  CHECK(dump.read_global(end, bytes_of(word)) == MemoryStatus::not_mapped);
  CHECK(thread.read(AddressSpace::shared, 512, bytes_of(word)) == MemoryStatus::not_dumped);
  CHECK(thread.read(AddressSpace::shared, 1 << 20, bytes_of(word)) == MemoryStatus::not_mapped);
  CHECK(thread.read(AddressSpace::local, thread.local_memory.address, bytes_of(word)) == MemoryStatus::not_dumped);
  CHECK(dump.problems().empty());
}

TEST_CASE("the memory at the start of a dump's file is not kept for having been read at opening", "[minimise]") {
  const RetainedData retained = minimise(Dump::open(fixture("scatter.lineinfo.full")), {}).retained;
  CHECK(retained.global_bytes > 0);
  CHECK(retained.global_bytes < 4096);
}

TEST_CASE("a fault of the whole GPU keeps a few warps, and gains no fault", "[minimise]") {
  const MinimisedFile small = minimise(open_bytes(build_dump(spread_over_gpu(100))), {});
  CHECK(small.retained.warps <= 17);
  const Dump dump = open_bytes(as_text(small.file));
  for (const Sm& sm : dump.devices()[0].sms) CHECK((sm.exception != 0) == !sm.blocks.empty());
  CHECK(analyze(dump).faults.size() == 1);
}

TEST_CASE("the thread that was asked for is kept", "[minimise]") {
  const AnalysisOptions options = {.block = Dim3{2, 0, 0}, .thread = Dim3{3, 0, 0}};
  const Dump dump = Dump::open(fixture("scatter.debug.full"));
  CHECK(minimise(dump, {}).retained.warps == 1);
  CHECK(analyze(open_bytes(minimise_to_string(dump, options)), options).focus.has_value());
}

TEST_CASE("dumps of other drivers, of several GPUs and of an exited warp are minimised", "[minimise]") {
  DumpSpec spec = fixture_spec("scatter.lineinfo.full");
  SECTION("old") { spec.driver = 470; }
  SECTION("future") { spec.from_the_future = true; }
  SECTION("two GPUs") { spec.devices.insert(spec.devices.begin(), DeviceSpec{.sms = {SmSpec{}}}); }
  SECTION("exited") { remove_faulting_warps(spec); }
  SECTION("exited, with its whole grid") {
    spec.devices[0].grids.clear();
    for (SmSpec& sm : spec.devices[0].sms) sm.blocks.clear();
  }
  const Dump dump = open_bytes(build_dump(spec));
  CHECK(analyze(open_bytes(minimise_to_string(dump))).faults.at(0).headline == analyze(dump).faults.at(0).headline);
}

TEST_CASE("the code and PTX of a kernel that is on no stack are left out", "[minimise]") {
  const Dump dump = Dump::open(fixture("forms-atomic.lineinfo.lite"));
  const Grid& grid = *dump.warps().at(0)->block->grid;
  const CodeMap code(dump);
  const CodeLocation kernel = code.kernel(grid);
  const std::string bytes = minimise_to_string(dump);
  int other_count = 0;
  for (const CubinSection& section : kernel.cubin->sections()) {
    if (!kernel.cubin->section_name(section.index).starts_with(".text.")) continue;
    const bool is_kept = section.index == kernel.function->section;
    const std::string entry = ".entry " + std::string(kernel.cubin->section_name(section.index).substr(6));
    CAPTURE(entry);
    REQUIRE(as_text(kernel.cubin->image()).find(entry) != std::string::npos);
    CHECK((bytes.find(as_text(section.bytes)) != std::string::npos) == is_kept);
    CHECK((bytes.find(entry) != std::string::npos) == is_kept);
    other_count += is_kept ? 0 : 1;
  }
  CHECK(other_count > 5);

  const Dump minimised = open_bytes(bytes);
  const CodeMap kept_code(minimised);
  const Address pc = analyze(dump).faults.at(0).pc.value();
  const Cubin& kept = *kept_code.kernel(*minimised.warps().at(0)->block->grid).cubin;
  CHECK(kept.ptx_line_at(pc).value().number == kernel.cubin->ptx_line_at(pc).value().number);
  CHECK(kept.ptx_line_at(pc).value().text == kernel.cubin->ptx_line_at(pc).value().text);
}

TEST_CASE("the strings and constants of other functions are left out", "[minimise]") {
  const Dump dump = Dump::open(fixture("two_asserts-0.lineinfo.lite"));
  const CodeMap code(dump);
  const CodeLocation kernel = code.kernel(*dump.warps().at(0)->block->grid);
  const auto has_expression = [&](const std::set<std::uint32_t>& code_sections) {
    return as_text(strip_cubin(code, *kernel.module, code_sections, false)).find("value != 5") != std::string::npos;
  };
  CHECK(has_expression({kernel.function->section}));
  CHECK_FALSE(has_expression({}));

  const Dump types = Dump::open(fixture("types.debug.lite"));
  const auto get_section_text = [](const Dump& source, std::string_view name) {
    return std::string(as_text(CodeMap(source).kernel(*source.warps().at(0)->block->grid).cubin->section_bytes(name)));
  };
  CHECK(get_section_text(types, ".nv.constant3").size() == 12);
  CHECK(get_section_text(open_bytes(minimise_to_string(types)), ".nv.constant3").empty());
}

TEST_CASE("a marker of another version, or a damaged one, is refused", "[minimise]") {
  std::string bytes = minimise_to_string(Dump::open(fixture("scatter.lineinfo.full")));
  const std::uint64_t marker = open_bytes(bytes).sections().child(0, 0, SectionType::minimised)->extent.offset;
  SECTION("version") {
    bytes[marker] = 2;
    CHECK_THROWS_WITH(open_bytes(bytes), contains("minimised in format 2"));
  }
  SECTION("count") {
    bytes[marker + 10] = 1;
    CHECK_THROWS_WITH(open_bytes(bytes), contains("what was left out"));
  }
}

TEST_CASE("a minimised dump opens in cuda-gdb", "[minimise]") {
  if (!can_run("cuda-gdb")) return;
  const ScratchDirectory directory;
  const std::string path = directory.write("small", minimise_to_string(Dump::open(fixture("scatter.debug.full"))));
  const std::string out =
      run_shell("cuda-gdb -nx -batch -ex 'target cudacore " + path + "' -ex 'cuda thread 37' -ex 'bt full' 2>&1").out;
  CHECK_THAT(out, contains("Warp Illegal Address"));
  CHECK_THAT(out, contains("scatter.cu:9"));
  CHECK_THAT(out, contains("i = 165"));
}

}  // namespace gpucore::test
