#include "support/cpu_cores.hpp"
#include "support/catch.hpp"
#include "support/schema.hpp"
#include "triage/triage_support.hpp"

namespace gpucore::test {

TEST_CASE("A CPU core gives its own dump a rank, wherever the two are", "[triage]") {
  const HostJob job;
  const Workspace workspace;
  for (const std::string rank : {"1", "2"}) {
    const HostCrash crash = crash_under_gdb(job, "./application sync",
                                            "RANK=" + rank + " WORLD_SIZE=4 SLURM_JOB_ID=77 SLURMD_NODENAME=gpu7");
    workspace.write("night/cores/" + rank, read_file(crash.core));
    workspace.write("night/dump" + rank, build_dump(dump_of_process(crash, "ranks-" + rank + ".lineinfo.lite")));
  }
  workspace.put("night/stranger", "trap.lineinfo.lite");
  workspace.output("cd night; tar -czf cores.tgz cores/2; rm cores/2; head -c 100 cores/1 >cores/truncated");

  const triage::Triage result = triage_workspace(workspace);
  REQUIRE(result.dumps.size() == 3);
  CHECK(result.dumps[0].cpu_core.ends_with("cores/1"));
  CHECK(result.dumps[1].cpu_core.ends_with("cores.tgz!/cores/2"));
  CHECK(result.dumps[2].cpu_core.empty());
  CHECK(mentions(format_diagnostic(result.notes.at(0)), "cores/truncated cannot be read"));

  const std::string complete = workspace.output("gpucore triage night --format json");
  CHECK(mentions(complete, "Rank 2 on gpu7 faulted"));
  CHECK(mentions(complete, "Ranks 0 and 3 left no dump."));
  workspace.output("mkdir parts; for k in {0..10}; do gpucore triage night --shard $k/11 -o parts/$k; done");
  CHECK(workspace.output("gpucore triage parts --format json") == complete);
  CHECK(schema_errors(workspace.output("gpucore triage night --shard 0/1"), "formats/triage.schema.json").empty());

  workspace.output("gpucore analyze night/dump1 night/cores/1 --format json -o report");
  CHECK(mentions(workspace.output("gpucore triage report"), "Ranks 0 and 2-3 left no dump."));
}

}  // namespace gpucore::test
