// How the recorder attaches to a process, and that it leaves the process's behaviour alone.
#include <filesystem>
#include <set>
#include <sstream>

#include "io/recorder_library.hpp"
#include "support/catch.hpp"
#include "support/recorded_job.hpp"

namespace gpucore::test {
namespace {

std::set<std::string> collect_output_lines(const std::string& command) {
  std::istringstream output(run_shell(command).out);
  std::set<std::string> lines;
  for (std::string line; std::getline(output, line);) lines.insert(line);
  return lines;
}

}  // namespace

TEST_CASE("the recorder sees functions that a job looks up at run time", "[recorder]") {
  const std::string method = GENERATE("dlsym", "get_proc_address", "per_thread");
  const RecordedJob job("./dynamic_client " + method);
  CHECK(job.get_result().status == 0);
  const RecordingContents contents = job.read_recording();
  CHECK(contents.find_allocations().size() == 1);
  CHECK(contents.find_launches().at(0).target.stream ==
        (method == "per_thread" ? recording::per_thread_stream : recording::legacy_stream));
}

TEST_CASE("the recorder is inert without CUDA or without a directory", "[recorder]") {
  const RecordedJob probe("./dynamic_client probe");
  CHECK(probe.get_result().out == "found=0 error=1\n");
  CHECK(probe.list_recordings().empty());

  const RecordedJob unconfigured("GPUCORE_RECORDING_DIR= ./linked_client memory kill");
  CHECK(unconfigured.get_result().status == 128 + 9);
  CHECK(unconfigured.list_recordings().empty());
}

TEST_CASE("a recording is private, survives a crash, and is removed at exit", "[recorder]") {
  for (const std::string ending : {"return", "_exit"}) {
    const RecordedJob job("./linked_client launches " + ending);
    CHECK(job.get_result().status == 0);
    CHECK(job.list_recordings().empty());
  }
  for (const std::string ending : {"abort", "kill"}) {
    const RecordedJob job("./linked_client launches " + ending);
    CHECK(job.read_recording().find_launches().size() == 4);
    using std::filesystem::perms;
    CHECK(std::filesystem::status(job.list_recordings().at(0)).permissions() ==
          (perms::owner_read | perms::owner_write));
  }
  const RecordedJob largest("GPUCORE_RECORDING_RING_SIZE=99999999999 ./linked_client launches kill");
  CHECK(std::filesystem::file_size(largest.list_recordings().at(0)) == 64 << 20);
}

TEST_CASE("a job runs on when its recording cannot be created", "[recorder]") {
  const std::string prefix = GENERATE("GPUCORE_RECORDING_DIR=/dev/null/recordings", "prlimit --fsize=100000");
  const RecordedJob job(prefix + " ./linked_client wrap_ring return");
  CHECK(job.get_result().status == 0);
  CHECK_THAT(job.get_result().err, contains("gpucore: this process is not recorded: cannot create "));
}

TEST_CASE("threads lose no event", "[recorder]") {
  const RecordingContents contents = RecordedJob("./linked_client threads kill").read_recording();
  CHECK(contents.get_header().launch_count == 4 * 20000);
  CHECK(contents.get_header().wait_count == 4 * 2);
  std::set<std::uint32_t> thread_ids;
  for (const auto& allocation : contents.find_allocations()) {
    if (allocation.size == 1001) thread_ids.insert(allocation.event.thread_id);
  }
  CHECK(thread_ids.size() == 4);
}

TEST_CASE("a forked child neither writes to its parent's recording nor removes it", "[recorder]") {
  CHECK(RecordedJob("./linked_client fork kill").read_recording().get_header().launch_count == 20000);
}

TEST_CASE("exec starts a new recording", "[recorder]") {
  const RecordingContents contents = RecordedJob("./linked_client exec return").read_recording();
  CHECK(contents.get_kernel_name(contents.find_launches().at(0)) == "scale");
}

TEST_CASE("the recorder works before and after another preloaded library", "[recorder]") {
  const std::string libraries = GENERATE("$recorder:./libother_preload.so", "./libother_preload.so:$recorder");
  const RecordedJob job("LD_PRELOAD=" + libraries + " ./linked_client wrapped kill");
  CHECK(job.get_result().out == "wrapped cuMemAlloc\nwrapped getppid\n");
  CHECK(job.read_recording().find_allocations().size() == 1);
}

TEST_CASE("the program embeds the recorder, which needs only glibc 2.28", "[recorder]") {
  const std::string path = build_path("libgpucore_recorder.so");
  const auto embedded = get_recorder_library();
  const bool is_equal = read_file(path) == std::string(embedded.begin(), embedded.end());
  CHECK(is_equal);

  const std::string library = " " + shell_quoted(path) + " | ";
  std::set<std::string> needed = collect_output_lines("objdump -p" + library + "awk '/NEEDED/ {print $2}'");
  std::erase_if(needed, [](const std::string& name) { return name.starts_with("ld-linux"); });
  CHECK(needed == std::set<std::string>{"libc.so.6", "libdl.so.2", "libpthread.so.0"});

  const auto versions = collect_output_lines("objdump -p" + library + "grep -o 'GLIBC_.*'");
  CHECK_FALSE(versions.empty());
  for (const std::string& version : versions) {
    CAPTURE(version);
    REQUIRE(version.starts_with("GLIBC_2."));
    CHECK(std::stoi(version.substr(8)) <= 28);
  }

  CHECK(collect_output_lines("nm -D --defined-only" + library + "awk '$3 !~ /^cu/ {print $3}'") ==
        std::set<std::string>{"InitializeInjectionNvtx2", "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE",
                              "_exit", "dlclose", "dlsym"});
}

}  // namespace gpucore::test
