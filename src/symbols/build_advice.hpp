// How a cubin was built, and how to build it for a better report.
#pragma once

#include "gpucore/diagnostic.hpp"
#include "symbols/cubin.hpp"

namespace gpucore {

/// 75 for a cubin that was assembled from PTX for compute_75. Unset if it does not say.
std::optional<std::uint32_t> ptx_architecture(const Cubin& cubin);

/// Why the code has no source lines, and the flag that would give them, for the compiler that the kernel's demangled
/// name points to.
Diagnostic make_missing_lines_advice(const Cubin& cubin, std::string_view kernel);

}  // namespace gpucore
