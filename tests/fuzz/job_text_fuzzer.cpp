// The first line is a name pattern, and the rest is a path, a duration and a log.
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "jobs/duration.hpp"
#include "jobs/name_pattern.hpp"
#include "jobs/torchrun_summary.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace gpucore;
  const std::string_view text = as_text({data, size});
  const std::string_view rest = text.substr(text.find('\n') + 1);
  jobs::parse_duration(rest);
  jobs::TorchrunLogReader log("log");
  log.add_text(rest);
  log.take_workers();
  try {
    jobs::DumpNames({std::string(text.substr(0, text.find('\n')))}).origin_of(rest);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
