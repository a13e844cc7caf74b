#include <unistd.h>

#include <csignal>
#include <random>

#include "capture/driver_messages.hpp"
#include "capture/isolation.hpp"
#include "capture/live_dump_source.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "support/catch.hpp"
#include "support/sample_dump.hpp"

namespace gpucore::test {
namespace {

using namespace capture;
using namespace std::chrono_literals;

std::uint8_t compute_pattern_byte(Address address) { return static_cast<std::uint8_t>(address % 251); }

ReadableRegion make_pattern_region(AddressRange range) {
  return {range, [range](Address address, MutableBytes out) {
            REQUIRE((range.contains(address) && address + out.size() <= range.get_end()));
            for (std::uint8_t& byte : out) byte = compute_pattern_byte(address++);
            return true;
          }};
}

bool has_pattern(Address address, Bytes bytes) {
  return std::ranges::all_of(bytes, [&](std::uint8_t byte) { return byte == compute_pattern_byte(address++); });
}

}  // namespace

TEST_CASE("Random reads save each byte once, correctly, and within the budget", "[capture]") {
  constexpr AddressRange region{0x10200, 1 << 20};
  constexpr std::uint64_t budget = 600'000;
  std::mt19937 random(GENERATE(1, 2, 3));
  SavedMemory memory({make_pattern_region(region)}, budget);
  std::size_t refused_count = 0;
  for (int i = 0; i < 200; ++i) {
    std::vector<std::uint8_t> bytes(1 + random() % 20'000);
    const Address address = region.start + random() % region.size;
    const bool is_read = memory.read_range(address, bytes);
    CHECK((!is_read || has_pattern(address, bytes)));
    refused_count += is_read ? 0 : 1;
  }
  std::uint64_t size = 0;
  Address previous_end = 0;
  for (const AddedSection& section : memory.take_sections()) {
    CHECK((section.address > previous_end && has_pattern(section.address, section.contents)));
    previous_end = section.address + section.contents.size();
    size += section.contents.size();
  }
  CHECK((refused_count > 0 && size <= budget && size > budget - 30'000));
}

TEST_CASE("Reading a live dump saves only the pages that were read", "[capture]") {
  DumpSpec spec = sample_spec();
  spec.memory.clear();
  spec.extended_numbering = GENERATE(false, true);
  const Dump original = open_bytes(build_dump(spec));
  SavedMemory memory({make_pattern_region({sample_heap, std::uint64_t{80} << 30U})}, 1 << 20);
  const std::vector<AddedSection> added;
  const Dump live(std::make_shared<LiveDumpSource>(original.source(), added, memory));
  CHECK(live.warps().size() == original.warps().size());

  constexpr Address address = sample_heap + (std::uint64_t{50} << 30U) + 100;
  std::array<std::uint8_t, 8> bytes{};
  CHECK((live.read_global(address, bytes) == MemoryStatus::ok && has_pattern(address, bytes)));
  const std::vector<AddedSection> sections = memory.take_sections();
  REQUIRE(sections.size() == 1);
  CHECK((sections[0].address == address - 100 && sections[0].contents.size() == 4096));
}

TEST_CASE("An isolated task may throw, crash or hang", "[capture]") {
  CHECK_FALSE(run_isolated([] {}, 60s));
  CHECK(run_isolated([] { throw Error(ErrorKind::corrupt, "bad table"); }, 60s) == "bad table");
  CHECK(run_isolated([] { std::raise(SIGKILL); }, 60s) == "it crashed or was killed");
  CHECK(run_isolated(pause, 10ms) == "it timed out after 0.01 s");
}

TEST_CASE("The driver's assert message is split into its fields", "[capture]") {
  const auto failed = parse_assert_message(
      "/pytorch/Indexing.cu:1515: void at::select(T) [with T = int]: block: [2,0,1], thread: [96,0,0] "
      "Assertion `a ? b : c` failed.");
  REQUIRE(failed);
  CHECK((failed->file == "/pytorch/Indexing.cu" && failed->line == 1515 && failed->expression == "a ? b : c"));
  CHECK(failed->function == "void at::select(T) [with T = int]");
  CHECK((failed->block == Dim3{2, 0, 1} && failed->thread == Dim3{96, 0, 0}));
  for (const char* text :
       {"", "12: f: block: [0,0,0], thread: [0,0,0] Assertion `x` failed.", "a.cu:1: f: block: [0"}) {
    CHECK_FALSE(parse_assert_message(text));
  }
}

TEST_CASE("Only this process's valid Xid 31 gives an address", "[capture]") {
  const std::string prefix =
      "4,812,5000000,-;NVRM: Xid (PCI:0000:00:06): 31, pid=795, name=launches, channel 0x0000000a, intr 00000000. "
      "MMU Fault: ENGINE GRAPHICS GPC1 GPCCLIENT_T1_4 faulted @ ";
  const std::string record = prefix + "0x7f7b_8be00000. Fault is of type FAULT_PDE ACCESS_TYPE_VIRT_READ\n";
  const auto fault = parse_mmu_fault(record, 795, 4s);
  REQUIRE(fault);
  CHECK((fault->page == 0x7f7b8be00000 && fault->access == AccessType::read && fault->type == "FAULT_PDE"));
  CHECK_FALSE(parse_mmu_fault(record, 79, 4s));
  CHECK_FALSE(parse_mmu_fault(record, 795, 6s));
  CHECK_FALSE(parse_mmu_fault(prefix + "0x1827fd_000cba60. Fault is of type UNRECOGNIZED_FAULT X\n", 795, 4s));
}

TEST_CASE("A crash note keeps its fields, and tolerates a longer header", "[capture]") {
  std::vector<std::uint8_t> section =
      serialize_crash_note({.cuda_error = 700, .mmu_fault = {{0x7000, AccessType::write, "FAULT_PTE"}}});
  section.insert(section.begin() + sizeof(capture_format::CrashNoteHeader), 8, 0xff);
  section[4] += 8;
  const CrashNote note = parse_crash_note(section);
  CHECK((note.cuda_error == 700 && !note.failed_assert));
  CHECK((note.mmu_fault.value().page == 0x7000 && note.mmu_fault->access == AccessType::write));
  CHECK(note.mmu_fault->type == "FAULT_PTE");
  CHECK_THROWS_AS(parse_crash_note(Bytes(section).first(section.size() - 1)), Error);
  section[0] = 2;
  CHECK_THROWS_WITH(parse_crash_note(section), "it has version 2, and this gpucore reads version 1");
}

}  // namespace gpucore::test
