#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/catch.hpp"
#include "support/cpu_cores.hpp"
#include "support/optional_tools.hpp"
#include "support/schema.hpp"

namespace gpucore::test {
namespace {

nlohmann::json as_printed(const std::vector<Frame>& frames) {
  auto stack = nlohmann::json::array();
  for (const Frame& frame : frames) stack.push_back({frame.function, frame.file, frame.line.value_or(0)});
  return stack;
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace

TEST_CASE("Python stacks from the core alone are those that Python itself sees", "[host][python]") {
  const HostJob job;
  REQUIRE_FALSE(list_python_interpreters().empty());
  for (const std::string& python : list_python_interpreters()) {
    INFO(python);
    // Through a copy that is then removed, so that the interpreter's file is not at hand.
    const std::string home = job.run(python + " -c 'import sys; print(end=sys.base_prefix)'");
    const std::string version = job.run(python + " -c 'import platform; print(end=platform.python_version())'");
    job.run("cp " + python + " interpreter");
    const HostCrash crash =
        crash_under_gdb(job, "./interpreter -S train.py", "PYTHONHOME=" + home + " LD_LIBRARY_PATH=" + home + "/lib");
    const HostThread with_file = host_report_of(crash.core).threads[0];
    job.run("rm interpreter");

    const HostReport host = host_report_of(crash.core);
    CHECK(host.python.value().version == version);
    const auto stacks = nlohmann::json::parse(crash.printed.at("stacks"));
    REQUIRE(stacks.size() == 2);
    for (const HostThread& thread : host.threads) {
      CHECK(as_printed(thread.python_frames) == stacks.value(std::to_string(thread.id), nlohmann::json::array()));
    }
    CHECK(host.threads[0].role == ThreadRole::cuda_caller);
    CHECK(host.threads[1].role == ThreadRole::application);
    CHECK(own_frame(host.threads[0])->function == "größe");

    // The two innermost Python frames are run by different calls of the interpreter, with sorted() between them.
    REQUIRE(with_file.python_depths.size() > 2);
    CHECK(with_file.python_depths[0] < with_file.python_depths[1]);
    const std::string text = job.run("gpucore analyze core");
    CHECK(text.find("cuCtxSynchronize+") < text.find("py größe at train.py:"));
    CHECK(text.find("py <module> at train.py:") < text.rfind("libc.so.6"));
    CHECK_THAT(text, contains("py train at generated.py:702"));
  }
}

TEST_CASE("an unknown version of Python is reported as unknown", "[host][python]") {
  const HostJob job;
  const HostCrash crash = crash_under_gdb(job, list_python_interpreters().at(0) + " -S train.py");
  const std::string version = host_report_of(crash.core).python.value().version;
  const std::string future = "3.99" + version.substr(4);
  std::string bytes = read_file(crash.core);
  replace_all(bytes, version + " ", future + " ");

  const HostReport host = host_report_of(job.write("future", bytes));
  CHECK_THAT(host.python.value().problem, contains("Python " + future + " is unknown"));
  CHECK(host.threads[0].python_frames.empty());
  CHECK(schema_errors(job.run("gpucore analyze --format json core"), "formats/report.schema.json").empty());
  CHECK(host.threads[0].role == ThreadRole::cuda_caller);
}

}  // namespace gpucore::test
