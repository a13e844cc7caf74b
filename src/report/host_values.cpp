#include "report/host_values.hpp"

namespace gpucore {

void withhold_host_values(Report& report) {
  if (!report.host) return;
  for (HostThread& thread : report.host->threads) {
    for (std::vector<Frame>* frames : {&thread.frames, &thread.python_frames}) {
      for (Frame& frame : *frames) {
        for (Variable& variable : frame.variables)
          variable = {.name = variable.name,
                      .type = variable.type,
                      .reason = "withheld",
                      .is_parameter = variable.is_parameter};
      }
    }
  }
}

}  // namespace gpucore
