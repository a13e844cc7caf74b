#include "analysis/fault_sites.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/threads/call_stack.hpp"
#include "formats/exception_codes.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

bool is_abort_helper(const Function* function) {
  return function != nullptr && (function->name.starts_with("__assert") || function->name == "__trap");
}

/// The instruction that caused a stop with no error PC: the last instruction, and under -G the call of the helper that
/// holds it.
Address find_stop_origin(const GridCode& code, const StopState& stop) {
  Address origin = stop.pc;
  for (const StackLevel& level : compute_stop_stack(code, stop.pc, stop.return_addresses)) {
    if (!level.pc) break;
    origin = *level.pc;
    if (!is_abort_helper(code.find_function(origin))) break;
  }
  return origin - sass::instruction_size;
}

/// Equal for one fault on different devices, and for the copies of an instruction in an unrolled loop. An assert has a
/// call of its own, and can share its line with another.
std::string make_site_key(const CodeMap& map, const Grid& grid, ExceptionCode exception, std::optional<Address> pc) {
  const GridCode code(map, grid);
  const Function* kernel = code.find_function(grid.entry);
  std::string key = format_text("{} {}", exception, kernel != nullptr ? kernel->name : "");
  if (!pc || code.find_function(*pc) == nullptr) return key;
  key += code.decode_instruction(*pc).mnemonic;
  for (const Frame& frame : map.frames(grid, *pc)) {
    const bool by_line = frame.line && exception != exceptions::assertion;
    key += format_text(" {} {}", frame.function, by_line ? place_of(frame) : hex(frame.offset.value_or(0)));
  }
  return key;
}

/// The grid whose code holds the PC, if only one can.
const Grid* find_grid_containing(const CodeMap& code, const Device& device, Address pc) {
  const Grid* found = nullptr;
  for (const Grid& grid : device.grids) {
    const CodeLocation location = code.locate(grid, pc);
    if (!location) continue;
    const Function* outer = location.cubin->outer_function_at(pc);
    if (outer->is_kernel ? outer->address != grid.entry : location.module != grid.module) continue;
    if (found != nullptr) return nullptr;
    found = &grid;
  }
  return found;
}

Grid make_placeholder_grid(const CodeMap& code, const Device& device, std::optional<Address> pc) {
  for (const Context& context : device.contexts) {
    Grid grid{.context = &context};
    const CodeLocation location = pc ? code.locate(grid, *pc) : CodeLocation{};
    if (!location) continue;
    grid.module = location.module;
    if (const Function* outer = location.cubin->outer_function_at(*pc); outer->is_kernel) grid.entry = outer->address;
    return grid;
  }
  return {};
}

class FaultSiteFinder {
 public:
  FaultSiteFinder(const CodeMap& code, const ThreadIndex& thread_index) : code_(code), thread_index_(thread_index) {}

  std::vector<FaultSite> find_sites() {
    add_warps();
    for (const Device& device : code_.dump().devices()) {
      for (const Sm& sm : device.sms) {
        if (sm.exception != 0 && !sms_with_faulting_warp_.contains(&sm)) add_exited_warp(sm);
      }
    }
    std::ranges::stable_sort(sites_, {},
                             [](const FaultSite& site) { return std::pair(site.warps.empty(), site.code == 0); });
    return std::move(sites_);
  }

 private:
  void add_warps() {
    std::vector<bool> faulted;
    faulted.reserve(thread_index_.stops.size());
    for (const StopState& stop : thread_index_.stops) faulted.push_back(is_fault_stop(code_, stop));
    std::vector<LaneSet> sets;
    std::ranges::copy_if(thread_index_.lane_sets, std::back_inserter(sets),
                         [&](const LaneSet& set) { return faulted[set.stop]; });
    std::ranges::sort(sets, is_ordered_before);

    std::map<std::pair<std::uint32_t, std::optional<Address>>, std::size_t> site_index_by_stop;
    for (const LaneSet& set : sets) {
      const StopState& stop = thread_index_.stops[set.stop];
      const Sm& sm = *set.warp->block->sm;
      const auto [entry, is_new] = site_index_by_stop.try_emplace({set.stop, set.warp->error_pc});
      if (is_new) entry->second = find_or_add_site({stop.exception, &sm, stop.grid, find_fault_pc(stop, *set.warp)});
      std::vector<FaultingWarp>& warps = sites_[entry->second].warps;
      if (warps.empty() || warps.back().warp != set.warp) warps.push_back({set.warp});
      warps.back().lanes |= set.lanes;
      if (stop.exception != 0) sms_with_faulting_warp_.insert(&sm);
    }
  }

  std::optional<Address> find_fault_pc(const StopState& stop, const Warp& warp) const {
    if (warp.error_pc && stop.exception != exceptions::assertion) return warp.error_pc;
    const GridCode code(code_, *stop.grid);
    const bool stopped_itself = stop.exception == exceptions::assertion || stop.exception == 0 ||
                                (stop.is_active && warp.lanes_in_syscall != 0) ||
                                code.decode_previous_instruction(stop.pc).operation == sass::Operation::trap;
    return stopped_itself ? std::optional(find_stop_origin(code, stop)) : std::nullopt;
  }

  void add_exited_warp(const Sm& sm) {
    // An SM's row with no PC adds nothing to a warp that shows the same exception.
    auto same = std::ranges::find_if(sites_, [&](const FaultSite& site) {
      return site.code == sm.exception && (!sm.error_pc || site.pc == sm.error_pc);
    });
    if (same != sites_.end()) {
      ++same->exited_warp_count;
      return;
    }
    FaultSite site{sm.exception, &sm, sm.error_pc ? find_grid_containing(code_, *sm.device, *sm.error_pc) : nullptr,
                   sm.error_pc};
    if (site.grid == nullptr) {
      site.placeholder_grid = std::make_shared<Grid>(make_placeholder_grid(code_, *sm.device, sm.error_pc));
      site.grid = site.placeholder_grid.get();
    }
    ++sites_[find_or_add_site(std::move(site))].exited_warp_count;
  }

  std::size_t find_or_add_site(FaultSite site) {
    const auto [entry, is_new] =
        site_index_by_key_.try_emplace(make_site_key(code_, *site.grid, site.code, site.pc), sites_.size());
    if (is_new) sites_.push_back(std::move(site));
    return entry->second;
  }

  const CodeMap& code_;
  const ThreadIndex& thread_index_;
  std::vector<FaultSite> sites_;
  std::map<std::string, std::size_t> site_index_by_key_;
  std::set<const Sm*> sms_with_faulting_warp_;
};

}  // namespace

bool is_fault_stop(const CodeMap& code, const StopState& stop) {
  if (stop.exception != 0) return true;
  if (!stop.at_breakpoint || !stop.is_active) return false;
  const sass::Instruction last = GridCode(code, *stop.grid).decode_previous_instruction(stop.pc);
  return !last.known() || last.operation == sass::Operation::trap;
}

std::vector<FaultSite> find_fault_sites(const CodeMap& code, const ThreadIndex& thread_index) {
  return FaultSiteFinder(code, thread_index).find_sites();
}

}  // namespace gpucore
