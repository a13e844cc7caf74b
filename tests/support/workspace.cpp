#include "support/workspace.hpp"

#include <stdexcept>

#include "support/dump_builder.hpp"

namespace gpucore::test {

CommandResult Workspace::run(const std::string& command) const {
  return run_shell(
      "cd " + shell_quoted(path()) + " || exit\n" +
      "unset RANK WORLD_SIZE ${!CUDA_@} ${!SLURM@} ${!PMI@} ${!OMPI@} ${!PBS@} ${!LSB@} ${!GPUCORE@} ${!TORCH@}\n" +
      "export XDG_CACHE_HOME=" + shell_quoted(build_path("tests/cache")) +
      " FIXTURES=" + shell_quoted(project_path("fixtures/dumps")) +
      " JOB=" + shell_quoted(project_path("tests/jobs/fake_cuda_job")) + "\n" + command);
}

std::string Workspace::output(const std::string& command) const {
  const CommandResult result = run(command);
  if (result.status != 0) {
    throw std::runtime_error(command + " exited with " + std::to_string(result.status) + ": " + result.out +
                             result.err);
  }
  return result.out;
}

void Workspace::put(const std::string& name, std::string_view fixture_name) const {
  write(name, fixture_bytes(fixture_name));
}

}  // namespace gpucore::test
