#include "bundle/selection.hpp"

#include <algorithm>

#include "bundle/cubin_stripper.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_sampled_warps = 16;

/// A hang with no more warps than this is kept whole, so that its counts stay as they were.
constexpr std::size_t max_warps_of_small_hang = 64;

class Selector {
 public:
  Selector(const CodeMap& code, const Report& report) : dump_(code.dump()), report_(report), code_(code) {
    for (const Warp* warp : dump_.warps()) {
      if (has_faulted(*warp)) faulting_.push_back(warp);
    }
  }

  Selection select(WarpScope warp_scope, CodeScope code_scope) {
    keep_shown_warps();
    const bool is_small_hang = report_.faults.empty() && dump_.warps().size() <= max_warps_of_small_hang;
    if (warp_scope == WarpScope::all || is_small_hang)
      selection_.warps.insert(dump_.warps().begin(), dump_.warps().end());
    for (std::size_t i = 0; i < faulting_.size(); ++i) {
      if (warp_scope == WarpScope::faulting) keep_block(*faulting_[i]->block);
      if (i < max_sampled_warps) selection_.warps.insert(faulting_[i]);
    }
    keep_cluster_peers();
    keep_grids_and_code();
    for (auto& [module, sections] : selection_.code_sections) {
      if (code_scope == CodeScope::callees && !sections.empty()) add_callee_sections(*code_.cubin(*module), sections);
    }
    find_cleared_sms();
    return selection_;
  }

 private:
  bool has_faulted(const Warp& warp) const {
    return warp.error_pc || warp.at_breakpoint ||
           std::ranges::any_of(dump_.lanes(warp), [](const Lane& lane) { return lane.exception != 0; });
  }

  static bool is_block_of(const Block& block, const Kernel& kernel) {
    return block.sm->device->id == kernel.device && block.grid->id == kernel.grid_id;
  }

  void keep_block(const Block& block) {
    for (const Warp& warp : block.warps) selection_.warps.insert(&warp);
  }

  /// Without `thread`, keeps the whole block.
  void keep_thread(const Kernel& kernel, Dim3 block, std::optional<Dim3> thread) {
    const auto is_thread = [&](const Lane& lane) { return lane.thread_index == thread; };
    for (const Warp* warp : dump_.warps()) {
      if (!is_block_of(*warp->block, kernel) || warp->block->index != block) continue;
      if (!thread || std::ranges::any_of(dump_.lanes(*warp), is_thread)) selection_.warps.insert(warp);
    }
  }

  void keep_shown_warps() {
    for (const Fault& fault : report_.faults) {
      for (const Warp* warp : faulting_) {
        const Sm& sm = *warp->block->sm;
        if (sm.device->id == fault.place.device && sm.id == fault.place.sm && warp->id == fault.place.warp) {
          selection_.warps.insert(warp);
        }
      }
      if (fault.shown_block && fault.shown_thread) keep_thread(fault.kernel, *fault.shown_block, fault.shown_thread);
    }
    if (const std::optional<FocusedThread>& focus = report_.focus) {
      keep_thread(report_.kernels.at(focus->kernel), focus->block, focus->thread);
    }
    // Who waits for whom shows only in a whole block.
    if (!report_.faults.empty()) return;
    for (const ThreadGroup& group : report_.groups)
      keep_thread(report_.kernels.at(group.kernel), group.first_block, {});
  }

  /// A block can reach the shared memory of the others in its cluster, and a block is kept only through a warp.
  void keep_cluster_peers() {
    std::set<std::pair<const Grid*, Dim3>> clusters;
    std::set<const Block*> blocks;
    for (const Warp* warp : selection_.warps) {
      blocks.insert(warp->block);
      if (warp->block->cluster_index) clusters.emplace(warp->block->grid, *warp->block->cluster_index);
    }
    for (const Warp* warp : dump_.warps()) {
      const Block& block = *warp->block;
      if (block.cluster_index && clusters.contains({block.grid, *block.cluster_index}) &&
          blocks.insert(&block).second) {
        selection_.warps.insert(warp);
      }
    }
  }

  void keep_code_at(const Grid& grid, Address pc) {
    if (const CodeLocation location = code_.locate(grid, pc))
      selection_.code_sections[location.module].insert(location.function->section);
  }

  void keep_grid(const Device& device, std::int64_t id) {
    const auto grid = std::ranges::find(device.grids, id, &Grid::id);
    if (grid == device.grids.end() || !selection_.grids.insert(&*grid).second) return;
    if (grid->module != nullptr) selection_.code_sections[grid->module];
    keep_code_at(*grid, grid->entry);
    if (grid->parent_id) keep_grid(device, *grid->parent_id);
  }

  void keep_grids_and_code() {
    for (const Warp* warp : selection_.warps) {
      const Grid& grid = *warp->block->grid;
      keep_grid(*warp->block->sm->device, grid.id);
      const std::vector<Lane> lanes = dump_.lanes(*warp);
      std::set<Address> pcs = {warp->error_pc.value_or(grid.entry)};
      for (const Lane& lane : lanes) pcs.insert(lane.pc);
      for (const std::vector<Address>& stack : dump_.call_stacks(*warp, lanes)) pcs.insert(stack.begin(), stack.end());
      for (const Address pc : pcs) keep_code_at(grid, pc);
    }
    for (const Fault& fault : report_.faults) {
      if (!fault.place.warp) keep_candidate_grids(fault);
      // The stack at the fault can have a function from which the warp has since returned.
      for (const Grid* grid : selection_.grids) {
        if (grid->id != fault.kernel.grid_id) continue;
        for (const Frame& frame : fault.frames) keep_code_at(*grid, frame.pc.value_or(grid->entry));
      }
    }
  }

  /// The fault of a warp that has exited could be any grid's on its device, or that of one that has ended.
  void keep_candidate_grids(const Fault& fault) {
    for (const Device& device : dump_.devices()) {
      if (device.id != fault.place.device) continue;
      for (const Grid& grid : device.grids) keep_grid(device, grid.id);
      if (!fault.pc) continue;
      for (const Context& context : device.contexts) keep_code_at({.context = &context}, *fault.pc);
    }
  }

  void find_cleared_sms() {
    for (const Warp* warp : faulting_) selection_.cleared_sms.insert(warp->block->sm);
    for (const Warp* warp : faulting_) {
      if (selection_.warps.contains(warp)) selection_.cleared_sms.erase(warp->block->sm);
    }
  }

  const Dump& dump_;
  const Report& report_;
  const CodeMap& code_;
  std::vector<const Warp*> faulting_;
  Selection selection_;
};

}  // namespace

Selection select_parts(const CodeMap& code, const Report& report, WarpScope warp_scope, CodeScope code_scope) {
  return Selector(code, report).select(warp_scope, code_scope);
}

}  // namespace gpucore
