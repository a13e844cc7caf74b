#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"
#include "support/snapshot.hpp"

namespace gpucore::test {

TEST_CASE("help matches its snapshots", "[cli]") {
  check_snapshot("help.txt", run_gpucore({"--help"}).out);
  check_snapshot("analyze-help.txt", run_gpucore({"analyze", "--help"}).out);
  CHECK(run_gpucore({"help", "analyze"}).out.starts_with("Usage: gpucore analyze"));
  CHECK(run_gpucore({"--version"}).out.starts_with("gpucore 0."));
}

TEST_CASE("wrong usage is one line and status 2", "[cli]") {
  const std::string dump = fixture("scatter.release.lite");
  const auto [arguments, complaint] = GENERATE_COPY(table<std::vector<std::string>, std::string>({
      {{"analyse", dump}, "'analyse' is not a command; the commands are analyze, "},
      {{dump}, "try 'gpucore analyze "},
      {{"analyze"}, "give a GPU dump"},
      {{"analyze", dump, "--colour"}, "--colour"},
      {{"analyze", dump, "--format", "yaml"}, "not 'yaml'"},
      {{"analyze", dump, "--thread", "1,2,3,4"}, "up to three numbers"},
      {{"analyze", dump, "--thread", "1", "--thread", "2"}, "more than once"},
      {{"analyze", dump, "--prefix-map", "/old"}, "OLD=NEW"},
      {{"analyze", dump, "--block", "99"}, "block (99,0,0) matches nothing"},
      {{"analyze", dump, "-o", dump}, "input"},
  }));
  const CommandResult result = run_gpucore(arguments);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, contains(complaint));
  CHECK(result.err.find('\n') == result.err.size() - 1);
}

TEST_CASE("coordinates are taken as people type them", "[cli]") {
  const CommandResult result = run_gpucore({"analyze", fixture("scatter.debug.full"), "--thread",
                                            GENERATE("40", "40,0,0", "(40, 0, 0)", "[40,0]", "40 0 0", "0x28")});
  CHECK_THAT(result.out, contains("Values of thread (40,0,0)"));
}

TEST_CASE("colour is for terminals, unless NO_COLOR is set", "[cli]") {
  const std::string command = "gpucore analyze " + shell_quoted(fixture("trap.release.lite"));
  const auto is_coloured = [](const std::string& line) {
    const CommandResult result = run_shell(line);
    REQUIRE_THAT(result.out, contains("Trap in validate"));
    return result.out.find('\x1b') != std::string::npos;
  };
  const std::string on_terminal = " TERM=xterm script -qec " + shell_quoted(command) + " /dev/null";
  CHECK_FALSE(is_coloured(command));
  CHECK(is_coloured(command + " --color always"));
  CHECK(is_coloured("NO_COLOR=" + on_terminal));
  CHECK_FALSE(is_coloured("NO_COLOR=1" + on_terminal));
}

}  // namespace gpucore::test
