#include "analysis/attribution/lane_classifier.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "analysis/attribution/address_distances.hpp"
#include "formats/address_spaces.hpp"
#include "messages/catalog/attribution.hpp"
#include "trace/launch_match.hpp"

namespace gpucore {
namespace {

using namespace address_format;

bool has_loaded_zeros(const LaneAccess& lane) {
  const auto& words = lane.replay->results;
  return !words.empty() && std::ranges::all_of(words, [](sass::KnownBits word) { return word.get_constant() == 0; });
}

class LaneClassifier {
 public:
  LaneClassifier(const AccessContext& context, std::vector<LaneAccess> lanes)
      : context_(context),
        result_{std::move(lanes)},
        may_have_repeated_(has_lane([](const LaneAccess& lane) { return lane.replay->may_have_repeated; })) {}

  LaneClassification classify() && {
    discount_late_mappings();
    mark_valid_by_address();
    if (context_.error_kind != AccessErrorKind::misaligned) mark_valid_by_loaded_data();
    if (attribute_by_violation() || attribute_by_elimination() || attribute_by_distance() || attribute_by_agreement()) {
      result_.representative_index = result_.find_first_lane(Verdict::guilty);
      describe_other_lanes();
      describe_faulting_lane(result_.lanes[*result_.representative_index]);
    } else {
      leave_unattributed();
    }
    return std::move(result_);
  }

 private:
  bool is_page_fault() const { return context_.error_kind == AccessErrorKind::unmapped; }
  bool is_decided_by_page() const { return is_page_fault() || context_.error_kind == AccessErrorKind::wrong_space; }
  bool can_prove_violation() const { return context_.has_complete_map() || !is_page_fault(); }
  bool has_lane(auto predicate) const { return std::ranges::any_of(result_.lanes, predicate); }
  std::size_t count_candidates() const { return result_.count_lanes(Verdict::candidate); }
  void add_evidence(Diagnostic diagnostic) { result_.evidence.push_back(std::move(diagnostic)); }

  LaneList filter_candidates(auto predicate) {
    LaneList lanes;
    for (LaneAccess& lane : result_.lanes) {
      if (lane.is_candidate() && predicate(lane)) lanes.push_back(&lane);
    }
    return lanes;
  }

  LaneList get_candidates() {
    return filter_candidates([](const LaneAccess&) { return true; });
  }

  static bool has_valid_address(const LaneAccess& lane) { return lane.violation == AddressViolation::none; }

  /// If every address is mapped though one lane did fault, a page that the host mapped while the kernel was pending
  /// clears no lane.
  void discount_late_mappings() {
    const trace::Recording* recording = context_.evidence->find_recording();
    if (recording == nullptr || !recording->is_intact() || !is_page_fault() || !can_eliminate() ||
        !std::ranges::all_of(get_candidates(), [](const LaneAccess* lane) { return has_valid_address(*lane); })) {
      return;
    }
    std::map<Address, bool> late_pages;
    for (LaneAccess* lane : filter_candidates([](const LaneAccess& each) { return each.address.is_known(); })) {
      const auto [page, is_new] = late_pages.try_emplace(lane->address.ones / large_page_size);
      if (is_new) page->second = trace::is_mapped_after_submission(*recording, lane->address.ones);
      if (page->second) lane->violation = AddressViolation::undecided;
    }
  }

  void mark_valid_by_address() {
    const LaneList valid = filter_candidates(has_valid_address);
    for (LaneAccess* lane : valid) lane->verdict = Verdict::innocent;
    valid_address_count_ = valid.size();
  }

  /// A lane that loaded data is valid, and so is every lane in the same page.
  void mark_valid_by_loaded_data() {
    const LaneList loaded = filter_candidates(
        [&](const LaneAccess& lane) { return is_page_fault() && lane.has_executed() && lane.has_loaded_data(); });
    const LaneList valid = filter_candidates([&](const LaneAccess& lane) {
      return lane.has_loaded_data() || std::ranges::any_of(loaded, [&](const LaneAccess* other) {
               return are_in_one_page(lane.address, other->address, small_page_size);
             });
    });
    if (valid.size() == count_candidates()) return;
    for (LaneAccess* lane : valid) lane->verdict = Verdict::innocent;
    loaded_data_count_ = valid.size();
  }

  /// The dump's map can lack memory of the host or of a peer GPU. That matters only if nothing shows that the lane's
  /// buffer is on this device.
  bool may_access_external_memory(const LaneAccess& lane) const {
    if (lane.violation != AddressViolation::unmapped) return false;
    if (!context_.has_complete_map()) return false;  // the recording has all memory that was allocated through CUDA
    if (lane.base) {
      return !context_.is_in(*lane.base, MemoryKind::device) && !context_.is_in(*lane.base, MemoryKind::unmapped);
    }
    return valid_address_count_ == 0 || are_unmapped_lanes_scattered();
  }

  bool are_unmapped_lanes_scattered() const {
    const auto first = std::ranges::find(result_.lanes, AddressViolation::unmapped, &LaneAccess::violation);
    return has_lane([&](const LaneAccess& lane) {
      return lane.is_candidate() && lane.violation == AddressViolation::unmapped &&
             !are_in_one_page(lane.address, first->address, large_page_size);
    });
  }

  bool attribute_by_violation() {
    const LaneList invalid = filter_candidates(
        [&](const LaneAccess& lane) { return is_violation(lane.violation) && !may_access_external_memory(lane); });
    const bool has_invalid_base =
        has_lane([](const LaneAccess& lane) { return lane.violation == AddressViolation::invalid_base; });
    const bool is_proved = can_prove_violation() || (invalid.size() == count_candidates() && is_sole_target_recorded());
    return mark_faulting(invalid, is_proved && !has_invalid_base);
  }

  /// Whether the faulting lane can have exited since the fault.
  bool may_lack_faulting_lane() const {
    const auto valid_count = static_cast<unsigned>(std::popcount(context_.warp->valid_lanes));
    const bool is_complete = result_.lanes.size() == valid_count &&
                             (valid_count == lanes_per_warp || valid_count == context_.get_grid().block_size.volume());
    return !is_complete && !context_.was_stalled &&
           !has_lane([](const LaneAccess& lane) { return lane.has_executed() && !lane.replay->passed_branch; });
  }

  /// Whether the invalid access must be among the replayed ones.
  bool can_eliminate() const { return !may_have_repeated_ && !may_lack_faulting_lane(); }

  /// Whether all of `lanes` fault if one does.
  bool have_same_target(const LaneList& lanes) const {
    return std::ranges::all_of(lanes, [&](const LaneAccess* lane) {
      if (lane == lanes.front()) return true;
      if (is_decided_by_page()) return access_same_page(*lane, *lanes.front());
      return lane->address.is_known() && lane->address == lanes.front()->address;
    });
  }

  bool has_assumed_lane() const {
    return has_lane([](const LaneAccess& lane) { return lane.replay->is_assumed; });
  }

  /// Whether a recording proves the candidates faulting without a complete map: every other lane's address is in a live
  /// allocation, and they share one page that is in none.
  bool is_sole_target_recorded() {
    const trace::Recording* recording = context_.evidence->find_recording();
    if (recording == nullptr || !recording->is_intact() || loaded_data_count_ != 0) return false;
    const LaneList candidates = get_candidates();
    return !candidates.empty() && candidates.front()->address.is_known() && can_eliminate() &&
           have_same_target(candidates) && !has_assumed_lane();
  }

  /// Whether a whole warp indexes an argument by one unavailable value, and loads no other part of the address. Its
  /// lanes are then as near to each other in every iteration.
  bool do_lanes_share_index() const {
    if (count_candidates() != lanes_per_warp) return false;
    const sass::LaneReplay& first = *result_.lanes.front().replay;
    return first.missing_data && !has_lane([&](const LaneAccess& lane) {
             const auto& missing = lane.replay->missing_data;
             return !lane.has_executed() || !lane.base || !missing || missing->sources != first.missing_data->sources ||
                    lane.replay->accesses[context_.access_index].sources !=
                        first.accesses[context_.access_index].sources;
           });
  }

  bool attribute_by_elimination() {
    const LaneList candidates = get_candidates();
    if (candidates.empty() || !(can_eliminate() || do_lanes_share_index()) || !have_same_target(candidates))
      return false;
    const bool is_proved =
        (can_eliminate() && loaded_data_count_ == 0 && can_prove_violation() && !has_assumed_lane()) ||
        is_sole_target_recorded();
    if (!mark_faulting(candidates, is_proved)) return false;
    if (candidates.size() > 1) {
      const Phrase target = make_phrase(is_decided_by_page() ? messages::target_page() : messages::target_address());
      add_evidence(valid_address_count_ + loaded_data_count_ == 0
                       ? messages::all_lanes_same_target({candidates.size()}, target)
                       : messages::remaining_lanes_same_target({candidates.size()}, target));
    }
    return true;
  }

  LaneSelection select_by_distance() {
    const LaneList candidates = get_candidates();
    if (context_.error_kind == AccessErrorKind::outside_window && context_.get_access().space == AddressSpace::global)
      return select_outliers(context_, result_.lanes, candidates);
    if (!is_page_fault()) {
      return {filter_candidates([&](const LaneAccess& lane) { return is_far_below_stack(context_, lane); }),
              messages::far_below_stack()};
    }
    LaneSelection selection = select_outliers(context_, result_.lanes, candidates);
    if (selection.lanes.empty() && can_eliminate()) selection = select_farthest(candidates);
    if (selection.lanes.empty()) selection = select_at_page_boundary(context_, candidates);
    if (selection.lanes.empty() && can_eliminate()) selection = select_by_low_word(candidates);
    if (selection.lanes.empty() && can_eliminate()) {
      selection = {
          filter_candidates([](const LaneAccess& lane) { return lane.violation == AddressViolation::unmapped; }),
          messages::outside_memory_map()};
    }
    if (selection.lanes.empty()) selection = select_outside_buffer(context_.get_grid(), candidates);
    if (selection.lanes.empty()) selection = select_far_below_base(context_, candidates);
    return selection;
  }

  bool attribute_by_distance() {
    const LaneSelection selection = select_by_distance();
    if (!mark_faulting(selection.lanes, false)) return false;
    add_evidence(*selection.evidence);
    for (LaneAccess* lane : selection.lanes) {
      if (!lane->base) lane->base = selection.base;
    }
    if (selection.are_others_valid) {
      for (LaneAccess* lane : filter_candidates(is_located)) lane->verdict = Verdict::innocent;
    }
    return true;
  }

  /// Whether every candidate holds a known, invalid address in one page, though none is known to have used it.
  bool do_candidates_agree() {
    const LaneList candidates = get_candidates();
    return candidates.size() > 1 && unconfirmed_count_ == candidates.size() && have_same_target(candidates) &&
           std::ranges::all_of(candidates, [](const LaneAccess* lane) { return lane->address.is_known(); });
  }

  bool attribute_by_agreement() {
    if (!context_.is_address_block_local || !do_candidates_agree()) return false;
    add_evidence(messages::candidates_computed_address({count_candidates()}));
    for (LaneAccess* lane : get_candidates()) lane->verdict = Verdict::guilty;
    result_.certainty = Certainty::likely;
    return true;
  }

  /// In a lane that did not execute the instruction, the address registers can hold anything. That is excluded if the
  /// lane passed no branch since, if replay has identified the lanes of that kind, or if the address is near its base.
  bool may_hold_stale_address(const LaneAccess& lane) const {
    if (!lane.replay->passed_branch || context_.was_stalled || (can_eliminate() && count_candidates() == 1))
      return false;
    const bool are_all_known =
        !has_lane([](const LaneAccess& other) { return other.is_candidate() && !other.address.is_known(); });
    if (are_all_known && result_.count_lanes(Verdict::not_involved) > 1) return false;
    return lane.base ? !is_derived_from_base(context_, lane) : is_page_fault() || count_candidates() != 1;
  }

  /// Of the lanes with an `invalid` address, marks those that executed the instruction, or else the only one that may
  /// have. Returns false if that leaves none.
  bool mark_faulting(const LaneList& invalid, bool is_proved) {
    LaneList faulting = invalid;
    std::erase_if(faulting, [](const LaneAccess* lane) { return !lane->has_executed(); });
    if (faulting.empty()) {
      faulting = invalid;
      std::erase_if(faulting, [&](const LaneAccess* lane) { return may_hold_stale_address(*lane); });
      if (faulting.size() != 1) {
        unconfirmed_count_ = std::max(unconfirmed_count_, invalid.size());
        return false;
      }
      is_proved = is_proved && count_candidates() == 1 && can_eliminate();
    }
    for (LaneAccess* lane : faulting) lane->verdict = Verdict::guilty;
    result_.certainty = is_proved && !faulting.front()->replay->is_assumed ? Certainty::exact : Certainty::likely;
    return true;
  }

  Diagnostic describe_valid_addresses() const {
    switch (context_.error_kind) {
      case AccessErrorKind::misaligned: return messages::lanes_aligned({valid_address_count_});
      case AccessErrorKind::outside_window: return messages::lanes_in_bounds({valid_address_count_});
      default: return messages::lanes_mapped({valid_address_count_});
    }
  }

  void describe_other_lanes() {
    const std::size_t faulting_count = result_.count_lanes(Verdict::guilty);
    const std::size_t uninvolved_count = result_.count_lanes(Verdict::not_involved);
    std::vector<Diagnostic> groups;
    if (faulting_count > 1 && result_.evidence.empty())
      groups.push_back(messages::lanes_faulting({faulting_count - 1}));
    if (valid_address_count_ != 0) groups.push_back(describe_valid_addresses());
    if (loaded_data_count_ != 0) groups.push_back(messages::lanes_loaded_data({loaded_data_count_}));
    if (uninvolved_count != 0) groups.push_back(messages::lanes_not_involved({uninvolved_count}));
    if (count_candidates() != 0) groups.push_back(messages::lanes_undecided({count_candidates()}));
    if (!groups.empty()) add_evidence(messages::other_lanes({std::move(groups)}));
    if (context_.get_access().type == AccessType::atomic && uninvolved_count != 0 &&
        uninvolved_count + 1 == result_.lanes.size() && !context_.instruction->guard.is_true()) {
      add_evidence(messages::atomics_may_be_merged());
    }
  }

  void describe_faulting_lane(const LaneAccess& lane) {
    if (result_.lanes.size() == 1) add_evidence(messages::only_remaining_thread());
    if (context_.error_kind != AccessErrorKind::misaligned && result_.certainty == Certainty::likely &&
        has_loaded_zeros(lane)) {
      add_evidence(messages::load_returned_zeros());
    }
    if (lane.replay->is_assumed) add_evidence(messages::replay_assumptions());
    if (lane.replay->is_speculative) add_evidence(messages::branch_assumed());
  }

  void leave_unattributed() {
    if (do_candidates_agree()) result_.representative_index = result_.find_first_lane(Verdict::candidate);
    if (may_have_repeated_ || count_candidates() == 0) {
      // The recovered addresses can belong to a later iteration than the fault, so they exclude no lane.
      for (LaneAccess& lane : result_.lanes) {
        if (lane.verdict == Verdict::innocent) lane.verdict = Verdict::candidate;
      }
    }
    result_.has_unconfirmed_lanes = unconfirmed_count_ != 0;
    add_evidence(explain_unknown_lane());
  }

  Diagnostic explain_unknown_lane() {
    if (unconfirmed_count_ != 0) return messages::participation_unknown({unconfirmed_count_});
    const LaneList unknown = filter_candidates([](const LaneAccess& lane) { return !lane.address.is_known(); });
    if (!unknown.empty() && unknown.front()->replay->unavailable_reason) {
      return messages::addresses_unavailable(make_phrase(unknown.front()->replay->unavailable_reason));
    }
    if (may_have_repeated_) return messages::instruction_may_have_repeated();
    return may_lack_faulting_lane() ? messages::faulting_thread_may_have_exited() : messages::no_outlier();
  }

  const AccessContext& context_;
  LaneClassification result_;
  bool may_have_repeated_;
  std::size_t valid_address_count_ = 0;  ///< Lanes that their addresses prove valid.
  std::size_t loaded_data_count_ = 0;    ///< Lanes that loaded data proves valid.
  std::size_t unconfirmed_count_ = 0;    ///< Lanes with an invalid address that may not have used it.
};

}  // namespace

std::size_t LaneClassification::count_lanes(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(lanes, verdict, &LaneAccess::verdict));
}

std::optional<std::size_t> LaneClassification::find_first_lane(Verdict verdict) const {
  const auto found = std::ranges::find(lanes, verdict, &LaneAccess::verdict);
  return found != lanes.end() ? std::optional<std::size_t>(found - lanes.begin()) : std::nullopt;
}

LaneClassification classify_lanes(const AccessContext& context, std::vector<LaneAccess> lanes) {
  return LaneClassifier(context, std::move(lanes)).classify();
}

}  // namespace gpucore
