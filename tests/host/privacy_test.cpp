#include "support/catch.hpp"
#include "support/cpu_cores.hpp"

namespace gpucore::test {

TEST_CASE("arguments, strings and the environment stay out of a report", "[host]") {
  const HostJob job;
  const HostCrash crash =
      crash_under_gdb(job, "./application sync hunter2",
                      "API_KEY=swordfish CUDA_REGISTRY_TOKEN=swordfish CUDA_VISIBLE_DEVICES=5,6 "
                      "RANK=3 WORLD_SIZE=8 SLURM_PROCID=0 SLURM_JOB_ID=41 SLURM_STEP_ID=2 HOSTNAME=node7");
  for (const std::string format : {"text", "json"}) {
    const std::string plain = job.run("gpucore analyze core --format " + format);
    CHECK_THAT(plain, contains("password") && contains("5,6") && !contains("hunter2") && !contains("swordfish"));
    CHECK_THAT(plain, !contains("'h'"));
    CHECK_THAT(job.run("gpucore analyze core --host-strings --format " + format),
               contains("\"hunter2") && !contains("swordfish"));
  }

  const HostProcess process = host_report_of(crash.core).process.value();
  CHECK(process.program == job.path("application"));
  CHECK(process.argument_count == 2);
  CHECK_FALSE(process.arguments);
  CHECK(process.job.rank == 3);
  CHECK(process.job.size == 8);
  CHECK(process.job.job_id == "41.2");
  CHECK(process.job.host_name == "node7");
  CHECK(host_report_of(crash.core, {.show_strings = true}).process->arguments ==
        std::vector<std::string>{"sync", "hunter2"});
}

TEST_CASE("a ticket has the values of host variables only on request", "[host]") {
  const HostJob job;
  crash_under_gdb(job, "./application sync hunter2");
  const std::string value = "count = 3";
  REQUIRE_THAT(job.run("gpucore analyze core"), contains(value));
  for (const std::string command : {"gpucore analyze core --format markdown", "gpucore analyze core --format jira"}) {
    CHECK_THAT(job.run(command), contains("count = <withheld>") && !contains(value));
    CHECK_THAT(job.run(command + " --host-values"), contains(value));
  }
  CHECK_THAT(job.run("gpucore report core -o ticket.zip | tr -s ' \\n' ' '"),
             contains("without their variables' values"));
  CHECK_THAT(job.run("gpucore report core -o ticket.zip --host-values | tr -s ' \\n' ' '"),
             contains("with their variables' values"));
}

}  // namespace gpucore::test
