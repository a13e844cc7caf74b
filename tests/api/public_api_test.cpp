// A client of the library: it includes nothing from src/.
#include <algorithm>
#include <gpucore/crash.hpp>
#include <gpucore/error.hpp>

#include "support/catch.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

template <class Query>
Error capture_error(Query query) {
  try {
    query();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the query did not throw an Error");
}

}  // namespace

TEST_CASE("Crash lists threads, and selects the faulting one by default", "[api]") {
  const Crash crash({fixture("scatter.debug.full")});
  const ThreadList list = crash.list_threads();
  REQUIRE(list.kernels.size() == 1);
  CHECK(list.kernels[0].thread_count == 64);
  CHECK(crash.list_threads({.lane = 5}).kernels.at(0).thread_count == 2);

  const Focus focus = crash.select_thread();
  CHECK(focus.thread.lane.thread_index == Dim3{37, 0, 0});
  CHECK(focus.thread.lane.thread_index == crash.analyze().faults.at(0).thread);
  CHECK(focus.is_at_fault);
  CHECK_FALSE(crash.select_thread({.thread = Dim3{3, 0, 0}}).is_at_fault);
}

TEST_CASE("Crash reads frames and registers", "[api]") {
  const Crash crash({fixture("chain.debug.full")});
  const Backtrace backtrace = crash.read_backtrace({}, true);
  CHECK(backtrace.frames.at(1).short_function == "mesh::weigh");
  CHECK(backtrace.frames.at(1).line == 13);
  CHECK_FALSE(backtrace.frames.at(1).variables.empty());

  const RegisterTable table = crash.read_registers({}, {"$r1"});
  CHECK(table.registers.at(0).value == backtrace.focus.thread.registers.at(1));
}

TEST_CASE("Crash evaluates expressions in one thread and across a warp", "[api]") {
  const Crash crash({fixture("scatter.debug.full")});
  CHECK(crash.evaluate_expressions({{"i + 1"}}).values.at(0).variable.value == "166");
  CHECK(crash.evaluate_expressions({{"i"}}, {.thread = Dim3{36, 0, 0}}).values.at(0).variable.value == "164");

  const std::vector<ValueRun> runs = crash.evaluate_expressions({{"slot"}, ThreadScope::warp}).values.at(0).runs;
  REQUIRE(runs.size() == 3);
  CHECK(runs[1].is_outlier);
  CHECK(runs[1].first.text == "17179869184");
}

TEST_CASE("Crash reads memory as typed elements and as bytes", "[api]") {
  const Crash crash({fixture("scatter.debug.full")});
  const ArrayContents array = crash.read_array({.expression = "in + 165", .element_count = "2"});
  REQUIRE(array.elements.size() == 2);
  CHECK(array.elements[0].value == "165");

  float value = 0;
  const MutableBytes bytes(reinterpret_cast<std::uint8_t*>(&value), sizeof value);
  REQUIRE(crash.select_thread().thread.read(array.space, array.start.address, bytes) == MemoryStatus::ok);
  CHECK(value == 165);

  const auto contains_array = [&](const MappedRange& range) {
    return array.start.address - range.address < range.size;
  };
  CHECK(std::ranges::count_if(crash.read_memory_map().ranges, contains_array) == 1);
}

TEST_CASE("the library's errors name no command or option", "[api]") {
  const std::string path = fixture("chain.debug.full");
  const Crash crash({path});
  const std::vector<std::pair<Error, Remedy>> errors = {
      {capture_error([&] { crash.select_thread({.kernel = "absent"}); }), Remedy::none},
      {capture_error([&] { crash.analyze({.block = Dim3{99, 0, 0}}); }), Remedy::none},
      {capture_error([&] { crash.read_backtrace({.frame = 99}); }), Remedy::list_frames},
      {capture_error([&] { crash.evaluate_expressions({{"depth"}}); }), Remedy::none},
      {capture_error([&] { crash.read_array({.expression = "0", .element_count = "0"}); }), Remedy::none},
      {capture_error([&] { Crash({fixture("idle.noglobal")}).select_thread(); }), Remedy::analyze_dump},
      {capture_error([&] { Crash({path, path}).analyze(); }), Remedy::triage_inputs},
  };
  for (const auto& [error, remedy] : errors) {
    CHECK_THAT(error.what(), !contains("--") && !contains("gpucore "));
    CHECK(error.get_remedy() == remedy);
  }
}

}  // namespace gpucore::test
