// A whole dump, through the analysis to both views. Any error but at opening is a finding.
#include "gpucore/analyze.hpp"
#include "gpucore/error.hpp"
#include "io/byte_source.hpp"
#include "render/text.hpp"
#include "report/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpucore;
  std::optional<Dump> dump;
  try {
    dump.emplace(memory_source({data, data + size}));
  } catch (const Error&) {
    return 0;
  }
  const Report report = analyze(*dump);
  render_text(report, {});
  render_json(report);
  return 0;
}
