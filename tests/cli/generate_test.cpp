#include <sstream>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

/// What bash offers at the end of `words`.
std::string bash_offers(const std::string& words) {
  return run_shell("source <(gpucore generate bash); compopt() { echo \"$2\"; }; COMP_WORDS=(gpucore " + words +
                   "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpucore; echo ${COMPREPLY[*]}")
      .out;
}

}  // namespace

TEST_CASE("bash completes commands, options, choices and paths", "[generate]") {
  CHECK(bash_offers("anal") == "analyze\n");
  CHECK(bash_offers("report core --red") == "--redact\n");
  CHECK(bash_offers("analyze --format j") == "json jira\n");
  CHECK(bash_offers("analyze --format = ht") == "html\n");
  CHECK(bash_offers("analyze --source-root ''") == "dirnames\n\n");
  CHECK(bash_offers("analyze co") == "default\n\n");
  CHECK(bash_offers("generate z") == "zsh\n");
}

TEST_CASE("zsh completes a command, an option and a choice as they are typed", "[generate]") {
  if (!can_run("zsh")) return;
  const ScratchDirectory directory;
  directory.write("_gpucore", run_gpucore({"generate", "zsh"}).out);
  const std::string script = directory.write("type.zsh", R"(
    zmodload zsh/zpty
    zpty shell zsh -f -i
    zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; gpucore() { print "ran: $* :end" }'
    zpty -w shell $'gpucore anal\t--form\tmark\t--reda\t'
    zpty -r shell output '*ran: anal*:end*'
    print -r $output)");
  CHECK_THAT(run_shell("cd " + directory.path() + " && TERM=xterm timeout 60 zsh -f " + script).out,
             contains("ran: analyze --format markdown --redact :end"));
}

TEST_CASE("the manual page has every option of every command, and no warning", "[generate]") {
  if (!can_run("groff")) return;
  const CommandResult page = run_shell("gpucore generate man | groff -man -ww -Tascii -P-cbou");
  INFO(page.err);
  CHECK(page.err.empty());
  std::istringstream commands(bash_offers("''"));
  for (std::string command; commands >> command && !command.starts_with('-');) {
    const std::size_t start = page.out.find("gpucore " + command + " [OPTIONS]");
    REQUIRE(start != std::string::npos);
    const std::string part = page.out.substr(start, page.out.find("Examples:", start) - start);
    std::istringstream options(
        run_shell("gpucore " + command + " --help | sed -nE 's/^  (-. \\[ )?(--[a-z-]+).*/\\2/p'").out);
    for (std::string option; options >> option && option != "--help";) CHECK_THAT(part, contains(option));
    CHECK(options.good());
  }
}

}  // namespace gpucore::test
