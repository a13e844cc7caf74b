#include "analysis/output/device_output.hpp"
#include "gpucore/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    gpucore::format_printf_record(gpucore::PrintfRecord({data, size}));
  } catch (const gpucore::Error&) {
    return 0;
  }
  return 0;
}
