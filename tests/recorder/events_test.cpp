// What the recorder writes for each kind of driver call.
#include <span>
#include <sstream>

#include "support/catch.hpp"
#include "support/optional_tools.hpp"
#include "support/recorded_job.hpp"

namespace gpucore::test {

using recording::AllocationKind;
using recording::RecordKind;

TEST_CASE("the recorder keeps a launch's function, shape, stream and parameters", "[recorder]") {
  const RecordingContents contents = RecordedJob("./linked_client launches abort").read_recording();
  const auto launches = contents.find_launches();
  REQUIRE(launches.size() == 4);

  const auto& launch = launches[0];
  CHECK(contents.get_kernel_name(launch) == "scale");
  CHECK(launch.grid == std::array<std::uint32_t, 3>{4, 5, 6});
  CHECK(launch.block == std::array<std::uint32_t, 3>{32, 2, 1});
  CHECK(launch.dynamic_shared_size == 128);
  CHECK(launch.target.stream > recording::per_thread_stream);
  CHECK(launch.event.device == 3);
  CHECK(launch.event.thread_id == contents.get_header().process_id);
  CHECK(launch.event.header.flags == 0);
  CHECK(launch.parameter_size == 24);
  CHECK(launch.read_trailer<std::uint64_t>(0) == 0x7e0000001234);
  CHECK(launch.read_trailer<std::uint64_t>(8) == 77);
  CHECK(launch.read_trailer<double>(16) == 0.5);

  CHECK(launches[1].event.header.flags == recording::call_failed);

  const auto& configured = launches[2];
  CHECK(configured.ordinal == 3);
  CHECK(configured.target.stream == recording::legacy_stream);
  CHECK(configured.cluster == std::array<std::uint8_t, 3>{2, 1, 1});
  CHECK(configured.event.header.flags == recording::cooperative_launch);
  CHECK(configured.trailer.substr(0, configured.parameter_size) == std::string("packed", 7));

  // The stand-in driver gave this function the handle of the unloaded one.
  CHECK(contents.get_kernel_name(launches[3]) == "reloaded");

  const auto devices = contents.find_records<recording::DeviceDefinition>(RecordKind::device);
  REQUIRE(devices.size() == 1);
  CHECK(devices[0].uuid[15] == 0xab);
}

TEST_CASE("a launch has each of many parameters, with zeros between them", "[recorder]") {
  const auto launch = RecordedJob("./linked_client wide_launch abort").read_recording().find_launches().back();
  std::string expected;
  for (std::size_t index = 0; index < 6; ++index) {
    expected.resize(32 * index);
    expected += std::string_view("abcdefghijklmnopqrstuvwxyz").substr(index, 3 * index + 1);
  }
  CHECK(launch.trailer.substr(0, launch.parameter_size) == expected);
}

TEST_CASE("with a driver that cannot describe functions, the recorder keeps their names", "[recorder]") {
  const RecordingContents contents =
      RecordedJob("LD_LIBRARY_PATH=old_driver ./linked_client launches abort").read_recording();
  const auto launches = contents.find_launches();
  REQUIRE(launches.size() == 4);
  CHECK(contents.get_kernel_name(launches[0]) == "scale");
  CHECK(launches[0].event.header.flags == recording::parameters_unknown);
  CHECK(launches[0].parameter_size == 0);
  CHECK(launches[2].parameter_size == 7);
  CHECK(contents.get_kernel_name(launches[3]) == "reloaded");
}

TEST_CASE("the recorder keeps allocations of every kind, copies and memsets", "[recorder]") {
  const RecordingContents contents = RecordedJob("./linked_client memory abort").read_recording();
  const auto allocations = contents.find_allocations();
  std::vector<std::pair<AllocationKind, std::uint64_t>> kinds_and_sizes;
  kinds_and_sizes.reserve(allocations.size());
  for (const auto& allocation : allocations) kinds_and_sizes.emplace_back(allocation.allocation_kind, allocation.size);
  REQUIRE(kinds_and_sizes == decltype(kinds_and_sizes){{AllocationKind::device, 1000},
                                                       {AllocationKind::managed, 2000},
                                                       {AllocationKind::pinned, 3000},
                                                       {AllocationKind::pool, 4000},
                                                       {AllocationKind::imported, 4096},
                                                       {AllocationKind::reservation, 8192},
                                                       {AllocationKind::mapping, 512}});
  const std::uint64_t buffer = allocations[0].address;
  CHECK(allocations[0].event.header.flags == recording::has_ipc_handle);
  CHECK(allocations[0].read_trailer<std::uint64_t>(0) == buffer);
  CHECK(allocations[3].event.header.flags == recording::stream_ordered);

  const auto copies = contents.find_records<recording::CopyEvent>(RecordKind::copy);
  REQUIRE(copies.size() == 2);
  CHECK(std::tuple(copies[0].destination, copies[0].source, copies[0].size) ==
        std::tuple(allocations[6].address, buffer, 100U));
  CHECK(copies[1].event.header.flags == recording::blocking_copy);
  CHECK(copies[1].destination_space == recording::MemorySpace::host);
  const auto waits = contents.find_records<recording::SynchronizationEvent>(RecordKind::synchronization);
  REQUIRE(waits.size() == 1);
  CHECK(waits[0].completed_sequence == copies[1].event.sequence);

  const auto memset = contents.find_records<recording::MemsetEvent>(RecordKind::memset).at(0);
  CHECK(std::tuple(memset.size, memset.destination_span, memset.value) == std::tuple(60U, 148U, 7U));

  const auto frees = contents.find_frees();
  REQUIRE(frees.size() == 2);
  CHECK(frees[0].event.header.flags == recording::call_failed);
  CHECK(frees[1].address == buffer);
}

TEST_CASE("a device reset is recorded as the free of each live allocation", "[recorder]") {
  const RecordingContents contents = RecordedJob("./linked_client reset abort").read_recording();
  const auto allocations = contents.find_allocations();
  const auto frees = contents.find_frees();
  for (const auto& allocation : {allocations.front(), allocations.back()}) {
    CHECK(allocation.size >= 1000);
    CHECK(std::ranges::count(frees, allocation.address, &recording::AllocationEvent::address) == 1);
  }
}

TEST_CASE("the recorder keeps PyTorch's tensors with their requested sizes", "[recorder]") {
  const RecordedJob job("./linked_client tensors abort");
  CHECK(job.get_result().out == "3 reports\n");
  const RecordingContents contents = job.read_recording();
  const auto tensors = contents.find_allocations();
  REQUIRE(tensors.size() == 1);
  CHECK(tensors[0].allocation_kind == AllocationKind::tensor);
  CHECK(std::tuple(tensors[0].size, tensors[0].block_size, tensors[0].event.device) == std::tuple(1000U, 1024U, 3));
  CHECK(contents.find_frees().at(0).address == tensors[0].address);
}

TEST_CASE("a launch has the thread's open NVTX ranges", "[recorder]") {
  const auto launches =
      RecordedJob("NVTX_INJECTION64_PATH=$recorder ./linked_client nvtx abort").read_recording().find_launches();
  const auto get_ranges = [&](std::size_t index) {
    return launches.at(index).trailer.substr(launches[index].parameter_size, launches[index].range_length);
  };
  CHECK(get_ranges(0) == "step 7\nforward");
  CHECK(get_ranges(1).starts_with("step 7\nforward\na long name"));
  CHECK(get_ranges(2) == "step 7");
}

TEST_CASE("native stacks agree with glibc's, and name their modules", "[recorder]") {
  const RecordedJob job("./linked_client native_stack abort");
  const RecordingContents contents = job.read_recording();
  std::istringstream expected_stacks(job.get_result().out);
  const auto launches = contents.find_launches();
  REQUIRE(launches.size() > 100);
  std::uint64_t innermost_address = 0;
  for (const auto& launch : launches) {
    const auto stack = contents.get_definition<recording::StackDefinition>(launch.event.native_stack);
    std::ostringstream addresses;
    for (std::size_t index = 0; index < stack.frame_count; ++index) {
      addresses << std::hex << "0x" << stack.read_trailer<std::uint64_t>(8 * index) << ' ';
    }
    std::string expected;
    REQUIRE(std::getline(expected_stacks, expected));
    CAPTURE(addresses.str(), expected);
    REQUIRE(addresses.str().ends_with(expected));
    innermost_address = stack.read_trailer<std::uint64_t>(0);
  }

  const auto modules = contents.find_records<recording::ModuleDefinition>(RecordKind::module);
  const auto module = std::ranges::find_if(modules, [&](const auto& candidate) {
    return candidate.begin_address <= innermost_address && innermost_address < candidate.end_address;
  });
  REQUIRE(module != modules.end());
  CHECK(contents.get_string(module->path).ends_with("/tests/recorder/linked_client"));
  const std::string build_id(module->build_id.begin(), module->build_id.begin() + module->build_id_size);
  CHECK(build_id.size() >= 8);
  CHECK(read_file(build_path("tests/recorder/linked_client")).find(build_id) != std::string::npos);
}

TEST_CASE("a launch from Python has the file, function and line of each frame", "[recorder][python]") {
  const std::string script = project_path("tests/recorder/programs/python_client.py");
  for (const std::string& interpreter : list_python_interpreters()) {
    CAPTURE(interpreter);
    const RecordingContents contents =
        RecordedJob(shell_quoted(interpreter) + " " + shell_quoted(script)).read_recording();
    const auto launches = contents.find_launches();
    REQUIRE(launches.size() == 354);
    const auto get_frame = [&](const recording::LaunchEvent& launch, std::size_t index) {
      const auto stack = contents.get_definition<recording::StackDefinition>(launch.event.python_stack);
      return contents.get_definition<recording::PythonFrameDefinition>(stack.read_trailer<std::uint32_t>(4 * index));
    };
    for (const auto& launch : launches) REQUIRE(get_frame(launch, 1).line == launch.read_trailer<std::uint32_t>(8));
    CHECK(contents.get_string(get_frame(launches[0], 0).function) == "launch");
    CHECK(contents.get_string(get_frame(launches[0], 1).function) == "größe_σ");
    CHECK(contents.get_string(get_frame(launches[0], 2).file) == script);
    CHECK(contents.get_string(get_frame(launches[298], 1).function) == "__init__");
    CHECK(contents.get_string(get_frame(launches[298], 2).function) == "<module>");
  }
}

TEST_CASE("a Python stack is marked as truncated only if frames are missing", "[recorder][python]") {
  const std::string script = project_path("tests/recorder/programs/python_client.py");
  for (const std::string& interpreter : list_python_interpreters()) {
    const RecordingContents contents =
        RecordedJob(shell_quoted(interpreter) + " " + shell_quoted(script) + " deep").read_recording();
    const auto launches = contents.find_launches();
    CAPTURE(interpreter);
    REQUIRE(launches.size() == 6);
    CHECK(launches[0].read_trailer<std::uint32_t>(8) == 256);
    for (const auto& launch : launches) {
      const auto frame_count = launch.read_trailer<std::uint32_t>(8);
      CAPTURE(frame_count);
      CHECK(contents.get_definition<recording::StackDefinition>(launch.event.python_stack).frame_count == 256);
      CHECK(launch.event.header.flags == (frame_count > 256 ? recording::stack_truncated : 0));
    }
  }
}

TEST_CASE("Python stacks stay right after their table outgrows its huge page", "[recorder][python]") {
  const std::string script = project_path("tests/recorder/programs/python_client.py");
  const std::string interpreter = list_python_interpreters().at(0);
  const RecordingContents contents =
      RecordedJob(shell_quoted(interpreter) + " " + shell_quoted(script) + " paths").read_recording();
  const auto launches = contents.find_launches();
  REQUIRE(launches.size() > 1000);
  for (const auto& launch : std::span(launches).last(1000)) {
    const auto stack = contents.get_definition<recording::StackDefinition>(launch.event.python_stack);
    const auto get_line = [&](std::size_t index) {
      return contents.get_definition<recording::PythonFrameDefinition>(stack.read_trailer<std::uint32_t>(4 * index))
          .line;
    };
    // The calls for a clear and a set bit are 2 and 4 lines below the launch.
    std::uint32_t path = 0;
    for (std::size_t bit = 0; bit < 15; ++bit) path |= ((get_line(2 + bit) - get_line(1)) / 2 - 1) << bit;
    REQUIRE(path == launch.read_trailer<std::uint32_t>(8));
  }
}

}  // namespace gpucore::test
