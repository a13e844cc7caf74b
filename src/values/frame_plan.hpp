// All that is the same for every thread at one PC.
#pragma once

#include "symbols/cubin.hpp"
#include "symbols/dwarf/declarations.hpp"
#include "symbols/dwarf/register_map.hpp"
#include "symbols/ptx/ptx_flow.hpp"
#include "values/value.hpp"

namespace gpucore {

struct PlannedVariable {
  Declaration declaration;
  std::vector<Gap> gaps;  ///< The parts that no thread has a value for.
};

struct FramePlan {
  const Function* function = nullptr;

  /// For each source frame, innermost first. There is always one at least.
  std::vector<std::vector<PlannedVariable>> variables = {{}};

  Location frame_base;
  std::vector<LiveRange> live;  ///< From live_at().

  bool has_dwarf() const { return !frame_base.operations.empty() || !live.empty(); }
};

struct Movement {
  bool is_known = false;  ///< Without the PTX text, anything may have been written.
  std::string_view reason = "may be overwritten after the fault";  ///< For what it writes.
  std::vector<std::uint64_t> registers;                            ///< Sorted.
  std::vector<FrameWrite> frame;
  std::vector<LiveRange> live_after;
};

/// A place in a function's PTX. The flow is null if the cubin lacks the text.
struct PtxPlace {
  const PtxFlow* flow = nullptr;
  std::uint32_t statement = 0;
};

/// The DIEs of SourceFrame::scopes. Empty if one of them is damaged.
std::vector<Dwarf_Die> scope_dies(const Cubin& cubin, const SourceFrame& frame);

/// Gives the place of any of one function's PCs.
using PtxPlacer = std::function<PtxPlace(Address)>;

std::vector<PlannedVariable> plan_variables(std::vector<Declaration> declarations, const SourceFrame& frame,
                                            const Function& function, Address pc, const PtxPlacer& place_of);

/// `to` itself counts as run if `has_begun`: one statement can take many instructions.
Movement plan_movement(PtxPlace from, PtxPlace to, bool has_begun, bool has_looped);

}  // namespace gpucore
