// The input is the decompressed content of a recording's section, since mutations of a zstd frame fail its checksum.
#include "gpucore/error.hpp"
#include "support/recording_queries.hpp"
#include "trace/stored_recording.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<gpucore::trace::Recording> recording;
  try {
    recording = gpucore::trace::parse_stored_content({data, size});
  } catch (const gpucore::Error&) {
    return 0;
  }
  gpucore::test::run_all_queries(*recording);
  return 0;
}
