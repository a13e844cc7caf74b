#include "replay/memory_log.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "replay/thread_state.hpp"

namespace gpucore::sass {
namespace {

/// Each round resolves one more level of pointer indirection.
constexpr unsigned max_round_count = 8;

constexpr std::size_t max_source_count = 2;

using Kind = MemoryEvent::Kind;

/// One round of MemoryLog::link_loads().
class LoadLinker {
 public:
  LoadLinker(std::span<const MemoryEvent> events, Solution& solution, const Thread& thread, MemoryTrust trust,
             WriterSearch& writers)
      : events_(events), solution_(solution), thread_(thread), trust_(trust), writers_(writers) {}

  /// Returns false if a later round may derive more from the event.
  bool link_event(std::size_t index, bool is_required) {
    const MemoryEvent& event = events_[index];
    const auto location = find_event_location(event, solution_, thread_);
    if (!location || solution_[event.word.guard.id].get_constant() != 1) return false;
    const bool is_local = location->space == AddressSpace::local;
    const bool is_constant = location->space == AddressSpace::constant;
    if (!is_local && (event.kind == Kind::store || !is_required)) return true;
    if (!is_local && !is_constant && trust_ == MemoryTrust::thread_private) return true;

    if (event.kind == Kind::load && is_local) {
      const Writer earlier = find_writer(index, *location, false);
      if (earlier.overlap == Overlap::same) {
        solution_.add_equality(event.value.id, earlier.event->value.id);
        has_added_constraint_ = true;
      }
    }
    if (solution_[event.value.id].is_known()) return true;
    const Overlap later = is_constant ? Overlap::none : find_writer(index, *location, true).overlap;
    if (later != Overlap::none) return later != Overlap::possible;
    if (const auto value = read_memory_word(thread_, *location, event.word.bank, event.word.size)) {
      solution_.add_constraint(event.value.id, KnownBits::make_constant(*value));
      has_added_constraint_ = true;
    }
    return true;
  }

  bool has_added_constraint() const { return has_added_constraint_; }

 private:
  Writer find_writer(std::size_t index, SpaceAddress location, bool is_later) {
    if (!std::exchange(has_resolved_writes_, true)) writers_.resolve_writes(events_, solution_, thread_);
    // MemoryTrust::unchanged ignores possible later writes. A possible earlier write always blocks forwarding.
    const WriterQuery later = trust_ >= MemoryTrust::unchanged ? WriterQuery::known_later : WriterQuery::later;
    return writers_.find_writer(index, location, is_later ? later : WriterQuery::earlier);
  }

  std::span<const MemoryEvent> events_;
  Solution& solution_;
  const Thread& thread_;
  MemoryTrust trust_;
  WriterSearch& writers_;
  bool has_resolved_writes_ = false;
  bool has_added_constraint_ = false;
};

}  // namespace

void MemoryLog::add_event(const MemoryEvent& event) {
  if (event.kind == Kind::clobber && !events_.empty() && events_.back().kind == Kind::clobber) return;
  if (event.kind == Kind::load) load_indexes_.push_back(events_.size());
  events_.push_back(event);
}

void MemoryLog::link_loads(Solution& solution, const Thread& thread, MemoryTrust trust,
                           const std::vector<bool>& is_required) const {
  if (!linked_indexes_) {
    linked_indexes_.emplace();
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const MemoryEvent& event = events_[index];
      const bool may_be_local = event.word.space == AddressSpace::local || event.word.space == AddressSpace::generic;
      const bool is_required_load =
          event.kind == Kind::load && event.step < is_required.size() && is_required[event.step];
      if (event.kind != Kind::clobber && (may_be_local || is_required_load)) linked_indexes_->push_back(index);
    }
  }
  std::vector<std::size_t> pending = *linked_indexes_;
  for (unsigned round = 0; round < max_round_count; ++round) {
    if (searches_.size() == round) searches_.emplace_back();
    LoadLinker linker(events_, solution, thread, trust, searches_[round]);
    std::erase_if(pending, [&](std::size_t index) {
      const std::size_t step = events_[index].step;
      return linker.link_event(index, step < is_required.size() && is_required[step]);
    });
    if (!linker.has_added_constraint() || !solution.propagate_constraints()) return;
  }
}

std::vector<std::pair<const MemoryEvent*, const MemoryEvent*>> MemoryLog::find_staged_loads() const {
  std::vector<std::pair<const MemoryEvent*, const MemoryEvent*>> pairs;
  std::vector<const MemoryEvent*> stores;
  for (const MemoryEvent& event : events_) {
    if (event.kind == Kind::store && event.word.space == AddressSpace::generic) stores.clear();
    if (event.kind == Kind::clobber || event.word.space != AddressSpace::shared) continue;
    if (event.kind == Kind::store) {
      if (!stores.empty() && stores.front()->step != event.step) stores.clear();
      stores.push_back(&event);
      continue;
    }
    for (const MemoryEvent* store : stores) {
      if (store->word.size == event.word.size) pairs.emplace_back(&event, store);
    }
  }
  return pairs;
}

const MemoryEvent* MemoryLog::find_load(VariableId id) const {
  const auto index =
      std::ranges::lower_bound(load_indexes_, id, {}, [&](std::size_t i) { return events_[i].value.id; });
  return index != load_indexes_.end() && events_[*index].value.id == id ? &events_[*index] : nullptr;
}

Term MemoryLog::find_common_source(VariableId id) const {
  const MemoryEvent* load = find_load(id);
  if (load == nullptr || load->word.space == AddressSpace::local) return {};
  return load->word.address;
}

LoadDependences MemoryLog::find_dependences(Term term, const Solution& solution, const Thread& thread) const {
  LoadDependences dependences;
  if (load_indexes_.empty()) return dependences;
  std::vector<bool> is_visited(term.id + 1);
  std::vector<const MemoryEvent*> loads;
  boost::container::small_vector<VariableId, 32> pending{term.id};
  while (!pending.empty()) {
    const VariableId id = pending.back();
    pending.pop_back();
    if (is_visited[id] || term.system->get_bits()[id].is_known()) continue;
    is_visited[id] = true;
    const auto [relation, a, b, c] = term.system->get_definition(id);
    if (relation == Relation::input) {
      if (const MemoryEvent* load = find_load(id)) loads.push_back(load);
    } else if (relation == Relation::select || relation == Relation::phi) {
      const auto condition = solution[a].get_constant();
      if (relation == Relation::phi ? condition == 1 : condition != 0) pending.push_back(b);
      if (condition != 1) pending.push_back(c);
    } else {
      pending.push_back(a);
      pending.push_back(b);
    }
  }
  std::ranges::sort(loads, std::greater{});
  unsigned size = 0;
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const MemoryWord& word = loads[i]->word;
    size += word.size;
    const auto address = solution[word.address].get_constant();
    const AddressSpace space = address ? resolve_address(thread, word.space, *address).space : word.space;
    dependences.has_load |= space == AddressSpace::global || space == AddressSpace::shared;
    const bool is_lowest_word = i + 1 == loads.size() || loads[i + 1]->step != loads[i]->step;
    if (is_lowest_word && (space == AddressSpace::global || space == AddressSpace::generic) &&
        dependences.global_loads.size() < max_source_count) {
      dependences.global_loads.emplace_back(word.address, size);
    }
    if (is_lowest_word) size = 0;
  }
  return dependences;
}

}  // namespace gpucore::sass
