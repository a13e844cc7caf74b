#include "analysis/recording/launch_emulation.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

#include "analysis/attribution/access_attribution.hpp"
#include "analysis/recording/index_buffers.hpp"
#include "analysis/recording/launch_description.hpp"
#include "analysis/root_cause/argument_offset.hpp"
#include "analysis/root_cause/global_causes.hpp"
#include "analysis/root_cause/window_causes.hpp"
#include "io/byte_reader.hpp"
#include "messages/catalog/exceptions.hpp"
#include "messages/catalog/recording.hpp"
#include "symbols/function_info.hpp"
#include "trace/allocations.hpp"
#include "trace/stacks.hpp"

namespace gpucore {
namespace {

/// In emulated instructions, for all launches of one fault site. It runs during capture, which may take a second.
constexpr std::size_t emulation_budget = 400'000;

/// Each launch with its own arguments needs searches of the allocation history. The driver queues about this many.
constexpr std::size_t max_emulated_launches = 1024;

/// Of threads in a launch whose extremes are valid. During capture, each can cost a read of device memory.
constexpr std::uint64_t max_sampled_threads = 2048;

/// More launches than this that fit with different arguments are not diagnosed one by one.
constexpr std::size_t max_emulated_faults = 16;

enum class LaunchVerdict {
  undecided,
  valid,
  invalid,
};

/// Executions with equal configurations and arguments.
struct LaunchGroup {
  std::vector<trace::Execution> executions;
  std::optional<ThreadSearch> search;
  std::optional<InvalidAccess> found;
  LaunchVerdict verdict = LaunchVerdict::undecided;
  bool is_widespread = false;

  const trace::Work& get_work() const { return *executions.front().work; }
};

bool can_emulate(const trace::Work& work) {
  return work.is_launch() && (work.event.header.flags & recording_format::parameters_unknown) == 0 &&
         work.grid_size.volume() != 0 && work.block_size.volume() != 0;
}

class LaunchComparison {
 public:
  LaunchComparison(const Evidence& evidence, const FaultSite& site, const Access& access, AccessErrorKind error_kind,
                   std::uint64_t parameter_offset)
      : evidence_(evidence),
        recording_(*evidence.find_recording()),
        site_(site),
        access_(access),
        parameter_offset_(parameter_offset),
        instruction_(GridCode(evidence.get_code_map(), *site.grid).decode_instruction(site.pc.value())),
        emulator_(evidence.get_code_map(), *site.grid, *site.sm, instruction_.pc),
        context_{.evidence = &evidence,
                 .warp = emulator_.get_thread().warp,
                 .error_kind = error_kind,
                 .instruction = &instruction_,
                 .size = access.size},
        scanner_(evidence.get_dump()) {}

  LaunchEmulation compare(std::vector<trace::Execution> executions) {
    group_executions(executions);
    search_groups();
    if (!has_verdict(LaunchVerdict::invalid)) return describe_base(std::move(executions));
    discard_stale_findings();
    if (!has_verdict(LaunchVerdict::invalid)) return {std::move(executions), {}, {messages::indices_overwritten()}};
    const bool may_start_earlier = may_fault_before_searched_launches();
    discard_later_launches();
    return collect_faults(executions.size(), may_start_earlier);
  }

 private:
  bool has_verdict(LaunchVerdict verdict) const {
    return std::ranges::find(groups_, verdict, &LaunchGroup::verdict) != groups_.end();
  }

  /// Equal launches are not grouped across a free of memory, after which their verdicts can differ.
  void group_executions(const std::vector<trace::Execution>& executions) {
    std::vector<trace::Sequence> releases;
    for (const trace::Lifetime& lifetime : recording_.get_lifetimes()) {
      if (lifetime.freed && lifetime.kind != recording_format::AllocationKind::tensor &&
          lifetime.freed->sequence > executions.back().get_run_sequence() &&
          lifetime.freed->sequence < executions.front().get_run_sequence()) {
        releases.push_back(lifetime.freed->sequence);
      }
    }
    std::ranges::sort(releases);
    std::map<std::tuple<Dim3, Dim3, std::string_view, std::ptrdiff_t>, std::size_t> group_indexes;
    for (const trace::Execution& execution : executions) {
      const trace::Work& work = *execution.work;
      const auto release_count = std::ranges::lower_bound(releases, execution.get_run_sequence()) - releases.begin();
      const auto [entry, is_new] = group_indexes.try_emplace(
          {work.grid_size, work.block_size, as_text(work.parameters), release_count}, groups_.size());
      if (is_new) groups_.emplace_back();
      groups_[entry->second].executions.push_back(execution);
    }
  }

  void select_launch(const LaunchGroup& group) {
    const trace::Work& work = group.get_work();
    emulator_.set_launch({work.grid_size, work.block_size,
                          work.cluster_size.volume() != 0 ? std::optional(work.cluster_size) : std::nullopt,
                          parameter_offset_, work.parameters});
    execution_ = group.executions.front();
    last_mapping_ = nullptr;
    pointer_checks_.clear();
  }

  void set_verdict(LaunchGroup& group, std::optional<InvalidAccess> found) {
    ThreadSearch& search = group.search.value();
    if (found) group.is_widespread = !found->access.sources.empty() && search.is_widespread();
    group.verdict = found                              ? LaunchVerdict::invalid
                    : search.has_only_valid_accesses() ? LaunchVerdict::valid
                                                       : LaunchVerdict::undecided;
    group.found = std::move(found);
  }

  /// The cheap search runs for every launch before any gets the expensive one.
  void search_groups() {
    for (std::size_t index = 0; index < std::min(groups_.size(), max_emulated_launches) && budget_ != 0; ++index) {
      LaunchGroup& group = groups_[index];
      trace::mark_execution_used(recording_, group.executions.front());
      if (!can_emulate(group.get_work())) continue;
      select_launch(group);
      group.search.emplace(
          SearchedLaunch{group.get_work().grid_size, group.get_work().block_size,
                         [this](sass::ThreadCoordinates coordinates) { return emulator_.trace_thread(coordinates); },
                         [this](const sass::EmulatedAccess& access) { return check_access(access); },
                         [this](IndexRange range) { return scanner_.find_extreme_elements(range); }},
          budget_);
      set_verdict(group, group.search->search_extremes());
      if (group.found) select_first_thread(group);
    }
    if (has_verdict(LaunchVerdict::invalid)) return;
    for (LaunchGroup& group : groups_) {
      if (group.verdict != LaunchVerdict::valid || budget_ == 0) continue;
      select_launch(group);
      set_verdict(group, group.search.value().search_sample(max_sampled_threads));
      if (group.found) return select_first_thread(group);
    }
  }

  /// An overrun is reported at its start, unless the page there may hold memory of the driver or of a pool.
  void select_first_thread(LaunchGroup& group) {
    const Address address = group.found.value().access.address.ones;
    InvalidAccess first = group.search.value().find_first_thread(*group.found);
    if (first.access.address.ones / trace::device_page_size == address / trace::device_page_size ||
        is_violation(check_violation(first.access))) {
      group.found = std::move(first);
    }
  }

  AddressViolation check_violation(const sass::EmulatedAccess& access) const {
    return check_address(context_, {access.address}, {&emulator_.get_thread()}).violation;
  }

  /// Whether an access through `pointer` is invalid where no allocation is. Module variables and the device heap are
  /// not recorded, so a pointer to them is not such a one.
  bool is_checkable_pointer(Address pointer) {
    const auto [entry, is_new] = pointer_checks_.try_emplace(pointer);
    if (is_new) {
      entry->second = pointer == 0 || context_.is_in(pointer, MemoryKind::host) ||
                      trace::find_owner(recording_, pointer, execution_.get_argument_sequence()) != nullptr;
    }
    return entry->second;
  }

  AddressValidity check_access(const sass::EmulatedAccess& access) {
    const std::optional<Address> address = access.address.get_constant();
    if (!address) return AddressValidity::unknown;
    if (emulator_.get_thread().resolve_generic(*address).space != AddressSpace::global) return AddressValidity::unknown;
    if (context_.error_kind != AccessErrorKind::unmapped)
      return is_violation(check_violation(access)) ? AddressValidity::invalid : AddressValidity::valid;

    if (last_mapping_ != nullptr && last_mapping_->shares_page_with(*address)) return AddressValidity::valid;
    budget_ -= std::min(budget_, recording_.get_lifetimes().size() / searched_lifetimes_per_step);
    if (const auto* mapping = trace::find_page_mapping(recording_, *address, execution_.get_run_sequence())) {
      last_mapping_ = mapping;
      return AddressValidity::valid;
    }
    const AddressViolation violation = check_violation(access);
    if (violation == AddressViolation::none) return AddressValidity::valid;
    const bool is_invalid = is_violation(violation) || (access.base && is_checkable_pointer(*access.base));
    return is_invalid ? AddressValidity::invalid : AddressValidity::unknown;
  }

  FaultSpread get_spread(const trace::Work& work) const {
    const std::vector<Sm>& sms = site_.sm->device->sms;
    return {site_.exited_warp_count, std::min<std::uint64_t>(work.grid_size.volume(), sms.size())};
  }

  /// The indices of a launch that finished earlier may have been overwritten, and those of a later one not yet written.
  /// Other data then makes most threads invalid, which would have raised the exception on most SMs.
  void discard_stale_findings() {
    const bool has_isolated_finding = std::ranges::any_of(groups_, [](const LaunchGroup& group) {
      return group.verdict == LaunchVerdict::invalid && !group.is_widespread;
    });
    for (LaunchGroup& group : groups_) {
      const FaultSpread spread = get_spread(group.get_work());
      if (group.is_widespread && !spread.is_widespread() && (has_isolated_finding || spread.is_localized()))
        group.verdict = LaunchVerdict::undecided;
    }
  }

  /// The latest and the earliest launch of each distinct invalid access, latest first.
  std::vector<const LaunchGroup*> list_distinct_findings() const {
    std::map<std::pair<sass::ThreadCoordinates, Address>, std::vector<std::size_t>> indexes_by_access;
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const std::optional<InvalidAccess>& found = groups_[index].found;
      if (found && groups_[index].verdict == LaunchVerdict::invalid)
        indexes_by_access[{found->coordinates, found->access.address.ones}].push_back(index);
    }
    std::set<std::size_t> ends;
    for (const auto& [access, indexes] : indexes_by_access) ends.insert({indexes.front(), indexes.back()});
    std::vector<const LaunchGroup*> findings;
    findings.reserve(ends.size());
    for (const std::size_t index : ends) findings.push_back(&groups_[index]);
    return findings;
  }

  /// Whether the budget ended within a series of launches whose invalid accesses differ, so that its start is unknown.
  bool may_fault_before_searched_launches() const {
    if (groups_.back().search || list_distinct_findings().size() <= 2) return false;
    const auto earliest = std::find_if(groups_.rbegin(), groups_.rend(), [](const LaunchGroup& group) {
      return group.verdict != LaunchVerdict::undecided;
    });
    return earliest->verdict == LaunchVerdict::invalid;
  }

  /// The first launch whose access is invalid whatever memory holds is the last that can have run.
  void discard_later_launches() {
    std::optional<trace::Sequence> first_certain;
    for (const LaunchGroup& group : groups_) {
      if (group.verdict != LaunchVerdict::invalid || group.found.value().access.follows_load) continue;
      const trace::Sequence sequence = group.executions.back().get_run_sequence();
      first_certain = std::min(first_certain.value_or(sequence), sequence);
    }
    if (!first_certain) return;
    for (LaunchGroup& group : groups_) {
      std::erase_if(group.executions,
                    [&](const trace::Execution& execution) { return execution.get_run_sequence() > *first_certain; });
      if (group.executions.empty()) group.verdict = LaunchVerdict::valid;
    }
  }

  std::vector<trace::Execution> list_executions(LaunchVerdict verdict) const {
    std::vector<trace::Execution> executions;
    for (const LaunchGroup& group : groups_) {
      if (group.verdict == verdict)
        executions.insert(executions.end(), group.executions.begin(), group.executions.end());
    }
    trace::sort_latest_first(executions);
    return executions;
  }

  /// Whether a launch that could not be emulated may be the faulting one instead. One invalid index among valid ones
  /// does not arise by chance, so it outweighs other launches from its own line.
  bool has_rival(std::span<const trace::Execution> invalid, std::span<const trace::Execution> undecided) const {
    if (undecided.empty()) return false;
    const auto is_doubtful = [&](const LaunchGroup& group) {
      const bool may_be_stale = group.is_widespread && !get_spread(group.get_work()).is_widespread();
      return group.verdict == LaunchVerdict::invalid && may_be_stale;
    };
    std::vector<trace::Execution> all(invalid.begin(), invalid.end());
    all.insert(all.end(), undecided.begin(), undecided.end());
    return std::ranges::any_of(groups_, is_doubtful) ||
           count_call_sites(recording_, all) != count_call_sites(recording_, invalid);
  }

  LaunchEmulation collect_faults(std::size_t execution_count, bool may_start_earlier) {
    LaunchEmulation result{list_executions(LaunchVerdict::invalid)};
    const std::vector<trace::Execution> undecided = list_executions(LaunchVerdict::undecided);
    const std::vector<const LaunchGroup*> findings = list_distinct_findings();
    if (may_start_earlier || findings.size() > max_emulated_faults || has_rival(result.executions, undecided)) {
      const RecordedStack stack = trace::resolve_stack(recording_, result.executions.back().work->event);
      result.diagnostics = {messages::emulation_inconclusive(locate_call(stack))};
      result.executions.insert(result.executions.end(), undecided.begin(), undecided.end());
      trace::sort_latest_first(result.executions);
      return result;
    }
    for (const LaunchGroup* group : findings) result.faults.push_back(describe_finding(*group));
    result.diagnostics = {messages::found_by_emulation()};
    if (result.executions.size() != execution_count)
      result.diagnostics.push_back(messages::launch_chosen_by_emulation({execution_count}));
    if (std::ranges::any_of(result.faults, [](const EmulatedFault& each) { return each.diagnosis.depends_on_load; }))
      result.diagnostics.push_back(messages::emulation_assumes_memory());
    return result;
  }

  EmulatedFault describe_finding(const LaunchGroup& group) {
    const auto& [coordinates, emulated] = group.found.value();
    EmulatedFault fault{group.executions, coordinates, {.cause = exceptions::cause_of(site_.code), .access = access_}};
    Access& access = *fault.diagnosis.access;
    access.space = AddressSpace::global;
    access.address = emulated.address.ones;
    access.base = emulated.base;
    fault.diagnosis.data_sources = emulated.sources;
    fault.diagnosis.depends_on_load = !emulated.sources.empty();
    select_launch(group);
    const std::vector<PointerArgument> pointers =
        pointer_arguments(evidence_.get_debug_index(), *site_.grid, group.get_work().parameters);
    AccessContext context = context_;
    context.pointers = pointers;
    LaneAccess lane = check_address(context, {emulated.address}, {&emulator_.get_thread()});
    lane.base = emulated.base;
    std::optional<Explanation> explanation = explain_window_access(context, lane);
    if (!explanation) {
      explanation =
          explain_global_access(context, {.address = access.address,
                                          .base = access.base,
                                          .argument = find_argument(context, access.base, emulated.base_parameter),
                                          .is_proved_unmapped = lane.violation == AddressViolation::unmappable,
                                          .depends_on_load = fault.diagnosis.depends_on_load,
                                          .spread = get_spread(group.get_work())});
    }
    fault.diagnosis.explanation = std::move(*explanation);
    return fault;
  }

  /// Without an invalid address, the instruction can still have only one base pointer in every launch.
  LaunchEmulation describe_base(std::vector<trace::Execution> executions) const {
    LaunchEmulation result{std::move(executions)};
    for (const LaunchGroup& group : groups_) {
      const std::optional<Address> base = group.search ? group.search->find_common_base() : std::nullopt;
      if (base.value_or(0) == 0 || context_.error_kind != AccessErrorKind::unmapped ||
          groups_.size() > max_emulated_faults) {
        result.faults.clear();
        break;
      }
      result.faults.push_back({group.executions, std::nullopt, {.access = access_}});
      result.faults.back().diagnosis.access->base = base;
    }
    result.diagnostics = {budget_ == 0                            ? messages::emulation_over_budget()
                          : has_verdict(LaunchVerdict::undecided) ? messages::emulation_lacks_values()
                                                                  : messages::emulation_found_nothing()};
    if (!result.faults.empty()) result.diagnostics.push_back(messages::base_from_emulation());
    return result;
  }

  /// The cost of a search of the allocation history, relative to one emulated instruction.
  static constexpr std::size_t searched_lifetimes_per_step = 64;

  const Evidence& evidence_;
  const trace::Recording& recording_;
  const FaultSite& site_;
  const Access& access_;
  std::uint64_t parameter_offset_;
  sass::Instruction instruction_;
  sass::LaunchEmulator emulator_;
  AccessContext context_;
  IndexScanner scanner_;
  std::size_t budget_ = emulation_budget;
  std::deque<LaunchGroup> groups_;  ///< By their latest execution, latest first.

  // Of the selected launch.
  trace::Execution execution_;
  const trace::Lifetime* last_mapping_ = nullptr;
  std::map<Address, bool> pointer_checks_;
};

}  // namespace

LaunchEmulation emulate_launches(const Evidence& evidence, const FaultSite& site, const Access& access,
                                 std::vector<trace::Execution> executions) {
  const std::optional<AccessErrorKind> error_kind = find_access_error_kind(exceptions::cause_of(site.code));
  const CodeLocation kernel = evidence.get_code_map().kernel(*site.grid);
  const auto layout = kernel ? parameter_layout(*kernel.cubin, *kernel.function) : std::nullopt;
  const bool is_global = access.space == AddressSpace::global || access.space == AddressSpace::generic;
  if (!error_kind || !layout || !is_global || !access.size || executions.empty() ||
      !evidence.find_recording()->has_all_live_allocations()) {
    return {std::move(executions)};
  }
  return LaunchComparison(evidence, site, access, *error_kind, layout->bank_offset).compare(std::move(executions));
}

}  // namespace gpucore
