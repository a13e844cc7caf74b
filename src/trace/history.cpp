#include "trace/history.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "symbols/names/names.hpp"
#include "trace/allocations.hpp"
#include "trace/stacks.hpp"

namespace gpucore::trace {
namespace {

/// An event whose stack has not been resolved yet, which is the costly part.
struct SelectedEvent {
  EventKind kind = EventKind::launch;
  const EventHeader* header = nullptr;
  const Work* work = nullptr;
  const Lifetime* lifetime = nullptr;
};

SelectedEvent select_work(const Work& work) {
  const EventKind transfer = work.event.header.kind == format::RecordKind::copy ? EventKind::copy : EventKind::memset;
  return {work.is_node() ? EventKind::capture : work.is_launch() ? EventKind::launch : transfer, &work.event, &work};
}

RecordedEvent describe_event(const Recording& recording, const SelectedEvent& selected) {
  RecordedEvent event{.kind = selected.kind,
                      .sequence = selected.header->sequence,
                      .stack = resolve_stack(recording, *selected.header)};
  if (selected.lifetime != nullptr) {
    event.address = selected.lifetime->address;
    event.size = selected.lifetime->size;
  } else if (selected.work != nullptr && selected.work->is_launch()) {
    event.kernel = get_kernel_name(recording, *selected.work);
  } else if (selected.work != nullptr) {
    event.address = selected.work->destination;
    event.size = selected.work->size;
  }
  return event;
}

History make_history(const Recording& recording, std::vector<SelectedEvent> events, std::size_t limit) {
  std::ranges::stable_sort(events, {}, [](const SelectedEvent& event) { return event.header->sequence; });
  History history{.omitted_count = events.size() - std::min(events.size(), limit),
                  .has_aged_out = !recording.starts_with_process(),
                  .is_intact = recording.is_intact(),
                  .is_minimised = recording.is_minimised()};
  for (std::size_t i = history.omitted_count; i < events.size(); ++i)
    history.events.push_back(describe_event(recording, events[i]));
  return history;
}

}  // namespace

std::string get_kernel_name(const Recording& recording, const Work& work) {
  return short_name(demangle(recording.get_definitions().read_function(work.function).name));
}

History list_launches(const Recording& recording, std::size_t limit) {
  std::vector<SelectedEvent> events;
  for (const Work& work : recording.get_work()) {
    if (work.is_launch() && !work.is_node()) events.push_back(select_work(work));
  }
  for (const format::GraphEvent& event : recording.get_graph_events()) {
    if (event.operation == format::GraphOperation::launch) events.push_back({EventKind::graph_launch, &event.event});
  }
  return make_history(recording, std::move(events), limit);
}

History list_address_events(const Recording& recording, Address address, std::size_t limit) {
  std::vector<SelectedEvent> events;
  std::vector<const Lifetime*> owners;
  for (const Lifetime& lifetime : recording.get_lifetimes()) {
    if (!lifetime.contains(address) || lifetime.kind == format::AllocationKind::reservation) continue;
    owners.push_back(&lifetime);
    events.push_back({EventKind::allocate, &lifetime.allocated, nullptr, &lifetime});
    if (lifetime.freed) events.push_back({EventKind::free, &*lifetime.freed, nullptr, &lifetime});
  }
  for (const Work& work : recording.get_work()) {
    // A freed owner still counts until the next one, so that a use after the free is listed.
    const auto next = std::ranges::upper_bound(owners, work.event.sequence, {},
                                               [](const Lifetime* owner) { return owner->allocated.sequence; });
    const Lifetime* owner = next != owners.begin() ? *std::prev(next) : nullptr;
    if (owner != nullptr ? is_given_range(work, owner->address, owner->size) : is_given_range(work, address, 1))
      events.push_back(select_work(work));
  }
  History history = make_history(recording, std::move(events), limit);
  history.address = address;
  return history;
}

std::vector<RecordedEvent> list_last_uses(const Recording& recording, const Lifetime& buffer, Sequence sequence,
                                          std::size_t limit) {
  std::vector<RecordedEvent> uses;
  std::set<std::tuple<DefinitionId, DefinitionId, DefinitionId>> calls;
  const std::vector<Work>& all_work = recording.get_work();
  for (auto work = all_work.rbegin(); work != all_work.rend() && uses.size() < limit; ++work) {
    if (work->event.sequence < buffer.allocated.sequence) break;
    if (work->event.sequence < sequence && is_given_range(*work, buffer.address, buffer.size) &&
        calls.emplace(work->function, work->event.python_stack, work->event.native_stack).second) {
      uses.push_back(describe_event(recording, select_work(*work)));
    }
  }
  return uses;
}

}  // namespace gpucore::trace
