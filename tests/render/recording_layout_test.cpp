#include "render/html.hpp"
#include "render/text.hpp"
#include "render/ticket.hpp"
#include "support/catch.hpp"
#include "support/planted_report.hpp"

namespace gpucore::test {

TEST_CASE("every format leads with the launch, the allocation and the free", "[views]") {
  const Report report = make_recorded_report();
  for (const std::string& text :
       {render_text(report, {}), render_markdown(report), render_jira(report), render_html(report)}) {
    std::size_t offset = 0;
    for (const char* part : {"Launched", "train.py:9", "output = hidden", "Allocated", "train.py:4",
                             "residual = torch.ones", "Freed", "train.py:12", "del residual", "Kernel", "#0 scatter"}) {
      CAPTURE(part);
      offset = text.find(part, offset);
      REQUIRE(offset != std::string::npos);
    }
  }
}

TEST_CASE("the fields of a recording name each call", "[views]") {
  const std::string text = render_text(make_recorded_report(), {});
  CHECK_THAT(text, contains("  Launched   train.py:9    output = hidden + residual[indices]\n"));
  CHECK_THAT(text, contains("captured in a CUDA graph; 2 replays were submitted, the last at train.py:14\n"));
  CHECK_THAT(text, contains("autograd node GeluBackward0\n") &&
                       contains("  Forward    train.py:8    hidden = gelu(hidden)\n"));
  CHECK_THAT(text, contains("device buffer of 2.0 MiB, allocated at train.py:2, freed at train.py:3\n"));
  CHECK_THAT(text, contains("  Index      987654321, loaded from element 9 of") &&
                       contains("  Last uses  copy at train.py:5"));
  CHECK_THAT(text, contains("  Pointers   arg0: 128.0 KiB into the tensor"));
  CHECK_THAT(text, contains("#2 main at train.py:90") && !contains("functional.py"));
}

TEST_CASE("an uncertain launch lists its candidates, and a library's frame is not called the launch", "[views]") {
  Report report = make_recorded_report();
  Launch& launch = *report.faults.at(0).launch;
  SECTION("candidates") {
    launch = {.candidates = {launch.stack, launch.forward_stacks.at(0)}};
    CHECK_THAT(render_text(report, {}),
               contains("Launched   not certain") && contains("   train.py:9  ") && contains("   train.py:8  "));
  }
  SECTION("no user frame") {
    launch = {.stack = {.python_frames = {launch.stack.python_frames.at(0)}}};
    CHECK_THAT(render_text(report, {}),
               contains("Launched   a call with no known frame of your code\n") && contains("functional.py:7"));
  }
}

}  // namespace gpucore::test
