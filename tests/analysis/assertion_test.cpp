#include "analysis/rules/assertion.hpp"

#include <algorithm>

#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/dump_builder.hpp"
#include "support/opened_fixture.hpp"
#include "symbols/string_packing.hpp"

namespace gpucore::test {
namespace {

using Lines = std::vector<std::string>;

/// One line for the first failed thread of each warp, with the threads that the buffer lists.
Lines failures_of(const Dump& dump) {
  const CodeMap code(dump);
  Lines lines;
  for (const Warp* warp : dump.warps()) {
    const std::vector<Thread> threads = dump.threads(*warp);
    const auto thread = std::ranges::find_if(threads, [](const Thread& each) { return each.lane.exception != 0; });
    if (thread == threads.end()) continue;
    const auto [assertion, blocks, call] = recover_assertion(code, *thread);
    std::string& line = lines.emplace_back(format_text("{}:{}: {}: {}", assertion.file, assertion.line.value_or(0),
                                                       assertion.function, assertion.expression));
    for (const BlockThreads& block : blocks) {
      for (const Dim3& each : block.threads) line += format_text(" [{},{}]", block.block.x, each.x);
    }
  }
  std::ranges::sort(lines);
  return lines;
}

Lines failures_of(std::string_view name) { return failures_of(Dump::open(fixture(name))); }

}  // namespace

// The expected texts are those that the driver printed when the dumps were made.
TEST_CASE("an assert's text comes from the code in a lite dump, though its strings tie in size", "[assertion]") {
  const std::string head = "asserts.cu:26: void check(const int *, int *, int): head < end";
  CHECK(failures_of("asserts-1.release.lite") == Lines{head});
  CHECK(failures_of("asserts-1.debug.lite") == Lines{head});
  CHECK(failures_of("asserts-1.jit.lite") == Lines{head});
  CHECK(failures_of("asserts-4.release.lite") ==
        Lines{R"(asserts.cu:10: T checked(T, T) [with T = long]: value <= most && "too large")"});
  CHECK(failures_of("asserts-5.release.lite") ==
        Lines{R"(asserts.cu:10: T checked(T, T) [with T = char]: value <= most && "too large")"});
}

TEST_CASE("in a linked cubin, a string that ties is left unknown", "[assertion]") {
  CHECK(failures_of("linked-assert.lineinfo.lite") ==
        Lines{"linked_part.cu:11: float fetch(const float *, long, __nv_bool): "});
}

TEST_CASE("a full dump lists the threads of each assert", "[assertion]") {
  CHECK(failures_of("asserts-7.release.full") ==
        Lines{"asserts.cu:24: void check(const int *, int *, int): slot < end [0,3]",
              "asserts.cu:26: void check(const int *, int *, int): head < end [1,5] [1,6]"});
  CHECK_THAT(failures_of("asserts-6.release.full").at(0), contains(R"(and the next one starts." [1,5] [1,6])"));
}

TEST_CASE("the buffer and the code each suffice", "[assertion]") {
  DumpSpec spec = fixture_spec("asserts-7.release.full");
  std::string expected = "asserts.cu:24: void check(const int *, int *, int): slot < end";
  SECTION("no memory") {
    spec.memory.clear();
    spec.flags = lite_flags;
  }
  SECTION("no code") {
    for (ModuleSpec& module : spec.devices[0].contexts[0].modules) module.relocated_cubin.clear();
    expected += " [0,3]";
  }
  CHECK(failures_of(open_bytes(build_dump(spec))).at(0) == expected);
}

TEST_CASE("every assert of a kernel is found by its call alone, and nothing else is", "[assertion]") {
  const OpenedFixture opened("asserts-1.release.lite");
  Lines found;
  CHECK(find_function_assertions(opened.code, opened.grid(), opened.grid().entry).size() ==
        6);  // the seventh is in a callee
  for (Address pc = opened.grid().entry; pc < opened.kernel().function->end(); pc += 16) {
    if (const auto assertion = find_assertion(opened.code, opened.grid(), pc)) {
      found.push_back(format_text("{} {}", assertion->line.value(), assertion->expression.substr(0, 5)));
    }
  }
  CHECK(found == Lines{"24 slot ", "26 head ", "28 tail ", "10 value", "10 value", "10 value", "15 code "});
}

TEST_CASE("a packing that does not fit, or fits two ways, gives no single answer", "[assertion]") {
  using namespace std::string_view_literals;
  const Symbol literal{.name = "$str", .size = 3};
  const Symbol variable{.name = "table", .size = 3};
  const std::vector two_literals = {literal, literal};
  CHECK(strings_by_packing(as_bytes("ab\0cd\0"sv), two_literals, 1) == Lines{"cd"});
  CHECK(strings_by_packing(as_bytes("a\0bcd\0"sv), two_literals, 1).empty());
  CHECK(strings_by_packing(as_bytes("ab\0cd\0"sv), std::vector{literal, variable}, 0) == Lines{"ab", "cd"});
  CHECK(strings_by_size(as_bytes("ab\0cd\0"sv), two_literals, 3) == Lines{"ab", "cd"});
  CHECK(strings_by_size(as_bytes("\1ab\0cd\0"sv), two_literals, 3).empty());
}

}  // namespace gpucore::test
