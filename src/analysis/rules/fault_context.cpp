#include "analysis/rules/fault_context.hpp"

#include "messages/catalog/exceptions.hpp"

namespace gpucore {

FaultContext::FaultContext(const Evidence& crash_evidence, const FaultSite& fault_site)
    : evidence(crash_evidence),
      site(fault_site),
      code(evidence.get_code_map(), *site.grid),
      cause(exceptions::cause_of(site.code)) {
  if (site.warps.empty()) return;
  warp = site.warps.front().warp;
  threads = evidence.get_dump().threads(*warp);
  if (warp->error_pc) instruction = code.decode_instruction(*warp->error_pc);
}

const sass::WarpReplay& FaultContext::get_replay() const {
  if (replay_) return *replay_;
  if (warp == nullptr || !warp->error_pc || threads.empty()) return replay_.emplace();
  return replay_.emplace(sass::replay_warp(code.get_code_map(), threads, *warp->error_pc));
}

}  // namespace gpucore
