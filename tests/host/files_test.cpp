#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/cpu_cores.hpp"
#include "support/optional_tools.hpp"

namespace gpucore::test {
namespace {

bool has_lines(const HostReport& host) { return own_frame(host.threads[0]) && own_frame(host.threads[0])->line; }

}  // namespace

TEST_CASE("a program is found by its build id, and another build is never used", "[host]") {
  const HostJob job;
  const std::string core = crash_alone(job).core;
  job.run("mkdir -p root/any/where && mv application root/any/where/renamed");
  CHECK(module_named(host_report_of(core), "application").status == ModuleStatus::missing);
  CHECK(has_lines(host_report_of(core, {.sysroots = {job.path("root")}})));
  CHECK(has_lines(host_report_of(core, {.executables = {job.path("root/any/where/renamed")}})));

  job.run("cc -g -O1 application.c -o application -pthread -Wl,--build-id -L. -l:libcuda.so.1 -lrelay");
  const HostReport rebuilt = host_report_of(core, {.executables = {job.path("application")}});
  CHECK(module_named(rebuilt, "application").status == ModuleStatus::different);
  CHECK_FALSE(has_lines(rebuilt));
  REQUIRE(rebuilt.warnings.size() == 1);
  CHECK_THAT(rebuilt.warnings[0], contains("was not used"));
  CHECK_THAT(run_gpucore({"analyze", core}).out,
             contains("application (build id " + module_named(rebuilt, "application").build_id));
}

TEST_CASE("a program with no build id must have the headers that are in the core", "[host]") {
  const HostJob job;
  const std::string build =
      " application.c -o application -pthread -Wl,--build-id=none,-rpath,. -L. -l:libcuda.so.1 -lrelay";
  job.run("cc -g -O0" + build);
  const std::string core = crash_alone(job).core;
  CHECK(has_lines(host_report_of(core)));
  job.run("cc -g -O2" + build);
  CHECK(module_named(host_report_of(core), "application").status == ModuleStatus::different);
}

TEST_CASE("separate debug files are found by link and by build id", "[host]") {
  const HostJob job;
  job.run(
      "objcopy --only-keep-debug --compress-debug-sections application symbols.debug && "
      "objcopy --strip-all --add-gnu-debuglink=symbols.debug application");
  const std::string core = crash_alone(job).core;
  const HostReport linked = host_report_of(core);
  CHECK(has_lines(linked));
  CHECK(module_named(linked, "application").debug_file == job.path("symbols.debug"));

  const std::string id = module_named(linked, "application").build_id;
  const std::string directory = "root/usr/lib/debug/.build-id/" + id.substr(0, 2);
  job.run("mkdir -p " + directory + " && mv symbols.debug " + directory + "/" + id.substr(2) + ".debug");
  job.run("cc -g -shared -fPIC driver.c -o symbols.debug");
  CHECK_FALSE(has_lines(host_report_of(core)));
  CHECK(has_lines(host_report_of(core, {.sysroots = {job.path("root")}})));
}

TEST_CASE("debuginfod is asked only when DEBUGINFOD_URLS is set, and its answer is checked", "[host]") {
  const HostJob job;
  crash_alone(job);
  job.hide({"application"});
  job.write("bin/debuginfod-find", "#!/bin/sh\necho \"$@\" >> asked\necho \"$ANSWER\"\n");
  const std::string analyze = " PATH=$PWD/bin:$PATH gpucore analyze core";
  job.run("chmod +x bin/*; DEBUGINFOD_URLS= ANSWER=hidden/application" + analyze + " && test ! -e asked");
  CHECK_THAT(job.run("DEBUGINFOD_URLS=file:///unused ANSWER=hidden/application" + analyze), contains("application.c:"));
  CHECK_THAT(job.run("DEBUGINFOD_URLS=file:///unused ANSWER=librelay.so" + analyze), contains("application (build id"));
}

TEST_CASE("the real debuginfod client fetches a program from a store", "[host]") {
  if (!can_run("debuginfod-find")) return;
  const HostJob job;
  const std::string directory =
      "store/buildid/" + module_named(host_report_of(crash_alone(job).core), "application").build_id;
  job.run("mkdir -p " + directory + " && cp application " + directory + "/debuginfo && strip -o " + directory +
          "/executable application && rm application");
  CHECK_THAT(job.run("DEBUGINFOD_URLS=file://$PWD/store DEBUGINFOD_CACHE_PATH=$PWD/cache gpucore analyze core"),
             contains("step at application.c:"));
}

}  // namespace gpucore::test
