#pragma once

#include <vector>

#include "symbols/cubin.hpp"

namespace gpucore {

/// The loaded __device__, __constant__ and __managed__ variables, without the compiler's string literals and empty
/// objects.
std::vector<Symbol> list_device_variables(const Cubin& cubin);

}  // namespace gpucore
