// Each directory of src/ may use only those before it, in the order that docs/architecture.md lists them.
#include <algorithm>
#include <filesystem>
#include <sstream>

#include "support/catch.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

/// For each line of a file that starts with `prefix`, what follows that, up to the next slash.
std::vector<std::string> directories_after(const std::string& prefix, const std::string& path) {
  std::vector<std::string> directories;
  std::istringstream text(read_file(path));
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with(prefix))
      directories.push_back(line.substr(prefix.size(), line.find('/', prefix.size()) - prefix.size()));
  }
  return directories;
}

}  // namespace

TEST_CASE("dependencies run one way", "[layers]") {
  std::vector<std::string> allowed = {"formats", "gpucore"};
  const std::vector<std::string> layers = directories_after("| `src/", project_path("docs/architecture.md"));
  CHECK(std::ssize(layers) == std::distance(std::filesystem::directory_iterator(project_path("src")), {}));
  for (const std::string& layer : layers) {
    allowed.push_back(layer);
    for (const auto& file : std::filesystem::recursive_directory_iterator(project_path("src/" + layer))) {
      if (!file.is_regular_file()) continue;
      for (const std::string& used : directories_after("#include \"", file.path())) {
        CAPTURE(file.path(), used);
        CHECK(std::ranges::find(allowed, used) != allowed.end());
      }
    }
  }
}

TEST_CASE("formats includes nothing from src or include", "[layers]") {
  for (const auto& file : std::filesystem::directory_iterator(project_path("formats"))) {
    CAPTURE(file.path());
    for (const std::string& directory : directories_after("#include \"", file.path())) CHECK(directory == "formats");
    CHECK(directories_after("#include <gpucore", file.path()).empty());
  }
}

}  // namespace gpucore::test
