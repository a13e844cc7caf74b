#pragma once

#include <cstdint>
#include <span>

namespace gpucore {

/// Returns the bytes of the recorder, a shared library that the build embeds. Write them to a file to preload it.
std::span<const std::uint8_t> get_recorder_library();

}  // namespace gpucore
