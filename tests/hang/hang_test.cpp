// Dumps in which nothing faulted, and the groups of threads in any dump.
#include "hang/first_block.hpp"
#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"

namespace gpucore::test {

TEST_CASE("a hang says who waits for whom", "[hang]") {
  const Report report = report_of(GENERATE("hang.debug.full", "hang.lineinfo.lite"));
  CHECK(report.faults.empty());
  REQUIRE(report.hang);
  CHECK(report.hang->findings.at(0) ==
        "In block (2,0,0) of pipeline, 96 threads wait at the barrier at hang.cu:11 for warp 1, which spins at "
        "hang.cu:5.");
  CHECK(stack_outline(report.groups.at(0).frames) == "wait_for:5 pipeline:10");
  CHECK(report.signature == "v1 | no_fault | pipeline | spinning at wait_for+1 < pipeline+1 (hang.cu)");
}

TEST_CASE("a waiting thread that is asked for is shown at its barrier", "[hang]") {
  CHECK(stack_outline(report_of("hang.debug.full", {.thread = Dim3{0, 0, 0}}).focus->frames) == "pipeline:11");
}

TEST_CASE("lanes that wait to reconverge are not counted as spinning", "[hang]") {
  DumpSpec spec = fixture_spec("ranks-0.lineinfo.lite");
  spec.driver = GENERATE(535, 580);  // The older one does not record the lanes' states.
  const Report report = report_of(spec);
  REQUIRE(report.groups.size() == 3);
  CHECK(report.groups[0].activity == Activity::spinning);
  CHECK(report.groups[0].threads == 4);
  CHECK(report.groups[2].activity == Activity::awaiting_reconvergence);
  CHECK(report.groups[2].threads == 124);
  CHECK_THAT(report.hang->findings.at(0),
             contains("In each of 4 blocks") && contains("for thread (0,0,0), which spins"));
}

TEST_CASE("a hang counts the warps of its block that have exited", "[hang]") {
  DumpSpec spec = fixture_spec("hang.lineinfo.lite");
  get_first_block(spec).warps.resize(2);
  CHECK_THAT(report_of(spec).hang->findings.at(0),
             contains("32 threads wait") && contains("warps 2 and 3 have exited"));
}

TEST_CASE("a wait on an mbarrier is known from its loop", "[hang]") {
  DumpSpec spec = fixture_spec(GENERATE("bulk_copy.lineinfo.lite", "bulk_copy.debug.full"));
  remove_faulting_warps(spec);
  for (SmSpec& sm : spec.devices[0].sms) sm.exception = 0;
  CHECK_THAT(report_of(spec).hang->findings.at(0), contains("32 threads wait on an mbarrier at bulk_copy.cu:13"));
}

TEST_CASE("a named barrier is not said to wait for the whole block", "[hang]") {
  DumpSpec spec = fixture_spec("illegal.lineinfo.lite");
  remove_faulting_warps(spec);
  for (SmSpec& sm : spec.devices[0].sms) sm.exception = 0;
  CHECK_THAT(report_of(spec).hang->findings.at(0),
             contains("32 threads wait at barrier 1 (for 33 threads) at illegal.cu:5; warp 0 has exited"));
}

TEST_CASE("each kind of wait is recognised from the code", "[hang]") {
  const auto [name, finding] = GENERATE(table<std::string, std::string>({
      {"named.lineinfo",
       "64 threads wait at barrier 1 (for 128 threads) at stalls.cu:10, while warps 2 and 3 wait at barrier 2"},
      {"named.debug",
       "64 threads wait at barrier 1 (for 128 threads) at stalls.cu:10, while warps 2 and 3 wait at barrier 2"},
      {"lock.lineinfo", "for thread (0,0,0), which spins at stalls.cu:21"},
      {"shared_flag.lineinfo", "32 threads spin at stalls.cu:37; warp 0 has exited"},
      {"clustered.lineinfo", "64 threads wait at the cluster barrier at stalls.cu:45"},
      {"endless.lineinfo", "32 threads are running at stalls.cu:52"},
  }));
  CHECK_THAT(join_strings(report_of("stalls-" + name + ".lite").hang->findings, "\n"), contains(finding));
}

TEST_CASE("consumers whose producer has exited wait on their mbarrier", "[hang]") {
  CHECK_THAT(report_of("pipelines-specialised.lineinfo.lite").hang->findings.at(0),
             contains("128 threads wait on an mbarrier at pipelines.cu:24; warp 4 has exited"));
}

TEST_CASE("other kernels are bystanders", "[hang]") {
  const Report report = report_of("streams.lineinfo.lite");
  const ThreadGroup& last = report.groups.back();
  CHECK(report.kernels.at(last.kernel).short_name == "poll");
  CHECK(last.is_bystander);
  CHECK(last.activity == Activity::spinning);
  CHECK(last.threads == 64);
  CHECK_FALSE(report.groups.front().is_bystander);
}

}  // namespace gpucore::test
