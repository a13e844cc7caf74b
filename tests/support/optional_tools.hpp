// For tests that need a program which the README's test command does not install.
#pragma once

#include <string>
#include <vector>

namespace gpucore::test {

/// Whether `program` is on the PATH. If not, this says that the test is skipped; or fails it, where GPUCORE_NO_SKIP is
/// set, as it is in CI.
bool can_run(const std::string& program);

/// Returns the system's Python, or those that GPUCORE_TEST_PYTHONS lists with colons between them.
std::vector<std::string> list_python_interpreters();

}  // namespace gpucore::test
