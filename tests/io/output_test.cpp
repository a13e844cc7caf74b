#include "io/output.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "io/byte_reader.hpp"
#include "io/input_tracker.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"
#include "support/workspace.hpp"

namespace gpucore::test {
namespace {

std::string run_in_directory(const ScratchDirectory& directory, const std::string& command) {
  return run_shell("cd " + shell_quoted(directory.path()) + " && " + command).out;
}

}  // namespace

TEST_CASE("An output is written completely or not at all", "[io][output]") {
  const ScratchDirectory directory;
  const std::string path = directory.write("report", "old");

  SECTION("it is private until it is complete, and then replaces the old file") {
    run_in_directory(directory, "chmod 640 report && ln -s report link");
    OutputFile file(directory.path("link"));
    file.write(as_bytes("new"));
    CHECK(run_in_directory(directory, "stat -c %a .gpucore-*") == "600\n");
    CHECK(read_file(path) == "old");
    file.commit();
    CHECK(run_in_directory(directory, "cat report; stat -c ' %a' report; rm link") == "new 640\n");
  }
  SECTION("an error leaves the old one") {
    OutputFile(path).write(as_bytes("half"));
    CHECK(read_file(path) == "old");
  }
  SECTION("so does an interrupt") {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGTERM, SIG_DFL);
      OutputFile file(path);
      file.write(as_bytes("half"));
      raise(SIGTERM);
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    CHECK(WTERMSIG(status) == SIGTERM);
    CHECK(read_file(path) == "old");
  }
  CHECK(run_in_directory(directory, "ls -A") == "report\n");
}

TEST_CASE("An output never replaces an input, under any of its names", "[io][output]") {
  const ScratchDirectory directory;
  const std::string input = directory.write("dump", "precious");
  run_in_directory(directory, "ln dump hard && ln -s dump soft");
  const InputTracker tracker;
  File::open(input);
  for (const char* name : {"dump", "./dump", "hard", "soft"}) {
    CHECK_THROWS_WITH(write_output(directory.path(name), "report"), contains("it is an input"));
  }
  CHECK(read_file(input) == "precious");
}

TEST_CASE("No command overwrites a dump or a core that it did not read", "[io][output]") {
  const Workspace workspace;
  workspace.put("input", "scatter.debug.full");
  workspace.put("plain", "trap.lineinfo.lite");
  workspace.output(
      "gzip <plain >compressed; tar -czf archive plain; head -c 20 plain >truncated; head -c 30 compressed >corrupt; "
      R"({ head -c 18 plain; printf '\x3e\0'; tail -c +21 plain; } >cpu_core; cksum * >.checksums)");
  for (const std::string output : {"plain", "compressed", "archive", "truncated", "corrupt", "cpu_core"}) {
    for (const std::string command : {"triage input -o ", "report input -o ", "analyze input -o ", "generate man -o ",
                                      "memory input in --count 4 --npy "}) {
      CAPTURE(command, output);
      CHECK(workspace.run("gpucore " + command + output).status == 2);
    }
  }
  CHECK(workspace.run("cksum * | cmp - .checksums").status == 0);
}

TEST_CASE("A command replaces its own earlier output", "[io][output]") {
  const Workspace workspace;
  workspace.put("input", "scatter.lineinfo.lite");
  for (const std::string command : {"report input -o ticket.zip", "analyze input -o report.txt", "extract input",
                                    "triage . -o triage.txt", "triage . --format json -o triage.json"}) {
    CHECK_NOTHROW(workspace.output("gpucore " + command + " && gpucore " + command));
  }
  CHECK(workspace.run("gpucore analyze input -o ticket.zip").status == 2);
}

TEST_CASE("An output has no wider permissions than the dump", "[io][output]") {
  const Workspace workspace;
  workspace.put("input", "scatter.debug.full");
  const std::string mode = GENERATE("600", "640", "644");
  workspace.output("umask 022; chmod " + mode +
                   " input; mkdir out; : >out/existing; gpucore analyze input -o out/existing; "
                   "gpucore report input -o out/ticket.zip; gpucore extract input -o out; "
                   "gpucore memory input in --count 4 --npy out/in.npy; gpucore triage input -o out/triage");
  CHECK(workspace.output("stat -c %a out/* | sort -u") == mode + "\n");
  CHECK(workspace.output("umask 022; cat input | gpucore analyze - -o piped; stat -c %a piped") == "600\n");
}

TEST_CASE("An input's group permissions do not extend to another group", "[io][output]") {
  const Workspace workspace;
  workspace.output(": >input; chmod 640 input");
  const InputTracker tracker;
  record_input(workspace.path("input"));
  const gid_t group = std::stoul(workspace.output("stat -c %g input"));
  CHECK(restrict_to_input_permissions(0666, group) == 0640);
  CHECK(restrict_to_input_permissions(0666, group + 1) == 0600);
}

TEST_CASE("A full disk is an error, and a closed pipe is not", "[io][output]") {
  CHECK_THROWS_WITH(write_output("/dev/full", "report"), contains("/dev/full: cannot write it: No space left"));
  CHECK_THROWS_WITH(write_output("/nonexistent/report", "report"), contains("/nonexistent/report: cannot write it"));

  const std::string analyze = "gpucore analyze " + shell_quoted(fixture("scatter.lineinfo.lite"));
  const CommandResult full = run_shell(analyze + " >/dev/full");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, contains("standard output: cannot write it"));

  const CommandResult closed = run_shell("exec 3> >(true); wait $!; " + analyze + " >&3");
  CHECK(closed.status == 0);
  CHECK(closed.err.empty());
}

}  // namespace gpucore::test
