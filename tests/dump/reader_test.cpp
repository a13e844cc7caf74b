#include "io/byte_reader.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"
#include "support/sample_dump.hpp"

namespace gpucore::test {
namespace {

std::string read_text(const Thread& thread, AddressSpace space, Address address, std::size_t size) {
  std::vector<std::uint8_t> bytes(size);
  switch (thread.read(space, address, bytes)) {
    case MemoryStatus::ok: return std::string(as_text(bytes));
    case MemoryStatus::not_dumped: return "not dumped";
    case MemoryStatus::not_mapped: break;
  }
  return "not mapped";
}

}  // namespace

TEST_CASE("Every table is read, whichever driver wrote it", "[dump]") {
  const std::uint32_t driver = GENERATE(346, 400, 525, 550, 555, 565, 570, 575, 580, 590, 615);
  DumpSpec spec = sample_spec(driver);
  spec.extended_numbering = GENERATE(false, true);
  spec.from_the_future = driver == 615 && spec.extended_numbering;
  CAPTURE(driver, spec.extended_numbering);
  const Dump dump = open_bytes(build_dump(spec));

  REQUIRE(dump.devices().size() == 2);
  CHECK(dump.devices()[0].name == "First GPU");
  CHECK(dump.devices()[0].architecture == 80);
  CHECK(dump.metadata().has_value() == (driver >= 565));
  if (dump.metadata()) CHECK(dump.metadata()->driver_major == driver);
  const Device& device = dump.devices()[1];
  CHECK(device.pci_bus == 0x3b);
  REQUIRE(device.contexts.size() == 2);
  REQUIRE(device.grids.size() == 2);

  const Grid& grid = device.grids[1];
  CHECK(grid.id == -7);
  CHECK(grid.parent_id == 3);
  CHECK_FALSE(device.grids[0].parent_id);
  CHECK(grid.context == &device.contexts[1]);
  CHECK(grid.module == &device.contexts[1].modules.at(1));
  CHECK(grid.grid_size == Dim3{8, 2, 1});
  CHECK(grid.cluster_size == (driver >= 525 ? std::optional(Dim3{2, 1, 1}) : std::nullopt));
  CHECK(grid.constant_banks.size() == (driver >= 550 ? 2 : 0));

  const Sm& sm = device.sms.at(4);
  CHECK(sm.exception == (driver >= 555 ? 14 : 0));
  CHECK(sm.error_pc == (driver >= 555 ? std::optional(sample_entry + 0x20) : std::nullopt));
  CHECK(sm.target_block == (driver >= 565 ? std::optional(Dim3{4, 1, 0}) : std::nullopt));
  CHECK(sm.exception_text == (driver >= 580 ? "a bad address" : ""));
  CHECK(sm.has_all_warps);

  REQUIRE(dump.warps().size() == 4);
  const Warp& warp = *dump.warps().back();
  CHECK(warp.block->grid == &grid);
  CHECK(warp.block->sm_id == 4U);
  CHECK(warp.block->index == Dim3{5, 1, 0});
  CHECK(warp.block->cluster_index == (driver >= 525 ? std::optional(Dim3{2, 1, 0}) : std::nullopt));
  CHECK(warp.id == 9);
  CHECK(warp.valid_lanes == 0b100110000);
  CHECK(warp.active_lanes == 0b110000);
  CHECK(warp.error_pc == sample_entry + 0x20);
  CHECK(warp.shared_size == (driver >= 570 ? std::optional(256U) : std::nullopt));
  CHECK(warp.barrier == (driver >= 590 ? "barrier 2" : ""));
  CHECK(dump.convergence_barriers(warp).size() == (driver >= 575 ? 16 : 0));

  const Thread thread = dump.threads(warp).at(1);
  CHECK(thread.lane.id == 5);
  CHECK(thread.lane.thread_index == Dim3{37, 0, 0});
  CHECK(thread.lane.pc == sample_entry + 80);
  CHECK(thread.lane.exception == 14);
  CHECK(thread.lane.state == (driver >= 575 ? LaneState::ready : LaneState::unknown));
  CHECK(thread.registers.at(0) == 105);
  CHECK(thread.predicates == std::vector<std::uint32_t>{1, 0, 1, 0, 0, 0, 0, 1});
  CHECK(thread.uniform_registers.size() == (driver >= 400 ? 64 : 0));
  CHECK(thread.return_addresses == std::vector<Address>(2, sample_entry + 0x400));
  CHECK(dump.call_stacks(warp, dump.lanes(warp)).at(1) == thread.return_addresses);
  CHECK(read_text(thread, AddressSpace::parameter, 0x210, 4) == "four");
  CHECK(dump.problems().empty());
  CHECK_FALSE(dump.truncation());
}

TEST_CASE("More sections than the ELF header can count are read", "[dump]") {
  DumpSpec spec = sample_spec();
  spec.memory.resize(70'000, {.bytes = "x"});
  for (std::size_t i = 0; i < spec.memory.size(); ++i) spec.memory[i].address = (i + 1) << 20U;
  const Dump dump = open_bytes(build_dump(spec));
  CHECK(dump.memory_map().size() == 70'000);
  CHECK(dump.threads(*dump.warps().back()).at(0).registers.at(0) == 104);
}

TEST_CASE("Memory is read in each space, and what is absent says why", "[dump]") {
  DumpSpec spec = sample_spec();
  const ContextSpec context = spec.devices[1].contexts[1];
  const Address managed = sample_heap + (128 << 10);

  SECTION("a full dump") {
    const Dump dump = open_bytes(build_dump(spec));
    const Thread thread = dump.threads(*dump.warps().front()).at(2);
    CHECK(read_text(thread, AddressSpace::global, managed - 2, 4) == "ggmm");
    CHECK(dump.region_at(managed)->managed);
    CHECK(read_text(thread, AddressSpace::global, managed + 255, 2) == "not mapped");
    CHECK(read_text(thread, AddressSpace::generic, context.shared_window + 254, 2) == "ss");
    CHECK(read_text(thread, AddressSpace::shared, 255, 2) == "not mapped");
    CHECK(read_text(thread, AddressSpace::generic, context.local_window + 0xfffffe, 2) == "cc");
    CHECK(read_text(thread, AddressSpace::local, 0xffff00, 2) == "not dumped");
    CHECK(read_text(thread, AddressSpace::parameter, 0x210 + 7, 5) == "bytes");
    CHECK(read_text(thread, AddressSpace::parameter, 0, 2) == "gg");
    CHECK(read_text(thread, AddressSpace::parameter, 0x300, 1) == "not mapped");
  }
  SECTION("global memory skipped, by its flag or with only the constant banks to show for it") {
    spec.memory = {{sample_heap, std::string(0x300, 'k')}};
    spec.flags = 0b10;
    spec.driver = GENERATE(555, 580);
    const Dump dump = open_bytes(build_dump(spec));
    const Thread thread = dump.threads(*dump.warps().front()).at(0);
    CHECK_FALSE(dump.contents().global_memory);
    CHECK(read_text(thread, AddressSpace::global, managed, 1) == "not dumped");
    CHECK(read_text(thread, AddressSpace::parameter, 0, 2) == "kk");
  }
}

TEST_CASE("A fault whose warp has exited is left on its SM", "[dump]") {
  DumpSpec spec = fixture_spec("gone.lineinfo.lite");
  const Address error_pc = *faulting_warp(spec).error_pc;
  remove_faulting_warps(spec);
  const Dump dump = open_bytes(build_dump(spec));
  REQUIRE(dump.warps().size() == 1);
  CHECK_FALSE(dump.warps()[0]->error_pc);
  CHECK(dump.warps()[0]->block->sm->error_pc == error_pc);
  CHECK(dump.warps()[0]->block->sm->exception == 14);
}

TEST_CASE("Every fixture reads with no problem, and NVIDIA's reader agrees on all of it", "[dump][libcudacore]") {
  const bool has_other_reader = can_run("libcudacore_check");
  const ScratchDirectory directory;
  for (const std::string& name : whole_fixtures()) {
    INFO(name);
    const std::string bytes = fixture_bytes(name);
    const Dump dump = open_bytes(bytes);
    for (const Warp* warp : dump.warps()) CHECK_FALSE(dump.threads(*warp).empty());
    CHECK(dump.problems().empty());
    if (!has_other_reader) continue;
    const CommandResult result = run_shell("libcudacore_check " + shell_quoted(directory.write("dump", bytes)));
    CHECK(result.err.empty());
    CHECK_THAT(result.out, contains("values agree"));
  }
}

TEST_CASE("NVIDIA's reader accepts what the dump builder writes", "[dump][libcudacore]") {
  if (!can_run("libcudacore_check")) return;
  DumpSpec spec = fixture_spec("chain.debug.full");
  spec.driver = GENERATE(400, 550, 615);
  const ScratchDirectory directory;
  const CommandResult result =
      run_shell("libcudacore_check " + shell_quoted(directory.write("dump", build_dump(spec))));
  CHECK(result.err.empty());
  CHECK(result.status == 0);
}

TEST_CASE("The capture script has a recipe for every fixture", "[dump]") {
  const std::string capture = shell_quoted(project_path("fixtures/capture")) + " --dry-run unused";
  const CommandResult result = run_shell(capture);
  CHECK(result.err.empty());
  CHECK_THAT(result.out, contains("scatter.debug.full: nvcc -arch=sm_90 -g -G scatter.cu"));
  CHECK(run_shell(capture + " scatter.unknown.full").status == 1);
}

}  // namespace gpucore::test
