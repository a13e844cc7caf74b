#include "support/answers.hpp"
#include "support/dump_builder.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

using nlohmann::json;

json query_focus(const std::string& dump, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"backtrace", dump});
  return answer_to(options).at("focus");
}

}  // namespace

TEST_CASE("the default focus is the faulting thread", "[focus]") {
  const json focus = query_focus(fixture("scatter.debug.full"));
  CHECK(focus.at("block") == json{2, 0, 0});
  CHECK(focus.at("thread") == json{37, 0, 0});
  CHECK(focus.at("verdict") == "guilty");
  CHECK(focus.at("at") == "fault");
  CHECK(query_focus(fixture("scatter.debug.full"), {"--block", "2"}) == focus);
}

TEST_CASE("in a hang, the default focus is a thread that the others wait for", "[focus]") {
  const json focus = query_focus(fixture("hang.lineinfo.lite"));
  CHECK(focus.at("thread") == json{32, 0, 0});
  CHECK(focus.at("verdict").is_null());
}

TEST_CASE("a thread that waits at a barrier is shown there, and not at its next instruction", "[focus]") {
  const json answer = answer_to({"backtrace", fixture("hang.lineinfo.lite"), "--thread", "0"});
  CHECK(answer.at("focus").at("activity") == "at_barrier");
  CHECK(answer.at("frames")[0].at("line") == 11);
}

TEST_CASE("coordinates are taken as people type them, and hardware ids name the same thread", "[focus]") {
  const std::string dump = fixture("scatter.debug.full");
  const json focus = query_focus(dump, {"--thread", "36"});
  CHECK(focus.at("thread") == json{36, 0, 0});
  CHECK(focus.at("verdict") == "innocent");
  CHECK(query_focus(dump, {"--thread", "36,0,0"}) == focus);
  CHECK(query_focus(dump, {"--thread", "(36, 0, 0)", "--block", "(2,0,0)"}) == focus);
  CHECK(query_focus(dump, {"--device", "0", "--sm", focus.at("sm").dump(), "--warp", focus.at("warp").dump(), "--lane",
                           "4"}) == focus);
}

TEST_CASE("analyze and backtrace select the same thread", "[focus]") {
  const auto [name, option, value] =
      GENERATE(table<std::string, std::string, std::string>({{"hang.debug.full", "--block", "2"},
                                                             {"ranks-0.lineinfo.lite", "--thread", "40"},
                                                             {"streams.lineinfo.lite", "--block", "0"}}));
  const json expected = query_focus(fixture(name), {option, value});
  const json focus = answer_to({"analyze", fixture(name), option, value}).at("focus");
  CHECK(focus.at("block") == expected.at("block"));
  CHECK(focus.at("thread") == expected.at("thread"));
}

TEST_CASE("the command line adds its own advice to the library's errors", "[focus]") {
  CHECK_THAT(refusal_of({"backtrace", fixture("chain.debug.full"), "--frame", "99"}),
             contains("'gpucore backtrace' lists them"));
  CHECK_THAT(refusal_of({"analyze", fixture("hang.debug.full"), fixture("hang.debug.full")}),
             contains("'gpucore triage'"));
}

TEST_CASE("a thread outside the faulting warp is shown at its stop", "[focus]") {
  const json focus = query_focus(fixture("scatter.debug.full"), {"--thread", "3"});
  CHECK(focus.at("verdict").is_null());
  CHECK(focus.at("at") == "stop");
}

TEST_CASE("a kernel is named by its name, part of that, or its grid", "[focus]") {
  const std::string dump = fixture("streams.lineinfo.lite");
  CHECK(query_focus(dump).at("kernel") == "consume");
  for (const char* kernel : {"poll", "ol", "1", "_Z4pollPVi"})
    CHECK(query_focus(dump, {"--kernel", kernel}).at("kernel") == "poll");
  CHECK(query_focus(fixture("cdp.debug.full"), {"--kernel=-5"}).at("kernel") == "refine");
}

TEST_CASE("a focus that matches nothing names the condition and lists the available values", "[focus]") {
  const std::string dump = fixture("streams.lineinfo.lite");
  CHECK_THAT(refusal_of({"backtrace", dump, "--kernel", "pol1"}),
             contains("kernel 'pol1'") && contains("poll (grid 1)") && contains("consume (grid 2)"));
  CHECK_THAT(refusal_of({"threads", dump, "--kernel", "poll", "--block", "2"}),
             contains("with kernel 'poll'") && contains("(0,0,0)-(1,0,0)") && contains("size of the grid is (2,1,1)"));
  CHECK_THAT(refusal_of({"registers", dump, "--kernel", "consume", "--block", "0"}), contains("had exited"));
  CHECK_THAT(refusal_of({"backtrace", dump, "--thread", "32"}), contains("(0,0,0)-(31,0,0)"));
  CHECK_THAT(refusal_of({"backtrace", dump, "--sm", "5"}), contains("124, 126, 130"));
  CHECK_THAT(refusal_of({"backtrace", dump, "--lane", "32"}), contains("0-31"));
  CHECK_THAT(refusal_of({"backtrace", dump, "--device", "1"}), contains("device 1 matches nothing"));
  CHECK_THAT(refusal_of({"backtrace", dump, "--frame", "1"}), contains("only frame 0"));
  CHECK_THAT(refusal_of({"backtrace", fixture("idle.noglobal")}), contains("no thread"));
}

TEST_CASE("no thread is blamed for a fault whose warp has exited", "[focus]") {
  DumpSpec spec = fixture_spec("scatter.debug.full");
  remove_faulting_warps(spec);
  const ScratchDirectory directory;
  const std::string dump = directory.write("core", build_dump(spec));
  CHECK(query_focus(dump).at("verdict").is_null());
  CHECK_THAT(run_gpucore({"backtrace", dump}).out, contains("the faulting warp had exited"));
}

TEST_CASE("--device tells two GPUs apart", "[focus]") {
  DumpSpec spec = fixture_spec("hang.lineinfo.lite");
  spec.devices.push_back(spec.devices.front());
  const ScratchDirectory directory;
  const std::string dump = directory.write("core", build_dump(spec));
  CHECK(query_focus(dump).at("device") == 0);
  CHECK(query_focus(dump, {"--device", "1"}).at("device") == 1);
}

}  // namespace gpucore::test
