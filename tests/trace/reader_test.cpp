#include <chrono>
#include <filesystem>
#include <random>

#include "gpucore/error.hpp"
#include "host/elf_file.hpp"
#include "support/command.hpp"
#include "support/paths.hpp"
#include "support/recording_queries.hpp"
#include "trace/recorded_job.hpp"

namespace gpucore::test {
namespace {

constexpr std::size_t ring_region_field = 72;

std::uint64_t read_header_field(const std::vector<std::uint8_t>& file, std::size_t offset) {
  return trace::make_reader(file).seek(offset).u64();
}

TEST_CASE("a ring is read in order wherever it wraps", "[recording]") {
  RecordingBuilder job;
  for (std::uint32_t line = 1; line <= 60; ++line) job.set_line(line).launch("step", {line});
  for (std::size_t rotation = 0; rotation < 12000; rotation += 808) {
    const trace::Recording recording(job.build(rotation));
    REQUIRE(recording.is_intact());
    REQUIRE(recording.get_work().size() == 60);
    for (std::uint32_t i = 0; i < 60; ++i)
      REQUIRE(get_user_line(trace::resolve_stack(recording, recording.get_work()[i].event)) == i + 1);
  }
}

TEST_CASE("a record that was being written at SIGKILL is not read", "[recording]") {
  // The builder fills the ring after `end` with garbage.
  const trace::Recording recording(RecordingBuilder().launch("step", {1}).build());
  CHECK(recording.is_intact());
  CHECK(recording.get_work().size() == 1);
}

TEST_CASE("a torn record keeps the events before it, and no launch is named", "[recording]") {
  std::vector<std::uint8_t> file = RecordingBuilder().set_line(1).launch("step", {1}).launch("step", {1}).build();
  constexpr std::size_t launch_record_size = 120;
  file.at(read_header_field(file, ring_region_field) + launch_record_size + 1) = 0x7f;
  const trace::Recording recording(file);
  CHECK(recording.get_work().size() == 1);
  CHECK_FALSE(recording.is_intact());
  const auto executions = trace::match_kernel(recording, make_identity("step", {1}));
  CHECK_FALSE(diagnose_with_recording(recording, executions, {}, {}).launch);
  CHECK_FALSE(trace::parse_stored_recording(trace::finalize_recording(recording)).is_intact());
}

TEST_CASE("an invalid recording is refused with its cause", "[recording]") {
  std::vector<std::uint8_t> file = make_sample_recording().build();
  SECTION("a later version") {
    file[8] = 2;
    CHECK_THROWS_WITH(trace::Recording(file), "the recording has version 2, and this gpucore reads up to version 1");
  }
  SECTION("another format") {
    file[0] = 'X';
    CHECK_THROWS_WITH(trace::Recording(file), "the recording lacks its magic number");
  }
  SECTION("a truncated file") {
    file.resize(file.size() - 1);
    CHECK_THROWS_AS(trace::Recording(file), Error);
  }
  SECTION("a corrupt section") {
    std::vector<std::uint8_t> section = trace::finalize_recording(trace::Recording(file));
    section.back() ^= 1U;
    CHECK_THROWS_AS(trace::parse_stored_recording(section), Error);
  }
}

TEST_CASE("no query fails on a corrupted recording", "[recording]") {
  const std::vector<std::uint8_t> original = make_stored_content(make_sample_recording().build());
  std::mt19937 random(13);
  std::size_t launch_count = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::uint8_t> content = original;
    for (int i = 0; i < 12; ++i) content[random() % content.size()] = static_cast<std::uint8_t>(random());
    std::optional<trace::Recording> recording;
    try {
      recording = trace::parse_stored_content(content);
    } catch (const Error&) {
      continue;
    }
    launch_count += run_all_queries(*recording);
  }
  CHECK(launch_count > 100);
}

TEST_CASE("the stored form holds the user's source line, unless the file has changed", "[recording]") {
  const ScratchDirectory directory;
  const std::string path = directory.write("model.py", "import torch\n    output = hidden + residual  \n");
  const bool is_edited = GENERATE(false, true);
  std::filesystem::last_write_time(path,
                                   std::filesystem::last_write_time(path) + std::chrono::hours(is_edited ? 1 : -1));
  const trace::Recording raw(RecordingBuilder().set_python_stack({{path, "forward", 2}}).launch("add", {}).build());
  const std::vector<std::uint8_t> section = trace::finalize_recording(raw);
  std::filesystem::remove(path);

  const trace::Recording stored = trace::parse_stored_recording(section);
  const RecordedStack stack = trace::resolve_stack(stored, stored.get_work().at(0).event);
  CHECK(get_user_line(stack) == 2);
  CHECK(stack.source_text == (is_edited ? "" : "output = hidden + residual"));
}

TEST_CASE("a native stack is symbolised with its inlined calls, unless the module is another build", "[recording]") {
  const ScratchDirectory directory;
  directory.write("solver.cpp",
                  "#include <cstdio>\n"
                  "[[gnu::noinline]] void submit() { std::printf(\"%p\", __builtin_return_address(0)); }\n"
                  "[[gnu::always_inline]] inline void advance() {\n"
                  "  submit();\n"
                  "}\n"
                  "int main() { advance(); }\n");
  const CommandResult program = run_shell("cd " + shell_quoted(directory.path()) +
                                          " && c++ -g -no-pie -Wl,--build-id -o solver solver.cpp && ./solver");
  REQUIRE(program.status == 0);
  const std::string path = directory.path("solver");
  const bool is_same_build = GENERATE(true, false);
  RecordingBuilder job;
  job.add_module(path, 0x400000, 0x500000, 0, is_same_build ? host::ElfFile::try_open(path)->build_id() : "0123");
  job.set_native_stack({std::stoull(program.out, nullptr, 16)}).launch("step", {});

  const trace::Recording stored =
      trace::parse_stored_recording(trace::finalize_recording(trace::Recording(job.build())));
  const RecordedStack stack = trace::resolve_stack(stored, stored.get_work().at(0).event);
  CHECK(stack.frames.size() == (is_same_build ? 2 : 1));
  CHECK(get_user_line(stack) == (is_same_build ? 4 : 0));
  CHECK(stack.source_text == (is_same_build ? "submit();" : ""));
}

TEST_CASE("a minimised recording keeps only what the diagnosis used", "[recording]") {
  RecordingBuilder job = make_sample_recording();
  job.set_python_stack({{"/job/secret.py", "load", 1}}).launch("unrelated", {0x5ec2e7});
  const AccessFacts access{.address = first_buffer + 64, .base = first_buffer};
  const auto diagnose = [&](const trace::Recording& recording) {
    return diagnose_with_recording(
        recording, trace::match_kernel(recording, make_identity("decode", {second_buffer, first_buffer})), access, {});
  };
  const trace::Recording recording(job.build());
  diagnose(recording);
  const trace::Recording minimised = trace::parse_stored_recording(trace::minimise_recording(recording));

  CHECK(minimised.is_minimised());
  CHECK(minimised.get_work().size() == 1);
  for (const trace::Record& record : minimised.get_definitions().get_records())
    CHECK(as_text(record.bytes).find("secret") == std::string_view::npos);
  const RecordingDiagnosis diagnosis = diagnose(minimised);
  CHECK(get_user_line(diagnosis.launch.value().stack) == 9);
  CHECK(get_user_line(diagnosis.allocation.value().freed_at.value()) == 12);
}

}  // namespace
}  // namespace gpucore::test
