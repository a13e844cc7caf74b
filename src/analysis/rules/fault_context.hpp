// The input of a fault rule.
#pragma once

#include <optional>
#include <vector>

#include "analysis/fault_sites.hpp"
#include "evidence/evidence.hpp"
#include "gpucore/report.hpp"
#include "replay/replay.hpp"
#include "sass/grid_code.hpp"

namespace gpucore {

class FaultContext {
 public:
  FaultContext(const Evidence& crash_evidence, const FaultSite& fault_site);

  const Evidence& evidence;
  const FaultSite& site;
  GridCode code;
  Cause cause;                    ///< What the exception code alone implies.
  const Warp* warp = nullptr;     ///< The first warp of the site. Null only for the first rule, if all have exited.
  std::vector<Thread> threads;    ///< Of `warp`.
  sass::Instruction instruction;  ///< At the error PC of `warp`. Unknown if it has none.

  /// The replay of `warp` to its error PC, computed on first use. Has no lanes if there is no error PC.
  const sass::WarpReplay& get_replay() const;

 private:
  mutable std::optional<sass::WarpReplay> replay_;
};

}  // namespace gpucore
