// The input is a Python code object's line table, in either encoding.
#include "gpucore/error.hpp"
#include "host/python/python_lines.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpucore;
  for (const auto decode : {host::line_from_line_table, host::line_from_location_table}) {
    try {
      decode({data, size}, size);
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
