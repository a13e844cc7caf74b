// The input is a Linux core.
#include "analysis/host/host_section.hpp"
#include "gpucore/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpucore;
  try {
    const host::Core core(memory_source({data, data + size}));
    summarize_host_section(read_host_section(host::ProcessImage(core, {}), {}, nullptr, true));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
