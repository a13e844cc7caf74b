// The functions that compilers make out of OpenACC and OpenMP regions.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpucore {

struct Region {
  std::string function;         ///< The one that holds the region, demangled.
  std::string label;            ///< "OpenACC region at line 379"
  std::string_view line_flags;  ///< What makes its compiler write a line table.
};

/// The region that a demangled name stands for, in the scheme of GCC, Clang, NVIDIA's or Cray's compilers.
std::optional<Region> region_named(std::string_view demangled);

/// "solver::relax" for gfortran's or Flang's name of a module's procedure. Any other name comes back as it is.
std::string fortran_name(std::string_view name);

}  // namespace gpucore
