#pragma once

#include <string>
#include <vector>

namespace gpucore::triage {

struct ListedFile {
  std::string path;
  std::string real_path;          ///< Absolute, with symbolic links resolved, so it does not depend on the spelling.
  bool is_operand = false;        ///< It was named on the command line, rather than found in a directory.
  bool is_dangling_link = false;  ///< It was found in a directory, and its target does not exist.
  std::string problem;            ///< Set for a directory that cannot be listed.
};

/// The files among `paths`, and the regular files below the directories among them, each once however many symbolic
/// links lead to it. A link to a directory is followed only if it is one of `paths`.
std::vector<ListedFile> list_files(const std::vector<std::string>& paths);

bool is_same_file(const std::string& left, const std::string& right);

}  // namespace gpucore::triage
