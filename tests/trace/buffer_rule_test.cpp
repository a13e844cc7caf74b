#include "analysis/recording/recording_rule.hpp"
#include "messages/message.hpp"
#include "trace/history.hpp"
#include "trace/recorded_job.hpp"

namespace gpucore::test {
namespace {

using RootCauses = std::vector<RootCause>;
using TextList = std::vector<std::string>;

/// Diagnoses an access by the job's pending kernel "decode".
RecordingDiagnosis diagnose_decode(const RecordingBuilder& job, const AccessFacts& access,
                                   const std::optional<IndexLoad>& index_load = std::nullopt) {
  const trace::Recording recording(job.build());
  return diagnose_with_recording(recording, trace::match_kernel(recording, {.mangled_name = "decode"}), access,
                                 index_load);
}

TextList format_kind(const RecordingDiagnosis& diagnosis, DiagnosticKind kind) {
  return format_diagnostics(diagnosis.explanation.diagnostics, kind);
}

/// A tensor of 16 MiB at `first_buffer`, allocated at line 41 in a segment of line 1.
RecordingBuilder make_job_with_tensor() {
  RecordingBuilder job;
  job.set_line(1).allocate(MemorySpecKind::device, first_buffer, 16 * mebibyte);
  job.set_line(41).allocate(MemorySpecKind::tensor, first_buffer, 16 * mebibyte).set_line(50);
  return job;
}

TEST_CASE("a graph's pointer to a freed tensor is a use after free, however little the dump shows", "[recording]") {
  const AccessFacts access =
      GENERATE(AccessFacts{.address = first_buffer + 512, .base = first_buffer},
               AccessFacts{.address = first_buffer + 512}, AccessFacts{.base = first_buffer}, AccessFacts{});
  const RecordingDiagnosis diagnosis = diagnose_decode(make_sample_recording(), access);
  CHECK(diagnosis.explanation.root_causes == RootCauses{RootCause::use_after_free});
  CHECK(format_kind(diagnosis, DiagnosticKind::cause) ==
        TextList{"The graph holds a pointer to a tensor of 64.0 MiB allocated at train.py:4, which was freed at "
                 "train.py:12, after the graph was captured at train.py:9."});
  CHECK(format_kind(diagnosis, DiagnosticKind::evidence) ==
        TextList{"The allocator returned that memory to the driver at train.py:13."});
  const Launch& launch = diagnosis.launch.value();
  CHECK(get_user_line(launch.graph.value().replayed_at) == 14);
  REQUIRE(launch.pointer_arguments.size() == 2);
  CHECK_FALSE(launch.pointer_arguments[0].allocation.freed_at);
  CHECK(launch.pointer_arguments[1].index == 1U);
  CHECK(launch.pointer_arguments[1].allocation.freed_at);
}

TEST_CASE("a graph's buffer is the owner at its capture, and the other owners are listed", "[recording]") {
  RecordingBuilder job = make_job_with_tensor();
  job.set_graph(1).launch("decode", {first_buffer}).set_graph(0).call_graph(GraphCall::instantiate, 2, 1);
  job.set_line(60).free(MemorySpecKind::tensor, first_buffer);
  job.set_line(70).allocate(MemorySpecKind::tensor, first_buffer, mebibyte).free(MemorySpecKind::tensor, first_buffer);
  job.free(MemorySpecKind::device, first_buffer).set_line(80).call_graph(GraphCall::launch, 2);
  const RecordingDiagnosis diagnosis = diagnose_decode(job, {.address = first_buffer, .base = first_buffer});
  CHECK(get_user_line(diagnosis.allocation.value().allocated_at) == 41);
  CHECK(get_user_line(diagnosis.allocation.value().freed_at.value()) == 60);
  REQUIRE(diagnosis.earlier_allocations.size() == 1);
  CHECK(get_user_line(diagnosis.earlier_allocations[0].allocated_at) == 70);
}

TEST_CASE("a freed address that was mapped again before the last submission is a use after free", "[recording]") {
  const bool is_graph = GENERATE(false, true);
  RecordingBuilder job = make_job_with_tensor();
  const auto submit = [&] { is_graph ? job.call_graph(GraphCall::launch, 2) : job.launch("decode", {first_buffer}); };
  if (is_graph) job.set_graph(1).launch("decode", {first_buffer}).set_graph(0).call_graph(GraphCall::instantiate, 2, 1);
  job.set_line(60).free(MemorySpecKind::tensor, first_buffer).free(MemorySpecKind::device, first_buffer).set_line(80);
  submit();
  job.allocate(MemorySpecKind::device, first_buffer, 16 * mebibyte);
  submit();
  const RecordingDiagnosis diagnosis = diagnose_decode(
      job, {.address = first_buffer + 512, .base = first_buffer, .root_causes = {RootCause::invalid_index}});
  CHECK(diagnosis.explanation.root_causes == RootCauses{RootCause::use_after_free});
  CHECK(get_user_line(diagnosis.allocation.value().freed_at.value()) == 60);
}

TEST_CASE("an access just after a live tensor is an overrun, even if the host has freed it since", "[recording]") {
  RecordingBuilder job = make_job_with_tensor();
  job.launch("decode", {first_buffer}).free(MemorySpecKind::tensor, first_buffer);
  const auto base = GENERATE(std::optional<Address>(first_buffer), std::optional<Address>());
  const RecordingDiagnosis diagnosis =
      diagnose_decode(job, {.address = first_buffer + 16 * mebibyte + 512, .base = base});
  CHECK(diagnosis.explanation.root_causes == RootCauses{RootCause::buffer_overrun, RootCause::invalid_index});
  CHECK(format_kind(diagnosis, DiagnosticKind::location) ==
        TextList{"512 bytes past the end of a tensor of 16.0 MiB allocated at train.py:41"});
  CHECK_FALSE(diagnosis.allocation.value().freed_at);
}

TEST_CASE("an invalid index that reaches freed memory is not a use after free", "[recording]") {
  RecordingBuilder job = make_job_with_tensor();
  job.allocate(MemorySpecKind::device, second_buffer, 4 * mebibyte).free(MemorySpecKind::device, second_buffer);
  job.launch("decode", {first_buffer});
  const RecordingDiagnosis diagnosis =
      diagnose_decode(job, {.address = second_buffer, .base = first_buffer, .depends_on_load = true});
  CHECK(diagnosis.explanation.root_causes == RootCauses{RootCause::invalid_index});
  CHECK(diagnosis.allocation.value().address == first_buffer);

  const RecordingDiagnosis without_base = diagnose_decode(job, {.address = second_buffer});
  CHECK(without_base.explanation.root_causes == RootCauses{RootCause::use_after_free, RootCause::invalid_index});
  CHECK_FALSE(without_base.allocation);
  CHECK(without_base.earlier_allocations.size() == 1);
}

TEST_CASE("an index that is inside the buffer unless it wraps has overflowed", "[recording]") {
  using enum RootCause;
  const auto diagnose_index = [](std::uint64_t buffer_size, std::int64_t index, const RootCauses& dump_causes) {
    RecordingBuilder job;
    job.allocate(MemorySpecKind::device, first_buffer, buffer_size).launch("decode", {first_buffer});
    return diagnose_decode(job, {.address = first_buffer + 2 * index,
                                 .base = first_buffer,
                                 .depends_on_load = true,
                                 .root_causes = dump_causes})
        .explanation.root_causes;
  };
  CHECK(diagnose_index(5120 * mebibyte, -2'080'374'784, {invalid_index, integer_overflow}) ==
        RootCauses{integer_overflow, invalid_index});
  CHECK(diagnose_index(5120 * mebibyte, -5'000'000, {invalid_index, integer_overflow}).front() == invalid_index);
  CHECK(diagnose_index(mebibyte, INT32_MIN, {integer_overflow, invalid_index}) ==
        RootCauses{invalid_index, integer_overflow});
}

TEST_CASE("a kernel that runs through the buffers after its own is an overrun", "[recording]") {
  RecordingBuilder job = make_job_with_tensor();
  job.allocate(MemorySpecKind::device, first_buffer + 16 * mebibyte, 200 * mebibyte).launch("decode", {first_buffer});
  const auto find_first_cause = [&](std::uint64_t offset) {
    return diagnose_decode(job, {.address = first_buffer + offset, .base = first_buffer}).explanation.root_causes.at(0);
  };
  CHECK(find_first_cause(217 * mebibyte) == RootCause::buffer_overrun);
  CHECK(find_first_cause(900 * mebibyte) == RootCause::invalid_index);
}

TEST_CASE("an overrun of a buffer that replaced a larger one can be a use after free", "[recording]") {
  RecordingBuilder job;
  job.allocate(MemorySpecKind::device, first_buffer, 64 * mebibyte).free(MemorySpecKind::device, first_buffer);
  job.allocate(MemorySpecKind::device, first_buffer, 4 * mebibyte).launch("decode", {first_buffer});
  CHECK(diagnose_decode(job, {.address = first_buffer + 4 * mebibyte, .base = first_buffer}).explanation.root_causes ==
        RootCauses{RootCause::buffer_overrun, RootCause::use_after_free});
}

TEST_CASE("the mappings of one reservation are one buffer", "[recording]") {
  constexpr std::uint64_t chunk_size = 8 * mebibyte;
  RecordingBuilder job;
  job.allocate(MemorySpecKind::reservation, first_buffer, 64 * chunk_size);
  for (std::uint32_t chunk = 0; chunk < 6; ++chunk)
    job.set_line(10 + chunk).allocate(MemorySpecKind::mapping, first_buffer + chunk * chunk_size, chunk_size);

  SECTION("whose last chunk was unmapped") {
    job.set_line(30)
        .free(MemorySpecKind::mapping, first_buffer + 5 * chunk_size, chunk_size)
        .launch("decode", {first_buffer});
    const RecordingDiagnosis diagnosis =
        diagnose_decode(job, {.address = first_buffer + 5 * chunk_size, .base = first_buffer});
    CHECK(diagnosis.explanation.root_causes == RootCauses{RootCause::use_after_free});
    CHECK(get_user_line(diagnosis.allocation.value().freed_at.value()) == 30);
  }
  SECTION("which ends with its last chunk") {
    const RecordingDiagnosis diagnosis = diagnose_decode(
        job.launch("decode", {first_buffer}), {.address = first_buffer + 6 * chunk_size, .base = first_buffer});
    CHECK(diagnosis.explanation.root_causes.at(0) == RootCause::buffer_overrun);
    CHECK(get_user_line(diagnosis.allocation.value().allocated_at) == 15);
  }
}

TEST_CASE("a stale pointer in a saved table names its buffer", "[recording]") {
  RecordingBuilder job = make_job_with_tensor();
  job.free(MemorySpecKind::tensor, first_buffer).free(MemorySpecKind::device, first_buffer);
  job.allocate(MemorySpecKind::device, second_buffer, 32).launch("decode", {second_buffer});
  const auto read_word = [](Address address) { return address == second_buffer + 8 ? first_buffer : 0; };
  const RecordingDiagnosis diagnosis = diagnose_decode(job, {.address = first_buffer + 64, .read_word = read_word});
  CHECK(diagnosis.explanation.root_causes == RootCauses{RootCause::use_after_free});
  CHECK(get_user_line(diagnosis.allocation.value().allocated_at) == 41);

  constexpr Address variable = 0x7f2030000000;
  const auto read_variable = [](Address address) { return address == variable + 16 ? first_buffer : 0; };
  CHECK(diagnose_decode(
            job, {.address = first_buffer + 64, .variables = {{"tables", variable, 32}}, .read_word = read_variable})
            .allocation.value()
            .freed_at);
}

TEST_CASE("a loaded index identifies its base among the pointers of an argument struct", "[recording]") {
  constexpr std::int64_t index = std::int64_t{1} << 35;
  RecordingBuilder job = make_job_with_tensor();
  job.allocate(MemorySpecKind::device, second_buffer, 24).launch("decode", {second_buffer});
  const auto read_word = [](Address address) { return address == second_buffer + 8 ? first_buffer : 0; };
  const RecordingDiagnosis diagnosis = diagnose_decode(job, {.address = first_buffer + 8 * index,
                                                             .depends_on_load = true,
                                                             .loads = {{0x1000000, 8, index}},
                                                             .read_word = read_word});
  CHECK(diagnosis.explanation.root_causes == RootCauses{RootCause::invalid_index});
  CHECK(diagnosis.allocation.value().address == first_buffer);
}

TEST_CASE("a loaded pointer is the base of the address that is near it", "[recording]") {
  using enum RootCause;
  const auto diagnose_load = [](Address pointer, std::uint64_t offset) {
    return diagnose_decode(make_job_with_tensor().launch("decode", {}),
                           {.address = pointer + offset,
                            .depends_on_load = true,
                            .loads = {{0x1000000, 8, static_cast<std::int64_t>(pointer)}},
                            .root_causes = {use_after_free, host_pointer, invalid_index}});
  };
  CHECK(diagnose_load(0x7ff7b30e6010, 256).explanation.root_causes == RootCauses{host_pointer, invalid_pointer});
  CHECK(diagnose_load(first_buffer, 4096 * mebibyte).allocation.value().address == first_buffer);
}

TEST_CASE("a pointer from malloc is a host pointer, though the access is in the next large page", "[recording]") {
  constexpr Address pointer = 0x7f4ebd3ff010;
  const AccessFacts access{.address = pointer + 9216,
                           .base = pointer,
                           .root_causes = {RootCause::buffer_overrun, RootCause::use_after_free}};
  CHECK(diagnose_decode(make_job_with_tensor().launch("decode", {pointer}), access).explanation.root_causes ==
        RootCauses{RootCause::host_pointer, RootCause::buffer_overrun});
}

TEST_CASE("a pointer is called never allocated only if no event has aged out", "[recording]") {
  constexpr Address pointer = 0x7f1eed3ff010;
  const AccessFacts access{
      .address = pointer, .base = pointer, .root_causes = {RootCause::use_after_free, RootCause::host_pointer}};
  CHECK(diagnose_decode(make_job_with_tensor().launch("decode", {pointer}), access).explanation.root_causes ==
        RootCauses{RootCause::host_pointer, RootCause::invalid_pointer});
  CHECK(diagnose_decode(make_job_with_tensor().evict_events().launch("decode", {pointer}), access)
            .explanation.root_causes.empty());
}

TEST_CASE("a live buffer of another device is an invalid pointer", "[recording]") {
  RecordingBuilder job;
  job.set_device(1).allocate(MemorySpecKind::device, first_buffer, 4096).set_device(0).launch("decode", {first_buffer});
  CHECK(diagnose_decode(job, {.address = first_buffer, .base = first_buffer}).explanation.root_causes ==
        RootCauses{RootCause::invalid_pointer});
}

TEST_CASE("the line that grew a framework's pool is not given as the line of a buffer in it", "[recording]") {
  RecordingBuilder job;
  job.set_python_stack({{"/env/site-packages/jax/_src/dispatch.py", "apply", 1}, {"/job/train.py", "main", 3}});
  job.allocate(MemorySpecKind::device, first_buffer, 16 * mebibyte).launch("fill", {first_buffer});
  const bool is_shared = GENERATE(false, true);
  if (is_shared) job.set_line(4).launch("fill", {first_buffer});
  job.set_line(5).launch("decode", {first_buffer});
  CHECK(diagnose_decode(job, {.address = second_buffer, .base = first_buffer}).allocation.has_value() == !is_shared);
}

TEST_CASE("an index buffer has its element and its last distinct uses", "[recording]") {
  RecordingBuilder job = make_job_with_tensor();
  job.set_line(2).launch("before_allocation", {second_buffer}).allocate(MemorySpecKind::device, second_buffer, 4096);
  job.set_line(3).copy(second_buffer, 0x1000000, 4096);
  job.set_line(4).launch("shift", {second_buffer + 8}).launch("shift", {second_buffer}).launch("other", {first_buffer});
  job.set_line(5).launch("decode", {first_buffer, second_buffer}).set_line(6).launch("later", {second_buffer});
  const IndexSource source = diagnose_decode(job, {}, IndexLoad{second_buffer + 72, 8, 5000}).index_source.value();
  CHECK(source.element_index == 9U);
  CHECK(source.value == 5000);
  REQUIRE(source.last_uses.size() == 2);
  CHECK(source.last_uses[0].kernel == "shift");
  CHECK(source.last_uses[1].kind == EventKind::copy);
}

TEST_CASE("the history of an address has its allocations, frees and uses in order", "[recording]") {
  const trace::Recording recording(make_sample_recording().build());
  std::vector<EventKind> kinds;
  for (const RecordedEvent& event : trace::list_address_events(recording, first_buffer + mebibyte, 100).events)
    kinds.push_back(event.kind);
  CHECK(kinds == std::vector{EventKind::allocate, EventKind::allocate, EventKind::launch, EventKind::copy,
                             EventKind::capture, EventKind::free, EventKind::free});
  const trace::History launches = trace::list_launches(recording, 1);
  CHECK(launches.omitted_count == 2);
  CHECK(get_user_line(launches.events.at(0).stack) == 14);
}

}  // namespace
}  // namespace gpucore::test
