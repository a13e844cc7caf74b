#include "support/paths.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gpucore::test {

namespace fs = std::filesystem;

std::string project_path(std::string_view relative) { return fs::path(GPUCORE_SOURCE_DIR) / relative; }

std::string build_path(std::string_view relative) { return fs::path(GPUCORE_BINARY_DIR) / relative; }

std::string fixture(std::string_view name) { return project_path("fixtures/dumps/").append(name) + ".nvcudmp.xz"; }

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

ScratchDirectory::ScratchDirectory() : path_(fs::temp_directory_path() / "gpucore-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string ScratchDirectory::path(std::string_view name) const { return fs::path(path_) / name; }

std::string ScratchDirectory::write(std::string_view name, std::string_view contents) const {
  std::string target = path(name);
  fs::create_directories(fs::path(target).parent_path());
  std::ofstream(target, std::ios::binary).write(contents.data(), static_cast<std::streamsize>(contents.size()));
  return target;
}

}  // namespace gpucore::test
