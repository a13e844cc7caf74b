// A scratch directory in which to lay out a failed job's files and run commands on them.
#pragma once

#include <string>

#include "support/command.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

class Workspace : public ScratchDirectory {
 public:
  /// Runs in the directory, in an environment without a launcher's variables. $FIXTURES is the directory of the real
  /// dumps, and $JOB a stand-in for a CUDA process.
  CommandResult run(const std::string& command) const;

  /// The standard output of a command that must succeed.
  std::string output(const std::string& command) const;

  /// Writes the plain bytes of a fixture.
  void put(const std::string& name, std::string_view fixture_name) const;
};

inline bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

}  // namespace gpucore::test
