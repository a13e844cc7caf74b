#include "analysis/recording/crash_file_rule.hpp"
#include "analysis/recording/launch_description.hpp"
#include "trace/recorded_job.hpp"

namespace gpucore::test {
namespace {

LineList collect_lines(const trace::Recording& recording, const std::vector<trace::Execution>& executions) {
  LineList lines;
  for (const trace::Execution& execution : executions)
    lines.push_back(get_user_line(trace::resolve_stack(recording, execution.work->event)));
  return lines;
}

LineList match_lines(const RecordingBuilder& job, const trace::KernelIdentity& kernel = make_identity("add", {1})) {
  const trace::Recording recording(job.build());
  return collect_lines(recording, trace::match_kernel(recording, kernel));
}

Launch describe_add_launch(const RecordingBuilder& job, trace::Annotations annotations = {},
                           std::uint64_t argument = 1) {
  const trace::Recording recording(job.build(), std::move(annotations));
  return describe_launch(recording, trace::match_kernel(recording, make_identity("add", {argument})));
}

TEST_CASE("a launch must have the kernel's name, shape and parameters", "[recording]") {
  RecordingBuilder job;
  job.set_line(1).launch("add", {1});
  job.set_line(2).launch("multiply", {1});
  job.set_line(3).launch("add", {2});
  job.set_line(4).launch("add", {1}, {2, 1, 1});
  job.set_line(5).launch("add", {1}, {1, 1, 1}, {64, 1, 1});
  CHECK(match_lines(job) == LineList{1});
  CHECK(match_lines(job, make_identity("add", {3})).empty());
}

TEST_CASE("a wait excludes only the launches that it covers", "[recording]") {
  RecordingBuilder job;
  job.allocate(MemorySpecKind::device, first_buffer, 512).set_line(1).launch("add", {1});
  LineList expected{2};
  SECTION("the device") { job.synchronize_device(); }
  SECTION("its stream") { job.synchronize_stream(); }
  SECTION("a blocking copy to the host") { job.copy(0x1000000, first_buffer, 4, true); }
  SECTION("cuMemFree") { job.free(MemorySpecKind::device, first_buffer); }
  SECTION("another stream") {
    job.set_stream(77).synchronize_stream();
    expected = {2, 1};
  }
  SECTION("another device") {
    job.set_device(1).synchronize_device().set_device(0);
    expected = {2, 1};
  }
  SECTION("a cuMemFree that has not returned") {
    job.set_thread(7).free(MemorySpecKind::device, first_buffer).set_thread(100);
    expected = {2, 1};
  }
  CHECK(match_lines(job.set_line(2).launch("add", {1})) == expected);
}

TEST_CASE("an exited warp's fault can precede a synchronization that did not flush it", "[recording]") {
  RecordingBuilder job;
  job.set_line(1).launch("add", {1}).synchronize_device().set_line(2).launch("add", {2});
  const trace::KernelIdentity kernel{.mangled_name = "add", .has_exited = true};
  CHECK(match_lines(job, kernel) == LineList{2, 1});
  CHECK(match_lines(job.set_header_flags(1 << 3), kernel) == LineList{2});
}

TEST_CASE("the grid id excludes later launches", "[recording]") {
  RecordingBuilder job;
  job.set_line(1).launch("add", {1}).set_line(2).launch("add", {1});
  trace::KernelIdentity kernel = make_identity("add", {1});
  kernel.grid_id = 1;
  CHECK(match_lines(job, kernel) == LineList{1});
  CHECK(match_lines(job.set_device(1).launch("other", {}), kernel) == LineList{2, 1});
}

TEST_CASE("equal launches from two lines are candidates, and neither is named", "[recording]") {
  const Launch launch =
      describe_add_launch(RecordingBuilder().set_line(1).launch("add", {1}).set_line(2).launch("add", {1}));
  CHECK_FALSE(launch.stack.user_frame);
  CHECK(launch.site_key.empty());
  REQUIRE(launch.candidates.size() == 2);
  CHECK(get_user_line(launch.candidates[0]) == 2);
}

TEST_CASE("equal launches from one line keep only the callers that they share", "[recording]") {
  RecordingBuilder job;
  for (const std::uint32_t caller_line : {11U, 14U})
    job.set_python_stack({{"/job/model.py", "forward", 6}, {"/job/train.py", "main", caller_line}}).launch("add", {1});
  const Launch launch = describe_add_launch(job);
  CHECK(get_user_line(launch.stack) == 6);
  CHECK(launch.stack.python_frames.size() == 1);
  CHECK(launch.site_key == "model.py:forward");
}

TEST_CASE("a graph runs the nodes that it had at its replay", "[recording]") {
  RecordingBuilder job;
  job.set_line(1).set_graph(1, 0xa0).launch("add", {1}).set_graph(0).call_graph(GraphCall::instantiate, 2, 1);
  CHECK(match_lines(job).empty());
  LineList expected;
  SECTION("unchanged") { expected = {1}; }
  SECTION("its source changed after instantiation") {
    job.call_graph(GraphCall::remove, 1, 0, 0xa0);
    expected = {1};
  }
  SECTION("a node replaced") {
    job.set_line(2).set_graph(2, 0xa0).launch("add", {1});
    expected = {2};
  }
  SECTION("updated from a clone of a parent graph") {
    job.set_line(3).set_graph(3).launch("add", {1}).call_graph(GraphCall::set_child, 4, 3, 0xb0);
    job.call_graph(GraphCall::clone, 5, 4).call_graph(GraphCall::update, 2, 5);
    expected = {3};
  }
  CHECK(match_lines(job.set_graph(0).set_line(9).call_graph(GraphCall::launch, 2)) == expected);
}

TEST_CASE("a graph that a library captures and replays in one call is reported at the replay", "[recording]") {
  RecordingBuilder job;
  job.set_line(15).set_graph(1).launch("add", {1}).set_graph(0).call_graph(GraphCall::instantiate, 2, 1);
  job.call_graph(GraphCall::launch, 2).synchronize_device().set_line(18).call_graph(GraphCall::launch, 2);
  const Launch launch = describe_add_launch(job);
  CHECK(get_user_line(launch.stack) == 18);
  CHECK(launch.graph.value().replay_count == 2);
}

TEST_CASE("the driver's copy kernel matches the copy that it runs", "[recording]") {
  RecordingBuilder job;
  job.set_line(1).copy(second_buffer, first_buffer, 4096).set_line(2).copy(second_buffer, first_buffer + 8192, 4096);
  CHECK(match_lines(job, make_identity("memcpy128", {second_buffer, first_buffer})) == LineList{1});
}

TEST_CASE("the user's frame is outside installed and generated code", "[recording]") {
  std::vector<PythonFrameSpec> frames{{"<string>", "launcher", 5},
                                      {"/env/lib/python3.12/site-packages/torch/_inductor/run.py", "run", 10},
                                      {"/tmp/torchinductor_user/ab/cabc.py", "call", 20},
                                      {"/env/lib/python3.12/site-packages/server/model.py", "forward", 30}};
  CHECK(get_user_line(describe_add_launch(RecordingBuilder().set_python_stack(frames).launch("add", {1})).stack) == 30);
  frames.push_back({"/job/train.py", "main", 40});
  CHECK(get_user_line(describe_add_launch(RecordingBuilder().set_python_stack(frames).launch("add", {1})).stack) == 40);
}

TEST_CASE("code that a library generates or runs from its source tree is not the user's", "[recording]") {
  const auto is_user_code = [](const std::string& path, const std::string& script = "/job/train.py") {
    RecordingBuilder job;
    job.set_python_stack(
        {{path, "call", 20}, {"/env/site-packages/graphs/layer.py", "forward", 30}, {script, "main", 40}});
    return get_user_line(describe_add_launch(job.launch("add", {1})).stack) == 20;
  };
  CHECK_FALSE(is_user_code("/tmp/tmpa1b2c3d4/module.py"));
  CHECK_FALSE(is_user_code("/tmp/graphs.layer_propagate_9xu2rdc4.py", "/tmp/train.py"));
  CHECK_FALSE(is_user_code("/scratch/cache/mc/c" + std::string(51, 'm') + ".py"));
  CHECK_FALSE(is_user_code("/home/a/.cache/huggingface/modules/transformers_modules/x/modeling.py"));
  CHECK_FALSE(is_user_code("/src/pytorch/torch/nn/functional.py"));
  CHECK_FALSE(is_user_code("<decorator-gen-7>"));
  CHECK(is_user_code("/job/model.py"));
  CHECK(is_user_code("/job/graphs.py"));
  CHECK(is_user_code("/tmp/job/models/model.py", "/tmp/job/scripts/train.py"));
  CHECK(is_user_code("/tmp/ipykernel_77/123.py"));
  CHECK(is_user_code("<stdin>"));
  CHECK(is_user_code("/tmp/ray/working_dir/model.py", "/env/site-packages/ray/worker.py"));
}

TEST_CASE("a function that torch.compile rewrote is reported at its call", "[recording]") {
  const std::string dynamo = "/env/lib/python3.12/site-packages/torch/_dynamo/eval_frame.py";
  RecordingBuilder job;
  job.set_python_stack({{dynamo, "_fn", 1},
                        {"/job/model.py", "embed", 5},
                        {dynamo, "compile_wrapper", 2},
                        {"/job/train.py", "main", 13}});
  CHECK(get_user_line(describe_add_launch(job.launch("add", {1})).stack) == 13);
}

TEST_CASE("a backward kernel has its node, its forward lines and the backward() call in progress", "[recording]") {
  RecordingBuilder job;
  const std::uint32_t module = job.add_module("/env/libtorch_cpu.so", 0x400000, 0x500000, 0);
  trace::Annotations annotations;
  annotations.native_frames[{module, 0x400100}] = {
      {.function = "torch::autograd::generated::GeluBackward0::apply(std::vector<at::Tensor>&&)", .is_library = true}};
  annotations.native_frames[{module, 0x400200}] = {
      {.function = "torch::autograd::Engine::thread_main(std::shared_ptr<GraphTask> const&)", .is_library = true}};
  const std::string autograd = "/env/lib/python3.12/site-packages/torch/autograd/__init__.py";
  job.set_line(7).allocate(MemorySpecKind::tensor, first_buffer, 512);
  job.set_python_stack({{autograd, "_make_grads", 1}, {autograd, "backward", 2}, {"/job/train.py", "main", 9}});
  job.allocate(MemorySpecKind::tensor, second_buffer, 512);
  const bool has_returned = GENERATE(false, true);
  if (has_returned) job.free(MemorySpecKind::tensor, second_buffer);
  job.set_thread(7).set_native_stack({0x400100, 0x400200}).launch("add", {first_buffer});

  const Launch launch = describe_add_launch(job, annotations, first_buffer);
  CHECK(launch.autograd_node == "GeluBackward0");
  CHECK(get_user_line(launch.stack) == (has_returned ? 0 : 9));
  REQUIRE(launch.forward_stacks.size() == 1);
  CHECK(get_user_line(launch.forward_stacks[0]) == 7);
}

TEST_CASE("without a dump, an assert's message narrows the pending launches", "[recording]") {
  RecordingBuilder job;
  job.set_line(1).launch("triton_index", {}, {8, 1, 1}).synchronize_device();
  job.set_line(2).launch("_Z3addv", {}, {8, 1, 1});
  job.set_line(3).launch("triton_index", {}, {8, 1, 1});
  job.set_line(5).copy(second_buffer, first_buffer, 4096);
  job.set_line(4).launch("triton_sum", {}, {2, 1, 1});
  const trace::Recording recording(job.build());
  CHECK(collect_lines(recording, match_crash_note(recording, {})) == LineList{4, 3, 2});
  const CrashNote::FailedAssert failure{.file = "/tmp/kernel.py", .function = "unknown", .block = {5, 0, 0}};
  CHECK(collect_lines(recording, match_crash_note(recording, {.failed_assert = failure})) == LineList{3});
}

}  // namespace
}  // namespace gpucore::test
