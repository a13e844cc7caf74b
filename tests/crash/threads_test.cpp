#include <random>

#include "crash/threads/ranges.hpp"
#include "support/answers.hpp"
#include "support/dump_builder.hpp"
#include "support/paths.hpp"
#include "support/snapshot.hpp"

namespace gpucore::test {

using nlohmann::json;

TEST_CASE("ranges follow CUDA's linear order", "[threads]") {
  CHECK(format_ranges(make_ranges({{3, 0, 0}, {0, 1, 0}, {2, 0, 0}, {3, 1, 0}, {0, 0, 1}, {2, 0, 0}}, {4, 2, 2})) ==
        "(2,0,0)-(0,1,0), (3,1,0)-(0,0,1)");
  CHECK(format_ranges(make_ranges(LaneMask{0x8000000f})) == "0-3, 31");
  CHECK(format_ranges(make_ranges(LaneMask{0x55555555})) == "0, 2, 4, 6, 8, 10, 12, 14 and 8 more ranges");
}

TEST_CASE("ranges hold exactly what was folded", "[threads]") {
  std::mt19937 random(6);
  for (int round = 0; round < 200; ++round) {
    const LaneMask lanes = random();
    LaneMask unfolded = 0;
    for (const auto& [first, last] : make_ranges(lanes)) {
      for (std::int64_t lane = first; lane <= last; ++lane) unfolded |= LaneMask{1} << lane;
    }
    REQUIRE(unfolded == lanes);
  }
}

TEST_CASE("threads sets the faulting thread apart, and says who waits where", "[threads]") {
  check_snapshot("threads-scatter.txt", run_gpucore({"threads", fixture("scatter.debug.full")}).out);
  check_snapshot("threads-hang.txt", run_gpucore({"threads", fixture("hang.lineinfo.lite")}).out);
}

TEST_CASE("threads folds equal blocks, and is narrowed by the focus options", "[threads]") {
  const json kernels =
      answer_to({"threads", fixture("streams.lineinfo.lite"), "--kernel", "poll", "--lane", "7"}).at("kernels");
  REQUIRE(kernels.size() == 1);
  const json& groups = kernels[0].at("block_groups");
  REQUIRE(groups.size() == 1);
  CHECK(groups[0].at("blocks") == json::parse("[[[0,0,0], [1,0,0]]]"));
  CHECK(groups[0].at("rows")[0].at("threads") == json::parse("[[[7,0,0], [7,0,0]]]"));
  CHECK(groups[0].at("rows")[0].at("line") == 5);
}

TEST_CASE("threads lists every resident thread once, and kernels that have none", "[threads]") {
  for (const char* name :
       {"chain.debug.full", "ranks-0.lineinfo.lite", "assertion.debug.full", "cdp.debug.full", "idle.noglobal"}) {
    const Dump dump = Dump::open(fixture(name));
    std::size_t resident = 0;
    for (const Warp* warp : dump.warps()) resident += dump.lanes(*warp).size();
    const json kernels = answer_to({"threads", fixture(name)}).at("kernels");
    std::size_t listed = 0;
    for (const json& kernel : kernels) listed += kernel.at("thread_count").get<std::size_t>();
    INFO(name);
    CHECK(listed == resident);
    CHECK(kernels.size() == dump.devices()[0].grids.size());
  }
}

TEST_CASE("backtrace shows variables only with --full, and one frame with --frame", "[backtrace]") {
  const std::string dump = fixture("chain.debug.full");
  const json frames = answer_to({"backtrace", dump}).at("frames");
  CHECK(frames.at(0).at("line") == 8);
  CHECK(frames.at(0).at("variables").empty());

  const json one = answer_to({"backtrace", dump, "--full", "--frame", "1"}).at("frames");
  REQUIRE(one.size() == 1);
  CHECK(one[0].at("index") == 1);
  CHECK(one[0].at("line") == 13);
  CHECK_THAT(run_gpucore({"backtrace", dump, "--full", "--frame", "1"}).out,
             contains("#1 mesh::weigh") && contains("at = -34359738368") && !contains("#0"));
}

TEST_CASE("without debug information, backtrace --full shows the kernel's arguments", "[backtrace]") {
  CHECK_THAT(run_gpucore({"backtrace", fixture("scatter.release.lite"), "--full"}).out,
             contains("arg3 = 256") && contains("arg4 = 0.5"));
}

}  // namespace gpucore::test
