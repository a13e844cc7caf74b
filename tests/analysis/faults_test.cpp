// The grouping and diagnosis of faults, on real dumps and on built ones.
#include "gpucore/error.hpp"
#include "messages/catalog/exceptions.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"
#include "support/reports.hpp"
#include "support/sample_dump.hpp"

namespace gpucore::test {
namespace {

constexpr Address instruction = 16;

SmSpec& get_faulting_sm(DumpSpec& spec) {
  return *std::ranges::find_if(spec.devices[0].sms, [](const SmSpec& sm) { return sm.exception != 0; });
}

void set_exception(DumpSpec& spec, ExceptionCode code) {
  for (LaneSpec& lane : faulting_warp(spec).lanes) lane.exception = code;
  get_faulting_sm(spec).exception = code;
}

}  // namespace

TEST_CASE("an assert is attributed to the thread that failed it", "[faults]") {
  const Fault fault =
      only_fault(report_of(GENERATE("assertion.debug.full", "assertion.lineinfo.lite", "assertion.release.lite")));
  CHECK(fault.cause == Cause::assertion);
  CHECK(fault.headline ==
        "Assertion failed: `token >= 0 && token < vocabulary` in embed at assertion.cu:6, by thread (6,0,0) of block "
        "(1,0,0)");
  CHECK(fault.certainty == Certainty::exact);
  CHECK_THAT(fault.diagnosis, contains("token >= 0 && token < vocabulary"));
}

TEST_CASE("threads inside a failed assert are grouped at its line, not the next", "[faults]") {
  const Report report = report_of("two_asserts-0.lineinfo.lite");
  CHECK(stack_outline(report.groups.front().frames) == "check:8");
}

TEST_CASE("an invalid return address is replaced by the only call that fits", "[faults]") {
  const Fault fault = only_fault(report_of("assertion.lineinfo.lite"));
  CHECK(stack_outline(fault.frames) == "lookup:6 embed:12");
  CHECK(fault.frames[1].origin == FrameOrigin::code);
}

TEST_CASE("a trap is attributed to the active lane", "[faults]") {
  const Fault fault = only_fault(report_of(GENERATE("trap.debug.full", "trap.lineinfo.lite")));
  CHECK(fault.headline == "Trap in validate at trap.cu:7, by thread (19,0,0) of block (0,0,0)");
  CHECK(fault.exception.code == 0);
}

TEST_CASE("a stack overflow gives the deepest thread, its recursion and its frame size", "[faults]") {
  const Fault fault = only_fault(report_of(GENERATE("overflow.debug.full", "overflow.lineinfo.lite")));
  CHECK(fault.headline == "Stack overflow in depth at overflow.cu:4, by thread (2,0,0) of block (0,0,0)");
  CHECK(fault.diagnosis == "The stack overflowed after 86 nested calls of walk, with frames of 48 bytes.");
  CHECK(fault.frames.size() == 87);
}

TEST_CASE("an invalid call gives its pointer and its call site", "[faults]") {
  const Fault fault = only_fault(report_of(GENERATE("badcall.debug.full", "badcall.lineinfo.lite")));
  CHECK(fault.cause == Cause::bad_call);
  CHECK(fault.exception.code == exceptions::illegal_instruction);
  CHECK_THAT(fault.diagnosis, contains("function pointer 0x7000dead0000"));
  CHECK(stack_outline(fault.frames) == "? apply:9");
}

TEST_CASE("a null function pointer is attributed to the one thread that holds it", "[faults]") {
  const Fault fault = only_fault(report_of(GENERATE("misuse-null_call.debug.lite", "misuse-null_call.lineinfo.lite")));
  CHECK(fault.headline == "Invalid call in null_call at misuse.cu:19, by thread (5,0,0) of block (0,0,0)");
  CHECK_THAT(fault.diagnosis, contains("is null"));
}

TEST_CASE("a lane mask that leaves out its caller is named", "[faults]") {
  const Fault fault = only_fault(report_of("misuse-bad_mask.debug.lite"));
  CHECK(fault.thread == Dim3{16, 0, 0});
  CHECK_THAT(fault.diagnosis, contains("0xffff"));
}

TEST_CASE("of several calls that may have led to the fault, none is picked", "[faults]") {
  CHECK(stack_outline(only_fault(report_of("misuse-repeated_helper.lineinfo.lite")).frames) == "put:51 ?");
}

TEST_CASE("an invalid tensor map is named, with the one thread that used it", "[faults]") {
  const Fault fault = only_fault(report_of("pipelines-empty_map.lineinfo.lite"));
  CHECK(fault.headline == "Illegal instruction in tiled at pipelines.cu:40, by thread (0,0,0) of block (0,0,0)");
  CHECK_THAT(fault.diagnosis, contains("tensor map is invalid"));
}

TEST_CASE("a texture fetch names its object and no thread", "[faults]") {
  const Fault fault = only_fault(report_of("pipelines-texture.lineinfo.lite"));
  CHECK_THAT(fault.diagnosis, contains("its memory was freed"));
  CHECK_FALSE(fault.thread);
}

TEST_CASE("a fault in nothing but library code points at the call", "[faults]") {
  CHECK_THAT(only_fault(report_of("cub_reduce.lineinfo.lite")).next_steps.back(), contains("gpucore run"));
}

TEST_CASE("a local array's overrun is not called a stack overflow", "[faults]") {
  CHECK(only_fault(report_of("pipelines-local_overrun.lineinfo.lite")).headline ==
        "Invalid index (likely): invalid __local__ write of 16 bytes in neighbours at pipelines.cu:54, by thread "
        "(11,0,0) of block (0,0,0)");
}

TEST_CASE("a PC in a missing cubin is not called an invalid call", "[faults]") {
  DumpSpec spec = fixture_spec("illegal.lineinfo.lite");
  for (ModuleSpec& module : spec.devices[0].contexts[0].modules) module.relocated_cubin.clear();
  const Fault fault = only_fault(report_of(spec));
  CHECK(fault.cause == Cause::illegal_instruction);
  CHECK(fault.certainty == Certainty::unknown);
  CHECK(fault.kernel.name.empty());
}

TEST_CASE("corruption outside the code does not hide an invalid call", "[faults]") {
  const Dump dump = Dump::open(fixture("badcall.lineinfo.lite"));
  dump.add_problem("The metadata section is unreadable.");
  CHECK(only_fault(analyze(dump)).cause == Cause::bad_call);
}

TEST_CASE("an unsupported architecture is given as the reason for an unknown thread", "[faults]") {
  DumpSpec spec = fixture_spec("scatter.lineinfo.lite");
  spec.devices[0].architecture = 130;
  constexpr std::size_t flags_offset = 48;  // e_flags has the architecture in its second byte
  for (ModuleSpec& module : spec.devices[0].contexts[0].modules) {
    if (!module.relocated_cubin.empty()) write_word(module.relocated_cubin, flags_offset + 1, 130, 1);
  }
  const Fault fault = only_fault(report_of(spec));
  CHECK_FALSE(fault.thread);
  CHECK_THAT(fault.evidence.at(0), contains("cannot decode the instructions of sm_130"));
}

TEST_CASE("exception 15 is a system atomic on memory that cannot migrate", "[faults]") {
  DumpSpec spec = fixture_spec("forms-atomic.lineinfo.lite");
  set_exception(spec, 15);
  const Fault fault = only_fault(report_of(spec));
  CHECK(fault.exception.name == "lane non-migratable system atomic");
  CHECK(fault.root_causes.empty());
  CHECK(fault.diagnosis == fault.exception.meaning);
}

TEST_CASE("an access to an exited cluster partner gives its line and thread", "[faults]") {
  const Fault fault = only_fault(report_of("cluster_exit.lineinfo.lite"));
  CHECK(stack_outline({fault.frames.back()}) == "multiply_pair:32");
  CHECK(fault.block == Dim3{3, 0, 0});
  CHECK(fault.thread == Dim3{0, 0, 0});
  CHECK(std::ranges::count(fault.lanes, Verdict::guilty, &LaneFinding::verdict) == 1);
  CHECK(fault.signature == "v1 | cluster_error | multiply_pair | at an unknown place (code 18)");
  CHECK(stack_outline(only_fault(report_of("misuse-early_exit.lineinfo.lite")).frames) == "early_exit:48");
}

TEST_CASE("an illegal instruction names the operand at fault", "[faults]") {
  const Fault fault = only_fault(report_of(GENERATE("illegal.debug.full", "illegal.lineinfo.lite")));
  CHECK_THAT(fault.diagnosis, contains("thread count, 33, is not a multiple of 32"));
  CHECK(fault.thread == Dim3{0, 0, 0});
}

TEST_CASE("a fault inside printf is put at the call", "[faults]") {
  const Fault fault = only_fault(report_of("printing-1.lineinfo.full"));
  CHECK(stack_outline(fault.frames) == "formats:16");
  CHECK_THAT(fault.diagnosis, contains("printf"));
}

TEST_CASE("the stack is that of the faulting instruction", "[faults]") {
  SECTION("when the warp has run on into a callee") {
    CHECK(stack_outline(only_fault(report_of("scatter.debug.full")).frames) == "scatter:9");
  }
  SECTION("when it has returned through several callers") {
    const Fault fault = only_fault(report_of("bulk_copy.debug.full"));
    CHECK(fault.frames.size() == 7);
    CHECK(stack_outline({fault.frames.front(), fault.frames.back()}) == "cp_async_bulk:35 load_tile:12");
  }
  SECTION("with recursion and inlining, from every compiler") {
    const Fault fault = only_fault(
        report_of(GENERATE("chain.debug.full", "chain.debug-clang19.full", "chain.dopt.full", "chain.lineinfo.lite")));
    CHECK(stack_outline(fault.frames) == "load:8 weigh:13 descend:18 descend:19 descend:19 descend:19 relax:27");
  }
}

TEST_CASE("a fault whose warp has exited names no thread", "[faults]") {
  DumpSpec spec = fixture_spec("gone.lineinfo.lite");
  remove_faulting_warps(spec);
  if (GENERATE(false, true)) {  // The whole kernel has ended.
    spec.devices[0].grids.clear();
    get_faulting_sm(spec).blocks.clear();
  }
  const Fault fault = only_fault(report_of(spec));
  CHECK(fault.headline ==
        "Illegal address: invalid __global__ write of 4 bytes in publish at gone.cu:6, by an unknown thread");
  CHECK(fault.kernel.short_name == "publish");
  CHECK(fault.certainty == Certainty::unknown);
  CHECK(fault.lanes.empty());
  CHECK(fault.signature == report_of("gone.lineinfo.lite").signature);
}

TEST_CASE("128 warps with one fault are grouped into one", "[faults]") {
  DumpSpec spec = fixture_spec("ranks-2.lineinfo.lite");
  const SmSpec original = get_faulting_sm(spec);
  spec.devices[0].grids.back().grid_size.x = spec.devices[0].grids.front().grid_size.x = 128;
  spec.devices[0].sms.assign(128, original);
  for (std::uint32_t i = 0; i < 128; ++i) spec.devices[0].sms[i].blocks[0].index.x = 127 - i;
  const Fault fault = only_fault(report_of(spec));
  CHECK(fault.warp_count == 128);
  CHECK(fault.flagged_threads == 128 * 32);
  CHECK(fault.block == Dim3{0, 0, 0});
}

TEST_CASE("distinct faults on several GPUs are all reported, a trap last", "[faults]") {
  DumpSpec spec = fixture_spec("trap.lineinfo.lite");
  spec.devices.push_back(fixture_spec("scatter.lineinfo.lite").devices[0]);
  spec.devices.push_back(spec.devices[1]);
  const Report report = report_of(spec);
  REQUIRE(report.faults.size() == 2);
  CHECK(report.faults[0].kernel.short_name == "scatter");
  CHECK(report.faults[0].place.device == 1);
  CHECK(report.faults[0].warp_count == 2);
  CHECK(report.faults[1].cause == Cause::trap);
}

TEST_CASE("an exception that singles out no lane lists the candidates and their common values", "[faults]") {
  DumpSpec spec = fixture_spec("scatter.debug.full");
  const ExceptionCode code = GENERATE(32U, 999U);
  set_exception(spec, code);
  const Fault fault = only_fault(report_of(spec));
  CHECK(fault.cause == (code == 32 ? Cause::hardware_error : Cause::other));
  CHECK_THAT(fault.diagnosis, contains("Xid"));
  CHECK_FALSE(fault.thread);
  CHECK(std::ranges::count(fault.lanes, Verdict::candidate, &LaneFinding::verdict) == 32);
  const std::vector<Variable>& variables = fault.frames.at(0).variables;
  CHECK(std::ranges::find(variables, "n", &Variable::name)->value == "256");
  CHECK(std::ranges::find(variables, "slot", &Variable::name)->reason == "differs between the candidates");
}

TEST_CASE("a fault with no error PC claims no line", "[faults]") {
  DumpSpec spec = fixture_spec("scatter.lineinfo.lite");
  set_exception(spec, 10);
  faulting_warp(spec).error_pc.reset();
  get_faulting_sm(spec).error_pc.reset();
  const Fault fault = only_fault(report_of(spec));
  CHECK(fault.frames.empty());
  CHECK(fault.headline == "Illegal address in scatter, by an unknown thread of block (2,0,0)");
  CHECK_THAT(fault.evidence.at(1), contains("stopped at scatter.cu:"));
}

TEST_CASE("an SM's fault at another PC is a fault of its own", "[faults]") {
  DumpSpec spec = fixture_spec("scatter.release.lite");
  spec.devices[0].sms[0] = {.exception = 6, .error_pc = *faulting_warp(spec).error_pc - 2 * instruction};
  const Report report = report_of(spec);
  REQUIRE(report.faults.size() == 2);
  CHECK(report.faults[1].cause == Cause::misaligned_address);
  CHECK_FALSE(report.faults[1].block);
}

TEST_CASE("a device-side launch names its parent", "[faults]") {
  const Kernel kernel = only_fault(report_of("cdp.lineinfo.lite")).kernel;
  CHECK(kernel.short_name == "refine");
  CHECK(kernel.parent_name == "coarse");
}

TEST_CASE("the faulting thread's outlying variable is marked, and its ordinary ones are not", "[faults]") {
  const std::vector<Variable> variables = only_fault(report_of("scatter.debug.full")).frames.at(0).variables;
  CHECK(std::ranges::find(variables, "slot", &Variable::name)->other_lanes == "160 to 191");
  CHECK(std::ranges::find(variables, "i", &Variable::name)->other_lanes.empty());
}

TEST_CASE("a thread that is inside printf shows none of the driver's registers as its variables", "[faults]") {
  DumpSpec spec = fixture_spec("scatter.debug.full");
  for (WarpSpec& warp : get_faulting_sm(spec).blocks.at(0).warps)
    warp.lanes_in_syscall = warp.error_pc ? 0 : ~LaneMask{0};
  const Report report = report_of(spec, {.block = Dim3{2, 0, 0}, .thread = Dim3{3, 0, 0}});
  const std::vector<Variable>& variables = report.focus->frames.back().variables;
  CHECK_FALSE(std::ranges::find(variables, "i", &Variable::name)->value);
}

TEST_CASE("any thread can be asked for", "[faults]") {
  const auto value_of_i = [](const std::vector<Frame>& frames) {
    return std::ranges::find(frames.back().variables, "i", &Variable::name)->value;
  };
  SECTION("one of the faulting warp is shown at the fault, and is not named as faulting") {
    const Fault fault = only_fault(report_of("scatter.debug.full", {.thread = Dim3{40, 0, 0}}));
    CHECK(fault.thread == Dim3{37, 0, 0});
    CHECK(fault.shown_thread == Dim3{40, 0, 0});
    CHECK(value_of_i(fault.frames) == "168");
  }
  SECTION("another is shown where it stopped") {
    const Report report = report_of("scatter.debug.full", {.block = Dim3{2, 0, 0}, .thread = Dim3{3, 0, 0}});
    REQUIRE(report.focus);
    CHECK(value_of_i(report.focus->frames) == "131");
    CHECK(report.faults[0].frames[0].variables.empty());
  }
  SECTION("one that is not there is an error") {
    CHECK_THROWS_WITH(report_of("scatter.debug.full", {.thread = Dim3{64, 0, 0}}),
                      contains("thread (64,0,0) matches nothing"));
  }
}

}  // namespace gpucore::test
