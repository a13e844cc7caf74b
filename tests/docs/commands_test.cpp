// Runs every command in the ```console blocks of README.md and docs/, and checks the output that they show.
//
// A command starts with "$ ", and must succeed unless it ends in a comment such as "# exits 3". The lines under it must
// be lines of its output, in order; "..." in one stands for any text.
#include <algorithm>
#include <filesystem>
#include <optional>
#include <sstream>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

namespace fs = std::filesystem;

struct Example {
  std::string command;
  std::vector<std::string> shown;
};

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  return lines;
}

std::vector<Example> examples_in(const std::string& page) {
  std::vector<Example> examples;
  std::optional<std::string> closing_fence;
  for (const std::string& line : lines_of(page)) {
    if (!closing_fence) {
      if (line.starts_with("```") && line.ends_with("`console")) closing_fence = line.substr(0, line.find('c'));
    } else if (line == closing_fence) {
      closing_fence.reset();
    } else if (line.starts_with("$ ")) {
      examples.push_back({line.substr(2)});
    } else {
      REQUIRE_FALSE(examples.empty());
      Example& last = examples.back();
      if (last.command.ends_with('\\')) {
        last.command += "\n" + line;
      } else if (!line.empty()) {
        last.shown.push_back(line);
      }
    }
  }
  return examples;
}

bool matches(std::string_view pattern, std::string_view line) {
  constexpr std::string_view gap = "...";
  const std::size_t at = pattern.find(gap);
  if (at == std::string_view::npos) return pattern == line;
  if (!line.starts_with(pattern.substr(0, at))) return false;
  for (std::size_t next = at; next <= line.size(); ++next) {
    if (matches(pattern.substr(at + gap.size()), line.substr(next))) return true;
  }
  return false;
}

/// Empty if the output has them all.
std::string first_missing_line(const std::vector<std::string>& shown, const std::string& output) {
  const std::vector<std::string> lines = lines_of(output);
  auto next = lines.begin();
  for (const std::string& pattern : shown) {
    if (pattern.find_first_not_of(" .") == std::string::npos) continue;
    next = std::find_if(next, lines.end(), [&](const std::string& line) { return matches(pattern, line); });
    if (next == lines.end()) return pattern;
    ++next;
  }
  return "";
}

int expected_status(const std::string& command) {
  constexpr std::string_view mark = "# exits ";
  const std::size_t at = command.rfind(mark);
  return at == std::string::npos ? 0 : std::stoi(command.substr(at + mark.size()));
}

}  // namespace

TEST_CASE("output that a page shows is compared in order", "[docs]") {
  const std::vector<Example> examples =
      examples_in("```sh\n$ no\n```\n```console\n$ a \\\n  b\none ... three\n...\nfour\n```\n");
  REQUIRE(examples.size() == 1);
  CHECK(examples[0].command == "a \\\n  b");
  CHECK(first_missing_line(examples[0].shown, "zero\none two three\nfour\n").empty());
  CHECK(first_missing_line(examples[0].shown, "four\none two three\n") == "four");
  CHECK(first_missing_line(examples[0].shown, "one two\nfour\n") == "one ... three");
}

TEST_CASE("every command in the manual runs and prints what is shown", "[docs]") {
  std::vector<fs::path> pages = {project_path("README.md")};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(project_path("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  std::size_t count = 0;
  for (const fs::path& page : pages) {
    // It looks like the checkout, and keeps what the commands write out of it.
    const ScratchDirectory directory;
    for (const char* name : {"fixtures", "formats", "examples"})
      fs::create_symlink(project_path(name), directory.path(name));
    fs::create_symlink(build_path(""), directory.path("build"));
    for (const Example& example : examples_in(read_file(page))) {
      const CommandResult result =
          run_shell("set -o pipefail; exec 2>&1; cd " + shell_quoted(directory.path()) + "\n" + example.command);
      INFO(page.filename().string() << ": $ " << example.command << "\n" << result.out);
      CHECK(result.status == expected_status(example.command));
      const std::string missing = first_missing_line(example.shown, result.out);
      INFO("shown, but not printed: " << missing);
      CHECK(missing.empty());
      ++count;
    }
  }
  CHECK(count > 0);
}

}  // namespace gpucore::test
