// The emulation of launches whose faulting warp had exited: real dumps, and their code under other recordings.
#include "capture/dump_writer.hpp"
#include "gpucore/analyze.hpp"
#include "support/dump_builder.hpp"
#include "support/reports.hpp"
#include "support/workspace.hpp"
#include "trace/recorded_job.hpp"
#include "trace/stored_recording.hpp"

namespace gpucore::test {
namespace {

/// grid[row * 1024 + threadIdx.x] = value
const std::string fill_row = "_Z8fill_rowPfif";
constexpr std::uint64_t row_size = 4096;
constexpr Dim3 row_threads{1024, 1, 1};

/// atomicAdd(&counts[bins[i]], 1), in a grid-stride loop up to its third argument.
const std::string count_samples = "_Z13count_samplesPjPKii";
constexpr std::uint64_t sample_count = 1 << 16;
constexpr Address third_buffer = 0x7f2020000000;

Fault analyze_with_job(const DumpSpec& spec, const RecordingBuilder& job) {
  const ScratchDirectory directory;
  const std::string path = directory.write("dump", build_dump(spec));
  capture::append_to_dump(path, Dump::open(path).source(),
                          {{SectionType::recording, trace::finalize_recording(trace::Recording(job.build()))}});
  return only_fault(analyze(Dump::open(path)));
}

/// The fault of the dump of `program`, with another recording and other saved memory.
Fault analyze_with_recording(const std::string& program, const RecordingBuilder& job,
                             const std::map<Address, std::vector<std::int32_t>>& memory = {}) {
  DumpSpec spec = spec_of(Dump::open(get_recorded_path(program)));
  spec.memory.clear();
  spec.flags = lite_flags;
  for (SmSpec& sm : spec.devices.at(0).sms) sm.blocks.clear();
  spec.devices.at(0).grids.clear();
  for (const auto& [address, values] : memory)
    spec.memory.push_back({address, {reinterpret_cast<const char*>(values.data()), values.size() * 4}});
  return analyze_with_job(spec, job);
}

bool has_diagnostic(const Fault& fault, std::string_view name) {
  return std::ranges::any_of(fault.diagnostics, [name](const Diagnostic& each) { return each.id.name == name; });
}

RecordingBuilder allocate_grid() {
  RecordingBuilder job;
  job.set_line(1).allocate(MemorySpecKind::device, first_buffer, 2 * mebibyte);
  return job;
}

/// Line 10 counts the second buffer, and line 11 the third.
RecordingBuilder count_two_buffers() {
  RecordingBuilder job;
  job.set_line(1).allocate(MemorySpecKind::device, first_buffer, 1024);
  job.set_line(2).allocate(MemorySpecKind::device, second_buffer, 4 * sample_count);
  job.set_line(3).allocate(MemorySpecKind::device, third_buffer, 4 * sample_count);
  job.set_line(10).launch(count_samples, {first_buffer, second_buffer, sample_count}, {100, 1, 1}, {96, 1, 1});
  job.set_line(11).launch(count_samples, {first_buffer, third_buffer, sample_count}, {100, 1, 1}, {96, 1, 1});
  return job;
}

std::vector<std::int32_t> make_samples(std::optional<std::int32_t> invalid_value = {}) {
  std::vector<std::int32_t> samples(sample_count, 7);
  samples[40'001] = invalid_value.value_or(7);
  return samples;
}

TEST_CASE("a real exited warp's overrun has its thread, address and buffer", "[recording]") {
  const Fault fault = analyze_recorded("halo_exchange");
  CHECK(get_user_line(fault.launch.value().stack) == 15);
  CHECK(fault.kernel.block_size == row_threads);
  CHECK(fault.kernel.arguments.at(1).value == "7680");
  CHECK(fault.thread == Dim3{0, 0, 0});
  CHECK(fault.certainty == Certainty::likely);
  CHECK(fault.access.value().address == fault.allocation.value().address + 30 * mebibyte);
  CHECK(get_user_line(fault.allocation.value().allocated_at) == 11);
  CHECK(fault.root_causes.at(0) == RootCause::buffer_overrun);
  CHECK(has_diagnostic(fault, "emulation.found"));
  CHECK(fault.next_steps.empty());
}

TEST_CASE("a real exited warp's invalid index is found among three launches", "[recording]") {
  const Fault fault = analyze_recorded("histogram_bins");
  CHECK(get_user_line(fault.launch.value().stack) == 28);
  CHECK(fault.block == Dim3{(250'003 - 683 * 192) / 192, 0, 0});
  CHECK(fault.thread == Dim3{250'003 % 192, 0, 0});
  CHECK(fault.access.value().address == fault.allocation.value().address + 1'600'000'000);
  CHECK(fault.root_causes.at(0) == RootCause::invalid_index);
  CHECK(fault.index_source.value().value == 400'000'000);
  CHECK(fault.index_source.value().element_index == 250'003U);
  CHECK(has_diagnostic(fault, "emulation.assumes_memory"));
}

TEST_CASE("a real loop whose bounds were not saved does not exhaust the budget", "[recording]") {
  const Fault fault = analyze_recorded("csr_transpose");
  CHECK(has_diagnostic(fault, "emulation.lacks_values"));
  CHECK(get_user_line(fault.allocation.value().allocated_at) == 28);
  CHECK_FALSE(fault.access.value().address);
}

TEST_CASE("an address that the host mapped again after the launch is still the faulting one", "[recording]") {
  const Dump dump = Dump::open(get_recorded_path("pool_graph"));
  const Fault original = only_fault(analyze(dump));
  const Grid& grid = *dump.warps().front()->block->grid;
  std::vector<std::uint64_t> arguments(2);
  REQUIRE(dump.read(grid.parameters, 0, {reinterpret_cast<std::uint8_t*>(arguments.data()), 2 * sizeof(Address)}));
  RecordingBuilder job;
  job.set_line(1).allocate(MemorySpecKind::device, arguments[0], mebibyte);
  job.set_line(2)
      .allocate(MemorySpecKind::device, arguments[1], 64 * mebibyte)
      .free(MemorySpecKind::device, arguments[1]);
  job.set_line(3).launch(original.kernel.mangled_name, arguments, grid.grid_size, grid.block_size);
  job.set_line(4).allocate(MemorySpecKind::device, arguments[1], 64 * mebibyte);
  DumpSpec spec = spec_of(dump);
  spec.memory.clear();
  spec.flags = lite_flags;

  const Fault fault = analyze_with_job(spec, job);
  CHECK(fault.access.value().address == original.access.value().address);
  CHECK(fault.thread == original.thread);
  CHECK(fault.root_causes == std::vector{RootCause::use_after_free});
  CHECK(get_user_line(fault.allocation.value().allocated_at) == 2);
}

TEST_CASE("the first launch that must fault is the faulting one", "[recording]") {
  RecordingBuilder job = allocate_grid();
  for (std::uint32_t row = 510; row < 515; ++row)
    job.set_line(row).launch(fill_row, {first_buffer, row}, {1, 1, 1}, row_threads);
  const Fault fault = analyze_with_recording("halo_exchange", job);
  CHECK(get_user_line(fault.launch.value().stack) == 512);
  CHECK(fault.access.value().address == first_buffer + 512 * row_size);
}

TEST_CASE("equal launches are told apart by a free between them", "[recording]") {
  RecordingBuilder job = allocate_grid();
  job.set_line(2).launch(fill_row, {first_buffer, 3}, {1, 1, 1}, row_threads);
  job.set_line(3).free(MemorySpecKind::device, first_buffer);
  job.set_line(4).launch(fill_row, {first_buffer, 3}, {1, 1, 1}, row_threads);
  const Fault fault = analyze_with_recording("halo_exchange", job);
  CHECK(get_user_line(fault.launch.value().stack) == 4);
  CHECK(fault.root_causes == std::vector{RootCause::use_after_free});
  CHECK(get_user_line(fault.allocation.value().freed_at.value()) == 3);
}

TEST_CASE("emulation finds a null pointer", "[recording]") {
  const Fault fault =
      analyze_with_recording("halo_exchange", allocate_grid().launch(fill_row, {0, 0}, {1, 1, 1}, row_threads));
  CHECK(fault.root_causes == std::vector{RootCause::null_pointer});
}

TEST_CASE("an address in memory that was not recorded is not called invalid", "[recording]") {
  const Fault fault = analyze_with_recording(
      "halo_exchange", allocate_grid().launch(fill_row, {second_buffer, 3}, {1, 1, 1}, row_threads));
  CHECK_FALSE(fault.thread);
  CHECK_FALSE(fault.access.value().address);
  CHECK_FALSE(fault.allocation);
  CHECK(has_diagnostic(fault, "emulation.lacks_values"));
}

TEST_CASE("launches are told apart by their saved indices", "[recording]") {
  const std::int32_t value = GENERATE(90'000'000, -5'000'000);
  const Fault fault = analyze_with_recording("histogram_bins", count_two_buffers(),
                                             {{second_buffer, make_samples(value)}, {third_buffer, make_samples()}});
  CHECK(get_user_line(fault.launch.value().stack) == 10);
  CHECK(fault.access.value().address == first_buffer + std::int64_t{4} * value);
  CHECK(fault.index_source.value().element_index == 40'001U);
}

TEST_CASE("a launch whose indices are unsaved or overwritten stays a candidate", "[recording]") {
  std::map<Address, std::vector<std::int32_t>> memory{{third_buffer, make_samples(90'000'000)}};
  if (GENERATE(false, true)) memory[second_buffer].assign(sample_count, 0x3f800000);
  const Fault fault = analyze_with_recording("histogram_bins", count_two_buffers(), memory);
  CHECK(fault.launch.value().candidates.size() == 2);
  CHECK_FALSE(fault.access.value().address);
  CHECK(has_diagnostic(fault, "emulation.inconclusive"));
}

TEST_CASE("launches with different invalid indices give only what they share", "[recording]") {
  const Fault fault =
      analyze_with_recording("histogram_bins", count_two_buffers(),
                             {{second_buffer, make_samples(90'000'000)}, {third_buffer, make_samples(80'000'000)}});
  CHECK(fault.launch.value().candidates.size() == 2);
  CHECK_FALSE(fault.access.value().address);
  CHECK_FALSE(fault.index_source);
  CHECK(get_user_line(fault.allocation.value().allocated_at) == 1);
}

TEST_CASE("without its indices, an access still has its buffer", "[recording]") {
  const Fault fault = analyze_with_recording("histogram_bins", count_two_buffers());
  CHECK_FALSE(fault.thread);
  CHECK_FALSE(fault.access.value().address);
  CHECK(get_user_line(fault.allocation.value().allocated_at) == 1);
  CHECK(std::ranges::count(fault.root_causes, RootCause::use_after_free) == 0);
}

}  // namespace
}  // namespace gpucore::test
