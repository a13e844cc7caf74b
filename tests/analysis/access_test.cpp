// The faulting thread, the address and the root causes of memory faults, on real dumps.
#include <nlohmann/json.hpp>

#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/reports.hpp"

namespace gpucore::test {
namespace {

struct ExpectedFault {
  const char* fixture;
  Dim3 thread;
  Certainty certainty;
  const char* location;
  RootCause root_cause;
};

constexpr Certainty exact = Certainty::exact;
constexpr Certainty likely = Certainty::likely;

Access get_access(const Fault& fault) {
  REQUIRE(fault.access);
  return fault.access.value_or(Access{});
}

std::ptrdiff_t count_lanes(const Fault& fault, Verdict verdict) {
  return std::ranges::count(fault.lanes, verdict, &LaneFinding::verdict);
}

std::string join_sentences(const std::vector<std::string>& sentences) { return join_strings(sentences, " "); }

Fault load_generated_fault(const std::string& name) {
  return only_fault(analyze(Dump::open(project_path("fixtures/generated/dumps/" + name + ".nvcudmp.xz"))));
}

nlohmann::json read_faulting_threads(const std::string& name) {
  return nlohmann::json::parse(read_file(project_path("fixtures/generated/truth.json"))).at(name).at("guilty");
}

std::string format_thread_key(Dim3 thread) { return format_text("{},{},{}", thread.x, thread.y, thread.z); }

}  // namespace

TEST_CASE("a memory fault gives its thread, the location of its address, and its root cause", "[access]") {
  using enum RootCause;
  const ExpectedFault expected = GENERATE(values<ExpectedFault>({
      {"scatter.debug.full", {37, 0, 0}, exact, "out[17179869184], in no mapped memory", invalid_index},
      {"scatter.release.lite", {37, 0, 0}, likely, "arg0[17179869184], probably not mapped", invalid_index},
      {"chain.debug.full", {1, 1, 1}, exact, "table[-34359738368]", invalid_index},
      {"ranks-2.lineinfo.lite", {50, 0, 0}, likely, "arg0[68719476736]", invalid_index},
      {"bulk_copy.lineinfo.lite", {0, 0, 0}, likely, "arg0[17179869184]", invalid_index},
      {"streams.lineinfo.lite", {0, 0, 0}, likely, "null", null_pointer},
      {"types.debug.lite", {5, 0, 0}, likely, "null", null_pointer},
      {"overrun.lineinfo.full", {31, 0, 0}, exact, "arg1[524288], the first byte past mapped memory", buffer_overrun},
      {"overrun.lineinfo.lite", {31, 0, 0}, likely, "arg1[524288], just across a 2 MiB page", buffer_overrun},
      {"segment_overread.lineinfo.lite", {127, 0, 0}, likely, "arg0[6144]", buffer_overrun},
      {"pool_overrun.lineinfo.lite", {32, 0, 0}, likely, "arg0[8388640]", buffer_overrun},
      {"freed.lineinfo.full", {0, 0, 0}, exact, "arg1[0], in no mapped memory", use_after_free},
      {"freed.lineinfo.lite", {0, 0, 0}, likely, "arg1[0], probably not mapped", use_after_free},
      {"hostptr.lineinfo.lite", {0, 0, 0}, likely, "in the host's program or heap", host_pointer},
      {"managed.lineinfo.full", {3, 0, 0}, exact, "in the host's program or heap", host_pointer},
      {"offset_overflow.lineinfo.lite", {0, 0, 0}, likely, "arg0[-2147483648]", integer_overflow},
      {"misaligned.lineinfo.lite", {1, 0, 0}, exact, "arg0[6], misaligned by 8 bytes", misaligned},
      {"shared_oob.lineinfo.lite", {9, 0, 0}, exact, "390.4 KiB past the block's shared memory", invalid_index},
      {"cluster.lineinfo.lite", {0, 0, 0}, exact, "rank 5 of a cluster of 2", invalid_index},
      {"forms-load_u8.debug.full", {45, 0, 0}, exact, "data[8589934592], in the window of __shared__", invalid_index},
      {"address_space.lineinfo.lite", {0, 0, 0}, exact, "in __shared__ memory", wrong_address_space},
      {"pipelines-local_overrun.lineinfo.lite", {11, 0, 0}, exact, "outside its local memory", invalid_index},
      {"pipelines-oversized_map.lineinfo.lite", {0, 0, 0}, likely, "through the tensor map in arg0", buffer_overrun},
  }));
  INFO(expected.fixture);
  const Fault fault = only_fault(report_of(expected.fixture));
  CHECK(fault.thread == expected.thread);
  CHECK(fault.certainty == expected.certainty);
  CHECK_THAT(get_access(fault).place, contains(expected.location));
  CHECK(fault.root_causes.at(0) == expected.root_cause);
}

TEST_CASE("the headline has the root cause, the memory space and the kernel", "[access]") {
  const Fault fault = only_fault(report_of("shared_oob.lineinfo.lite"));
  CHECK(fault.headline.starts_with("Invalid index (likely): invalid __shared__ read of 4 bytes in " +
                                   fault.kernel.short_name + " at shared_oob.cu:"));
  CHECK(fault.exception.cuda_error == "cudaErrorIllegalAddress");
  CHECK(only_fault(report_of("scatter.release.lite"))
            .headline.starts_with("Invalid index: invalid __global__ write of 4 bytes in scatter+0x"));
}

TEST_CASE("a CUDA error that the exception does not determine is not named", "[access]") {
  CHECK(only_fault(report_of("illegal.lineinfo.lite")).exception.cuda_error == "cudaErrorIllegalInstruction");
  CHECK(only_fault(report_of("badcall.lineinfo.lite")).exception.cuda_error.empty());
  CHECK(only_fault(report_of("cluster.lineinfo.lite")).exception.cuda_error.empty());
}

TEST_CASE("the global side of an asynchronous copy can be out of range", "[access]") {
  const Fault fault = load_generated_fault("case0160.lineinfo.full");
  CHECK(fault.cause == Cause::out_of_range_address);
  CHECK(fault.thread == Dim3{18, 0, 0});
  CHECK(get_access(fault).type == AccessType::read);
  CHECK(get_access(fault).address == 0x3f8000003f8000e0);
}

TEST_CASE("a global access that is out of range is not blamed on shared memory", "[access]") {
  const Fault fault = load_generated_fault("case0161.lineinfo.standard");
  CHECK_FALSE(get_access(fault).address);
  CHECK_THAT(fault.diagnosis, contains("above the address space") && !contains("shared"));
}

TEST_CASE("an underrun of an argument that is no lane's known base is described by that argument", "[access]") {
  const Fault fault = load_generated_fault("case0145.debug.lite");
  CHECK_THAT(get_access(fault).place, contains("data[-4]"));
  CHECK(fault.root_causes == std::vector{RootCause::buffer_overrun, RootCause::invalid_index});
}

TEST_CASE("lanes that could all have computed an invalid address are not all named", "[access]") {
  // Only 7 of the 32 lanes took the branch with the store, and its address registers were overwritten afterwards.
  const Fault fault = load_generated_fault("branch_with_null.debug.lite");
  CHECK(!fault.thread);
  CHECK(fault.root_causes == std::vector{RootCause::null_pointer});
}

TEST_CASE("a tensor copy has the size of its box", "[access]") {
  CHECK(get_access(load_generated_fault("case0009.lineinfo.lite")).size == 32 * 16 * sizeof(float));
}

TEST_CASE("an assert gives its bound without global memory", "[access]") {
  CHECK_THAT(join_sentences(only_fault(report_of("assertion.lineinfo.lite")).evidence),
             contains("a value that the dump lacks with 1000."));
}

TEST_CASE("a complete answer has no next step", "[access]") {
  CHECK(only_fault(report_of("scatter.lineinfo.lite")).next_steps.empty());
}

TEST_CASE("a loaded index that may have wrapped gives its unwrapped value", "[access]") {
  const Fault fault = only_fault(report_of("graph.lineinfo.lite"));
  CHECK_THAT(fault.diagnosis, contains("arg0[-2001207296]") && contains("index 2293760000") && contains("overflowed"));
}

TEST_CASE("a tensor copy gives the address of its data, and never that of its map", "[access]") {
  const Fault fault = only_fault(report_of("pipelines-oversized_map.lineinfo.lite"));
  constexpr Address tensor = 0x7f59a5e00000;
  constexpr std::uint64_t row_size = 128;
  CHECK(get_access(fault).base == tensor);
  CHECK(get_access(fault).address == tensor + (row_size << 29U));
  CHECK_THAT(join_sentences(fault.evidence),
             contains("32 x 1073741824 elements of 4 bytes") && contains("(0, 536870912)"));
  for (const LaneFinding& lane : fault.lanes) {
    CHECK(lane.address == (lane.verdict == Verdict::guilty ? get_access(fault).address : std::nullopt));
  }
}

TEST_CASE("a virtual call on an object from the host is recognised", "[access]") {
  const Fault fault = only_fault(report_of(GENERATE("host_vtable.lineinfo.lite", "misuse-virtual_call.lineinfo.lite")));
  CHECK(fault.thread == Dim3{0, 0, 0});
  CHECK(fault.root_causes.at(0) == RootCause::host_pointer);
  CHECK_THAT(fault.diagnosis, contains("vtable") && contains("constructed on the host"));
}

TEST_CASE("a loop whose faulting iteration is unknown gives no lane an address", "[access]") {
  for (const LaneFinding& lane : load_generated_fault("case0096.release.lite").lanes) CHECK_FALSE(lane.address);
}

TEST_CASE("each form of access gives its kind, its size and its offset from the buffer", "[access]") {
  const auto [form, type, size, offset] = GENERATE(table<std::string, AccessType, std::uint64_t, std::uint64_t>({
      {"load_u8", AccessType::read, 1, 1ULL << 33U},
      {"load_128", AccessType::read, 16, 16ULL << 33U},
      {"load_field", AccessType::read, 4, (32ULL << 33U) + 28},
      {"store_u16", AccessType::write, 2, 2ULL << 33U},
      {"atomic", AccessType::atomic, 4, 4ULL << 33U},
      {"reduction", AccessType::atomic, 4, 4ULL << 33U},
      {"async_copy", AccessType::read, 16, 16ULL << 33U},
      {"guarded", AccessType::read, 4, 4ULL << 33U},
  }));
  INFO(form);
  const Fault fault = only_fault(report_of("forms-" + form + ".lineinfo.lite"));
  const Access access = get_access(fault);
  CHECK(fault.thread == Dim3{45, 0, 0});
  CHECK(count_lanes(fault, Verdict::guilty) == 1);
  CHECK(access.type == type);
  CHECK(access.size == size);
  CHECK(access.address == access.base.value_or(0) + offset);
  CHECK_THAT(join_sentences(fault.evidence), contains("computed from the data loaded at arg1[109]"));
}

TEST_CASE("lanes with invalid indexes that a guard excluded from the load are not involved", "[access]") {
  const Fault fault = only_fault(report_of("forms-guarded.lineinfo.lite"));
  for (const LaneFinding& lane : fault.lanes) {
    CHECK((lane.verdict == Verdict::not_involved) == (lane.thread.x >= 40 && lane.thread.x < 45));
  }
}

TEST_CASE("an unavailable address is not given, and the report says what would recover it", "[access]") {
  const Fault fault = only_fault(report_of("forms-unrolled.lineinfo.lite"));
  CHECK(fault.thread == Dim3{45, 0, 0});
  CHECK_FALSE(get_access(fault).address);
  CHECK_THAT(get_access(fault).place, contains("overwrote R22"));
  CHECK_THAT(join_sentences(fault.next_steps), contains("skip_global_memory"));
}

TEST_CASE("no thread is named if the map shows nothing wrong with any", "[access]") {
  const Address address = get_access(only_fault(report_of("scatter.lineinfo.full"))).address.value_or(0);
  DumpSpec spec = fixture_spec("scatter.lineinfo.full");
  spec.memory.push_back({address, std::string(64, '\0')});
  const Fault fault = only_fault(report_of(spec));
  CHECK_FALSE(fault.thread);
  CHECK(fault.certainty == Certainty::unknown);
  CHECK(count_lanes(fault, Verdict::candidate) == 32);
  CHECK_THAT(join_sentences(fault.next_steps), contains("compute-sanitizer"));
}

TEST_CASE("mapped memory that faults on one of several GPUs may be a peer's", "[access]") {
  const Address address = get_access(only_fault(report_of("freed.lineinfo.full"))).address.value_or(0);
  DumpSpec spec = fixture_spec("freed.lineinfo.full");
  spec.memory.push_back({address, std::string(4096, '\0')});
  spec.devices.emplace_back();
  const Fault fault = only_fault(report_of(spec));
  CHECK(fault.root_causes == std::vector{RootCause::invalid_pointer});
  CHECK_THAT(fault.diagnosis, contains("peer access") && !contains("freed"));
}

TEST_CASE("the loads of a finished block show that the buffer is mapped", "[access]") {
  const Fault fault = only_fault(report_of("pool_overrun.lineinfo.lite"));
  CHECK(fault.root_causes == std::vector{RootCause::buffer_overrun});
  CHECK_THAT(join_sentences(fault.evidence), contains("the same buffer 4.0 MiB lower"));
}

TEST_CASE("the warps of other SMs decide between an overrun and a freed buffer", "[access]") {
  DumpSpec spec = fixture_spec("pool_overrun.lineinfo.lite");
  DeviceSpec& device = spec.devices[0];
  const auto faulting_sm = std::ranges::find_if(device.sms, [](const SmSpec& sm) { return !sm.blocks.empty(); });
  REQUIRE(device.sms.back().blocks.empty());
  BlockSpec& block = device.sms.back().blocks.emplace_back(faulting_sm->blocks.front());
  std::erase_if(block.warps, [](const WarpSpec& warp) { return !warp.error_pc; });
  WarpSpec& warp = block.warps.at(0);
  SECTION("an earlier block has left the loop") {
    block.index = {13, 0, 0};
    warp.error_pc.reset();
    for (LaneSpec& lane : warp.lanes) {
      lane.exception = 0;
      lane.pc = device.grids[0].entry + 0x1d0;
    }
    const Fault fault = only_fault(report_of(spec));
    CHECK(fault.root_causes == std::vector{RootCause::buffer_overrun});
    CHECK_THAT(join_sentences(fault.evidence), contains("the same buffer 6.0 MiB lower"));
  }
  SECTION("a later block faulted in the buffer's first page") {
    // R0 counts the rows up to R5, and the low word of the pointer in R4 has wrapped round to the buffer's start.
    device.grids[0].grid_size = {17, 1, 1};
    block.index = {16, 0, 0};
    for (LaneSpec& lane : warp.lanes) {
      lane.registers[0] += 0xfe000;
      lane.registers[4] -= 0x200'0000;
      lane.registers[5] += 0x200;
      lane.predicates |= 1U;
    }
    CHECK(only_fault(report_of(spec)).root_causes.at(0) == RootCause::use_after_free);
  }
}

TEST_CASE("a stop from which the fault cannot be reached gives candidates", "[access]") {
  DumpSpec spec = fixture_spec("ranks-2.lineinfo.lite");
  for (LaneSpec& lane : faulting_warp(spec).lanes) lane.pc = 0x1000;
  const Fault fault = only_fault(report_of(spec));
  CHECK_FALSE(fault.thread);
  CHECK_FALSE(get_access(fault).address);
  CHECK(count_lanes(fault, Verdict::candidate) == 32);
}

TEST_CASE("hard generated faults give what the dump determines, and nothing false", "[access]") {
  const auto [name, has_thread, has_address] = GENERATE(table<std::string, bool, bool>({
      {"case0004.separate.lite", true, true},    // A store's loop ran just past a page, with no map.
      {"case0037.release.lite", true, true},     // Other lanes hold invalid indexes behind a guard.
      {"case0210.separate.full", true, true},    // The index came through a shuffle, and then the warp diverged.
      {"case0216.lineinfo.lite", true, true},    // A global store landed in the shared window.
      {"case0221.lineinfo.full", true, true},    // The store's callee has returned, and the index is only in memory.
      {"case0233.release.full", true, true},     // The callee was reached through a pointer.
      {"case0267.lineinfo.lite", true, true},    // A guarded reduction in a loop, through a table of pointers.
      {"case0021.lineinfo.lite", true, true},    // The warp stopped in the next iteration, before the index's load.
      {"case0026.lineinfo.lite", true, true},    // Only the slow path of a division would overwrite the address.
      {"case0037.debug.lite", true, true},       // A computed index, behind a guard whose data is unavailable.
      {"case0145.lineinfo.lite", true, true},    // Only one arm of a select gives a misaligned address.
      {"case0202.lineinfo.full", true, false},   // A local store far below the stack pointer, in an earlier iteration.
      {"case0253.release.lite", true, false},    // Only emulation shows that the lane entered the unrolled loop.
      {"case0003.release.lite", true, true},     // Another lane still holds the index that it staged in shared memory.
      {"case0009.lineinfo.lite", true, true},    // A tensor store overran in the last of 12 copies.
      {"case0036.ptxas1.standard", true, true},  // Bulk loads of a freed buffer, issued by an elected lane.
      {"case0063.debug.lite", true, true},     // A bulk store whose address was copied to uniform registers in a loop.
      {"case0096.separate.full", true, true},  // An earlier bulk load took an invalid tile from a table.
      {"case0145.debug.lite", true, true},     // An underrun in a callee that hides the base pointer.
      {"case0109.release.standard", true, true},  // A tensor store's coordinates are intact in a divergent warp.
      {"case0162.release.lite", true, true},      // The index depends on a uniform register that a callee preserves.
      {"case0042.spilling.lite", true,
       true},  // The loop's counter is spilled, and the dump lacks the stack pointer's initial value.
      {"case0156.debug.standard", true, false},  // The index was selected by a branch whose condition is overwritten.
      {"case0176.release.lite", true, false},    // The warp stopped too soon to have repeated a shared load.
      {"case0157.lineinfo.standard", true, false},  // Only the high word of a 64-bit index is left.
      {"case0161.lineinfo.standard", true, false},  // A copy's shared side is valid, and one low word is an outlier.
      {"case0023.lineinfo.lite", true, false},      // All lanes accessed one page of an address window.
      {"case0175.lineinfo.lite", true, false},      // All lanes share each iteration's index.
      {"case0275.release.full", true, false},       // A local array, reached through a generic pointer.
      {"case0160.ptxas1.lite", true, false},        // Only the low word of the address is known.
      {"case0165.spilling.lite", true, false},      // All lanes lack the same index.
      {"case0058.release.lite", false, false},      // A shared atomic whose address was overwritten.
      {"case0096.release.lite", false, false},      // The loop has continued since the invalid reduction.
      {"case0220.lineinfo.lite", false, false},     // The address is unavailable, and valid loads returned zeros too.
  }));
  INFO(name);
  const Fault fault = load_generated_fault(name);
  const nlohmann::json faulting_threads = read_faulting_threads(name);
  CHECK(fault.thread.has_value() == has_thread);
  for (const LaneFinding& lane : fault.lanes) {
    if (lane.verdict == Verdict::candidate) continue;
    CHECK((lane.verdict == Verdict::guilty) == faulting_threads.contains(format_thread_key(lane.thread)));
  }
  const nlohmann::json truth =
      faulting_threads.value(format_thread_key(fault.thread.value_or(Dim3{})), nlohmann::json());
  const std::optional<Address> address = get_access(fault).address;
  if (!has_thread || truth.is_string()) CHECK(address.has_value() == has_address);
  if (has_address) CHECK(truth == hex(address.value_or(0)));
}

}  // namespace gpucore::test
