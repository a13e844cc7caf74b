// Chooses the warps, grids and functions that a minimised dump keeps.
#pragma once

#include <map>
#include <set>

#include "gpucore/report.hpp"
#include "symbols/code_map.hpp"

namespace gpucore {

enum class WarpScope {
  sample,    ///< The warps that the report shows, and the first few others that faulted.
  faulting,  ///< Those, and every warp of every block in which one faulted.
  all,
};

enum class CodeScope {
  stacks,   ///< The functions on the stacks of the kept warps.
  callees,  ///< Those, and the functions that they call. Replay needs one that a warp ran after its fault.
};

struct Selection {
  std::set<const Warp*> warps;
  std::set<const Grid*> grids;
  std::map<const Module*, std::set<std::uint32_t>> code_sections;  ///< By module; indexes into its cubin's sections.

  /// SMs whose faulting warps are all left out. Their exception must go too, or it would seem to be an exited warp's.
  std::set<const Sm*> cleared_sms;
};

Selection select_parts(const CodeMap& code, const Report& report, WarpScope warp_scope, CodeScope code_scope);

}  // namespace gpucore
