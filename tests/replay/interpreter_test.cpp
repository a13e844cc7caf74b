// Replay against bench/accuracy's interpreter, which runs nvcc's code for architectures that no fixture comes from.
#include <sstream>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

TEST_CASE("replay finds the interpreter's faulting threads and addresses", "[replay][nvdisasm]") {
  if (!can_run("nvdisasm")) return;
  // The missing answers are those of one kernel whose access is optimised out, and of up to three whose index is
  // overwritten.
  const auto [architecture, max_missing_count] =
      GENERATE(table<std::string, std::size_t>({{"sm_80", 4}, {"sm_90", 6}, {"sm_100a", 4}, {"sm_120a", 4}}));
  const CommandResult result = run_shell(
      "python3 -B " + shell_quoted(project_path("bench/accuracy/interpret.py")) + " gpucore --min-share 0.6 " +
      shell_quoted(project_path("fixtures/interpreter/seed5-0." + architecture + ".cubin.xz")));
  INFO(result.out << result.err);
  CHECK(result.status == 0);
  std::istringstream lines(result.out);
  std::size_t missing_count = 0;
  for (std::string line; std::getline(lines, line);) missing_count += line.starts_with("missing ") ? 1 : 0;
  CHECK(missing_count <= max_missing_count);
}

}  // namespace gpucore::test
