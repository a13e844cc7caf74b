#include "support/planted_report.hpp"

#include "support/paths.hpp"
#include "support/reports.hpp"

namespace gpucore::test {

Report report_with_source(std::string_view name) {
  return report_of(name, {.sources = {.roots = {project_path("fixtures/src")}}});
}

Report report_with_text(const std::string& text) {
  Report report = report_with_source("scatter.lineinfo.lite");
  const Variable member = {.name = text, .type = text, .reason = text};
  const Variable variable = {.name = text, .type = text, .value = text, .members = {member}, .other_lanes = text};
  const Frame frame = {
      .function = text, .short_function = text, .file = text, .line = 1, .module = text, .variables = {variable}};

  Fault& fault = report.faults.at(0);
  fault.headline = fault.diagnosis = fault.signature = fault.instruction = fault.exception.driver_text = text;
  fault.evidence = fault.next_steps = {text};
  fault.kernel.name = fault.kernel.short_name = fault.access->place = text;
  fault.kernel.arguments = {variable};
  fault.source = {.file = text, .line = 1, .first_line = 1, .lines = {text, text}};
  fault.frames = {frame};
  const RecordedStack stack = {{frame}, {frame}, frame, text};
  const Allocation allocation = {.address = 1, .allocated_at = stack, .freed_at = stack};
  fault.launch = {stack, {}, text, GraphReplay{1, stack}, text, {stack}, {{.index = 0, .allocation = allocation}},
                  text};
  fault.allocation = allocation;
  fault.index_source = {.allocation = allocation, .last_uses = {{.kernel = text, .stack = stack}}};
  report.faults.push_back(report.faults.front());
  report.faults.back().source = {.reason = text};

  report.headline = report.dump->path = report.dump->cut = report.dump->devices.at(0).name = text;
  report.device_output = report.problems = {text};
  for (Kernel& kernel : report.kernels) kernel.short_name = text;
  for (ThreadGroup& group : report.groups) group.frames = {frame};
  report.host = {.path = text,
                 .process = HostProcess{.program = text},
                 .threads = {{.role = ThreadRole::cuda_caller, .frames = {frame}}}};
  return report;
}

Report make_recorded_report() {
  const auto make_stack = [](std::uint32_t line, std::string source_text) {
    const Frame library = {.function = "linear",
                           .short_function = "linear",
                           .file = "/home/alice/venv/functional.py",
                           .line = 7,
                           .is_library = true};
    const Frame user = {.function = "step", .short_function = "step", .file = "/home/alice/train.py", .line = line};
    const Frame caller = {.function = "main", .short_function = "main", .file = "/home/alice/train.py", .line = 90};
    return RecordedStack{{}, {library, user, caller}, user, std::move(source_text)};
  };
  const Allocation tensor = {AllocationKind::tensor, 0x7f73f6000000, 64 << 20,
                             make_stack(4, "residual = torch.ones(8192, 4096)"), make_stack(12, "del residual")};
  const Allocation indices = {AllocationKind::tensor, 0x7f73e1200000, 1536,
                              make_stack(5, "indices = batch.to(device)")};

  Report report = report_with_source("scatter.lineinfo.lite");
  Fault& fault = report.faults.at(0);
  fault.launch = {.stack = make_stack(9, "output = hidden + residual[indices]"),
                  .nvtx_range = "request 8841",
                  .graph = GraphReplay{2, make_stack(14, "graph.replay()")},
                  .autograd_node = "GeluBackward0",
                  .forward_stacks = {make_stack(8, "hidden = gelu(hidden)")},
                  .pointer_arguments = {{0, 0, tensor.address + 131072, tensor}},
                  .site_key = "train.py:step"};
  fault.allocation = tensor;
  fault.earlier_allocations = {{AllocationKind::device, tensor.address, 2 << 20, make_stack(2, ""), make_stack(3, "")}};
  fault.index_source = {
      indices, 9, 987654321, {{EventKind::copy, 17, "", indices.address, 1536, indices.allocated_at}}};
  return report;
}

}  // namespace gpucore::test
