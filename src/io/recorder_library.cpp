#include "io/recorder_library.hpp"

asm(".pushsection .rodata.gpucore_recorder, \"a\"\n"
    ".balign 16\n"
    "gpucore_recorder_begin:\n"
    ".incbin \"" GPUCORE_RECORDER_PATH
    "\"\n"
    "gpucore_recorder_end:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const std::uint8_t gpucore_recorder_begin[], gpucore_recorder_end[];

namespace gpucore {

std::span<const std::uint8_t> get_recorder_library() { return {gpucore_recorder_begin, gpucore_recorder_end}; }

}  // namespace gpucore
