// Saves an array in NumPy's .npy format.
#pragma once

#include "io/output.hpp"
#include "values/statistics/statistics.hpp"

namespace gpucore {

/// Whether NumPy lacks the type, which is then saved as float32. That is exact.
bool is_widened_for_numpy(const Type& element);

/// `element` is a number of 1, 2, 4 or 8 bytes. The file is not committed.
void write_npy(OutputFile& file, const Type& element, std::span<const std::uint64_t> shape,
               const ChunkSource& next_chunk);

}  // namespace gpucore
