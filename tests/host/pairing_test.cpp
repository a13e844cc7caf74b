#include "dump/input.hpp"
#include "evidence/evidence.hpp"
#include "host/process_image.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/cpu_cores.hpp"
#include "support/schema.hpp"

namespace gpucore::test {
namespace {

CudaCall first_call(const HostJob& job, const HostCrash& crash, bool blocking) {
  DumpSpec spec = dump_of_process(crash);
  spec.devices[0].grids.at(0).launch_blocking = blocking;
  return Crash({job.write("dump", build_dump(spec)), crash.core}).analyze().host->threads.at(0).cuda_call.value();
}

}  // namespace

TEST_CASE("a pair is taken in either order, and compressed", "[host]") {
  const HostJob job;
  job.write("dump", build_dump(dump_of_process(crash_under_gdb(job, "./application sync"))));
  const std::string report = job.run("gpucore analyze dump --host-core core");
  CHECK(report.find("invalid __global__") < report.find('\n'));
  CHECK_THAT(report, contains("was in cuCtxSynchronize"));
  CHECK_THAT(report, contains("3 threads of the CUDA driver"));
  for (const std::string files : {"dump core", "core --host-strings", "dump driver.c"}) {
    CHECK(schema_errors(job.run("gpucore analyze --format json " + files), "formats/report.schema.json").empty());
  }
  CHECK(job.run("gpucore analyze dump core") == report);
  CHECK(job.run("gpucore analyze core dump") == report);
  CHECK(job.run("gpucore analyze core --host-core dump") == report);
  CHECK(job.run("gpucore analyze dump") == report);
  CHECK(job.run("gzip -1 core && mv core.gz core && gpucore analyze core dump") == report);
  CHECK(job.run("gpucore analyze dump") == report);
  CHECK(job.run("gpucore analyze dump --no-host-core").find("Host thread") == std::string::npos);
}

TEST_CASE("a pair from two processes is refused, with the reason", "[host]") {
  const HostJob job;
  const HostCrash crash = crash_alone(job);
  DumpSpec spec = dump_of_process(crash);
  ContextSpec& context = spec.devices[0].contexts[0];
  std::string reason;
  SECTION("another thread") {
    ++context.host_thread;
    reason = "written by thread";
  }
  SECTION("the same ids, as in two containers, but another heap") {
    context.modules.at(0).handle = 0x1000;
    reason = "module at 0x1000";
  }
  SECTION("the same ids and heap, but other GPU addresses") {
    context.local_window = 0x1000;
    spec.devices[0].grids.at(0).entry = 0x2000;
    reason = "never reserved";
  }
  const std::string dump = job.write("dump", build_dump(spec));
  const CommandResult result = run_gpucore({"analyze", dump, "--host-core", crash.core});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("not from one process") && contains(reason));
  CHECK(Crash({dump}).core_path().empty());
}

TEST_CASE("a core beside the dump is found among many files", "[host]") {
  const HostJob job;
  const HostCrash crash = crash_alone(job);
  const std::string id = crash.printed.at("driver_thread");
  const std::string dump = job.write("night/rank3.nvcudmp", build_dump(dump_of_process(crash)));
  const auto found_as = [&](const std::string& name) {
    job.run("mv core night/" + name);
    const bool found = Crash({dump}).core_path() == job.path("night/" + name);
    job.run("mv night/" + name + " core");
    return found;
  };
  job.run("mkfifo night/core.pipe");
  CHECK(found_as("any_name"));
  job.run("touch night/core.x{1..100}");
  CHECK(found_as("core.application.1000.5f3a." + id + ".1800000000000000"));
  job.run("touch night/core.x{101..3000}");
  CHECK(found_as("core." + id));
  CHECK(found_as("rank3.core"));
  CHECK(found_as("core"));
}

TEST_CASE("a stack is called the launch only if launches were blocking", "[host]") {
  const HostJob job;
  const HostCrash launching = crash_under_gdb(job, "./application launch");
  CHECK(first_call(job, launching, true).relation == CallRelation::launch);
  CHECK(first_call(job, launching, false).relation == CallRelation::waiting);
  CHECK(host_report_of(launching.core).threads[0].cuda_call->relation == CallRelation::unknown);
  CHECK(first_call(job, crash_under_gdb(job, "./application sync"), true).relation == CallRelation::waiting);

  const HostCrash both = crash_under_gdb(job, "./application two");
  CHECK(first_call(job, both, true).function == "cuLaunchKernel");
  CHECK(first_call(job, both, true).relation == CallRelation::launch);
  job.hide({"libcuda.so.1"});
  CHECK(first_call(job, both, true).relation == CallRelation::unknown);
}

TEST_CASE("a CPU core proves which addresses are the host's", "[host]") {
  const HostJob job;
  const HostCrash crash = crash_alone(job);
  const Dump dump = open_bytes(build_dump(dump_of_process(crash)));
  const host::Core core(open_input(crash.core));
  const host::ProcessImage process(core, {});
  const Evidence evidence(dump, &process);
  const auto describe_address = [&](Address address) {
    const std::optional<AddressInfo> info = evidence.get_address_map().find_info(address, MemoryKind::host);
    return info && info->certainty == Certainty::exact ? format_diagnostic(info->description) : "";
  };
  CHECK(describe_address(crash.number("heap")) == "the host's heap");
  CHECK_THAT(describe_address(crash.number("stack")), contains("the stack of host thread"));
  CHECK_THAT(describe_address(crash.number("static")), contains("the static data of application"));
  CHECK(describe_address(crash.number("reserved")).empty());
  CHECK(describe_address(0x1000).empty());
}

}  // namespace gpucore::test
