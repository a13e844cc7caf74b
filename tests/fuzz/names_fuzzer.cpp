#include "io/byte_reader.hpp"
#include "symbols/names/names.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view symbol = gpucore::as_text({data, size});
  gpucore::short_name(gpucore::demangle(symbol));
  gpucore::parameter_types(symbol);
  return 0;
}
