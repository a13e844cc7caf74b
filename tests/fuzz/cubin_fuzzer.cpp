#include "gpucore/error.hpp"
#include "symbols/build_advice.hpp"
#include "symbols/function_info.hpp"
#include "symbols/string_packing.hpp"

namespace {

using namespace gpucore;

constexpr std::uint64_t max_bytes_per_function = 1024;

void read_everything(const Cubin& cubin) {
  make_missing_lines_advice(cubin, "");
  for (const Symbol& symbol : cubin.symbols()) {
    if (!symbol.is_function) continue;
    parameter_layout(cubin, symbol);
    frame_size(cubin, symbol);
    indirect_branches(cubin, symbol);
    for (std::uint64_t offset = 0; offset < std::min(cubin.code(symbol).size(), max_bytes_per_function); offset += 64) {
      cubin.frames_at(symbol.address + offset);
      cubin.ptx_line_at(symbol.address + offset);
    }
  }
  if (const CubinSection* values = cubin.section(".nv.global.init")) {
    const std::vector<Symbol> variables = cubin.symbols_in(values->index);
    if (!variables.empty()) strings_by_packing(values->bytes, variables, variables.size() - 1);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    read_everything(Cubin(Blob({data, data + size})));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
