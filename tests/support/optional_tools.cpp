#include "support/optional_tools.hpp"

#include <cstdlib>
#include <sstream>

#include "support/catch.hpp"
#include "support/command.hpp"

namespace gpucore::test {

bool can_run(const std::string& program) {
  if (run_shell("command -v " + shell_quoted(program)).status == 0) return true;
  if (std::getenv("GPUCORE_NO_SKIP") != nullptr) FAIL(program + " is not installed");
  WARN("skipped: " + program + " is not installed");
  return false;
}

std::vector<std::string> list_python_interpreters() {
  const char* chosen = std::getenv("GPUCORE_TEST_PYTHONS");
  std::istringstream list(chosen != nullptr ? chosen : "/usr/bin/python3");
  std::vector<std::string> paths;
  for (std::string path; std::getline(list, path, ':');) paths.push_back(path);
  return paths;
}

}  // namespace gpucore::test
