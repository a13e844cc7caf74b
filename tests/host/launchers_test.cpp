#include <map>

#include "host/job_identity.hpp"
#include "support/catch.hpp"

namespace gpucore::test {

TEST_CASE("The rank of MVAPICH, PALS or Flux overrides that of the Slurm task around it", "[host]") {
  const std::string variable = GENERATE("MV2_COMM_WORLD_RANK", "PALS_RANKID", "FLUX_TASK_RANK");
  std::map<std::string, std::string> environment = {{variable, "5"}, {"SLURM_PROCID", "0"}};
  CHECK(host::identify_job([&](std::string_view name) { return environment[std::string(name)]; }).rank == 5U);
}

}  // namespace gpucore::test
