#include "support/command.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "support/paths.hpp"

namespace gpucore::test {

std::string shell_quoted(const std::string& word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

CommandResult run_shell(const std::string& command) {
  const ScratchDirectory directory;
  const std::string line = "PATH=" + shell_quoted(build_path("")) + ":\"$PATH\" bash -c " + shell_quoted(command) +
                           " </dev/null >" + shell_quoted(directory.path("out")) + " 2>" +
                           shell_quoted(directory.path("err"));
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): the shell is the point
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(directory.path("out")),
          read_file(directory.path("err"))};
}

CommandResult run_gpucore(const std::vector<std::string>& arguments) {
  std::string command = "gpucore";
  for (const std::string& argument : arguments) command += " " + shell_quoted(argument);
  return run_shell(command);
}

}  // namespace gpucore::test
