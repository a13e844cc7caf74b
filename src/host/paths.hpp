#pragma once

#include <sys/stat.h>

#include <string>

namespace gpucore::host {

/// Asked before a file that the user did not name is opened, since merely opening a device or a pipe has effects.
inline bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

/// With its final slash, and so empty for a bare name.
inline std::string get_directory(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace gpucore::host
