#include "gpucore/error.hpp"
#include "render/triage.hpp"
#include "triage/redact.hpp"
#include "triage/stored_results.hpp"
#include "triage/triage_json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace gpucore;
  static const jobs::DumpNames names;
  try {
    const auto file = std::make_shared<const File>(File::temporary());
    file->write_at(0, {data, size});
    auto inventory = triage::read_stored_result(*file_stream(file), 0, "result.json", names);
    if (!inventory) return 0;
    const triage::Triage result = triage::build_triage(std::move(*inventory));
    render_triage_text(result, false);
    triage::format_triage_json(triage::redact_triage(result));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
