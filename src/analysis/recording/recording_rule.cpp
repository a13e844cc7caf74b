#include "analysis/recording/recording_rule.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "analysis/recording/launch_description.hpp"
#include "messages/catalog/recording.hpp"
#include "symbols/names/names.hpp"
#include "trace/allocations.hpp"
#include "trace/history.hpp"
#include "trace/stacks.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_earlier_allocations = 16;
constexpr std::size_t max_last_uses = 5;

/// A launch cannot have faulted on an address that was mapped when it ran, if it was unmapped for another.
void remove_valid_executions(const trace::Recording& recording, Address address,
                             std::vector<trace::Execution>& executions) {
  for (const trace::Sequence sequence : {executions.back().get_run_sequence(), executions.front().get_run_sequence()}) {
    const trace::Lifetime* mapping = trace::find_mapping(recording, address, sequence);
    if (mapping == nullptr || mapping->kind != recording_format::AllocationKind::device) continue;
    const auto is_valid = [&](const trace::Execution& execution) {
      return mapping->is_live_at(execution.get_run_sequence());
    };
    if (!std::ranges::all_of(executions, is_valid)) std::erase_if(executions, is_valid);
  }
}

/// If `address` was mapped only between two replays of the graph of `execution`, the fault is of an earlier replay
/// than the last. Returns `execution` as of that one.
trace::Execution select_faulting_replay(const trace::Recording& recording, trace::Execution execution,
                                        Address address) {
  if (execution.last_replay == nullptr) return execution;
  const trace::Lifetime* mapping = trace::find_mapping(recording, address, execution.get_run_sequence());
  for (const recording_format::GraphEvent& replay : std::views::reverse(recording.get_graph_events())) {
    const trace::Sequence sequence = replay.event.sequence;
    if (mapping == nullptr ||
        sequence < std::max(execution.first_replay->event.sequence, execution.get_argument_sequence()))
      break;
    if (replay.operation != recording_format::GraphOperation::launch || replay.graph != execution.last_replay->graph ||
        sequence > mapping->allocated.sequence) {
      continue;
    }
    mapping = trace::find_mapping(recording, address, sequence);
    if (mapping != nullptr) continue;
    recording.mark_used(replay.event);
    execution.last_replay = &replay;
  }
  return execution;
}

bool is_same_buffer_diagnosis(const trace::Recording& recording, const BufferDiagnosis& first,
                              const BufferDiagnosis& second) {
  if (first.explanation.root_causes != second.explanation.root_causes) return false;
  if (first.buffer == nullptr || second.buffer == nullptr) return first.buffer == second.buffer;
  return trace::is_same_call_site(trace::resolve_stack(recording, first.buffer->allocated),
                                  trace::resolve_stack(recording, second.buffer->allocated));
}

void add_buffer(const trace::Recording& recording, const std::vector<trace::Execution>& executions,
                const AccessFacts& access, RecordingDiagnosis& result) {
  const std::optional<Address> target = access.address ? access.address : access.base;
  const trace::Execution latest = target && !access.is_misaligned
                                      ? select_faulting_replay(recording, executions.front(), *target)
                                      : executions.front();
  BufferDiagnosis diagnosis = diagnose_buffer(recording, latest, access);
  if (executions.size() > 1 &&
      !is_same_buffer_diagnosis(recording, diagnosis, diagnose_buffer(recording, executions.back(), access))) {
    return;
  }
  result.explanation = std::move(diagnosis.explanation);
  if (diagnosis.buffer != nullptr) {
    const trace::Sequence end = diagnosis.is_freed ? std::numeric_limits<trace::Sequence>::max() : 0;
    result.allocation = trace::describe_lifetime(recording, *diagnosis.buffer, end);
  }
  if (!access.address) return;
  for (const trace::Lifetime* owner :
       trace::list_owners(recording, *access.address, latest.get_run_sequence(), max_earlier_allocations)) {
    if (owner != diagnosis.buffer)
      result.earlier_allocations.push_back(trace::describe_lifetime(recording, *owner, latest.get_run_sequence()));
  }
}

std::optional<std::uint64_t> compute_element_index(const IndexLoad& load, const trace::Lifetime& buffer) {
  return load.size.value_or(0) != 0 ? std::optional((load.address - buffer.address) / *load.size) : std::nullopt;
}

/// The buffers of a framework's pool are not recorded, so this one is known only from the nearest argument before
/// `load`. Of the calls that were given it, only the last is sure to have meant the same buffer.
std::optional<IndexSource> describe_pooled_index_source(const trace::Recording& recording,
                                                        const trace::Execution& execution, const IndexLoad& load) {
  const trace::Lifetime* region = trace::find_mapping(recording, load.address, execution.get_argument_sequence());
  if (region == nullptr || !load.is_from_argument || !load.value) return std::nullopt;
  trace::Lifetime buffer{.allocated = region->allocated};
  for (const trace::PointerWord& word : trace::list_pointer_words(*execution.work)) {
    if (region->contains(word.value) && word.value <= load.address)
      buffer.address = std::max(buffer.address, word.value);
  }
  if (buffer.address == 0) return std::nullopt;
  buffer.size = load.address - buffer.address + 1;
  IndexSource source{.allocation = {trace::describe_lifetime(recording, *region, 0).kind, buffer.address},
                     .value = load.value,
                     .last_uses = trace::list_last_uses(recording, buffer, execution.get_run_sequence(), 1)};
  source.element_index = compute_element_index(load, buffer);
  return source;
}

std::optional<IndexSource> describe_index_source(const trace::Recording& recording, const trace::Execution& execution,
                                                 const IndexLoad& load) {
  if (const std::optional<Symbol>& variable = load.variable) {
    const trace::Lifetime range{.address = variable->address, .size = variable->size};
    return IndexSource{{.address = range.address, .size = range.size},
                       compute_element_index(load, range),
                       load.value,
                       trace::list_last_uses(recording, range, execution.get_run_sequence(), max_last_uses),
                       demangle(variable->name)};
  }
  const trace::Lifetime* buffer = find_argument_buffer(recording, load.address, execution);
  if (buffer == nullptr) return describe_pooled_index_source(recording, execution, load);
  const bool is_freed = is_freed_before(recording, *buffer, execution);
  IndexSource source{
      .allocation = trace::describe_lifetime(recording, *buffer, is_freed ? execution.get_run_sequence() : 0),
      .value = load.value,
      .last_uses = trace::list_last_uses(recording, *buffer, execution.get_run_sequence(), max_last_uses)};
  source.element_index = compute_element_index(load, *buffer);
  return source;
}

bool is_same_work(const trace::Work& first, const trace::Work& second) {
  return first.is_launch() && first.function == second.function && first.grid_size == second.grid_size &&
         first.block_size == second.block_size && std::ranges::equal(first.parameters, second.parameters);
}

}  // namespace

const trace::Work* find_common_work(std::span<const trace::Execution> executions) {
  const trace::Work* latest = executions.front().work;
  const auto is_same = [&](const trace::Execution& other) { return is_same_work(*latest, *other.work); };
  return std::ranges::all_of(executions, is_same) ? latest : nullptr;
}

RecordingDiagnosis diagnose_with_recording(const trace::Recording& recording, std::vector<trace::Execution> executions,
                                           const std::optional<AccessFacts>& access,
                                           std::optional<IndexLoad> index_load) {
  RecordingDiagnosis result;
  if (!recording.is_intact() || executions.empty()) {
    result.explanation.diagnostics.push_back(recording.is_intact() ? messages::launch_not_recorded()
                                                                   : messages::recording_not_intact());
    return result;
  }
  if (access && access->address && !access->is_misaligned)
    remove_valid_executions(recording, *access->address, executions);
  const trace::Execution& latest = executions.front();
  result.launch = describe_launch(recording, executions);
  result.work = find_common_work(executions);
  if (access && (executions.size() == 1 || result.work != nullptr)) add_buffer(recording, executions, *access, result);

  if (const std::size_t site_count = result.launch->candidates.size(); site_count != 0) {
    result.explanation.diagnostics.push_back(messages::ambiguous_launch({site_count}));
    return result;
  }
  const std::vector<RootCause>& causes = result.explanation.root_causes;
  const bool is_searchable = access && access->search_index && result.allocation && !causes.empty() &&
                             causes.front() == RootCause::invalid_index;
  if (!index_load && is_searchable) index_load = access->search_index(latest, *result.allocation);
  if (index_load) result.index_source = describe_index_source(recording, latest, *index_load);
  if (result.index_source && index_load && index_load->is_from_search)
    result.explanation.diagnostics.push_back(messages::index_from_search());
  if (executions.size() > 1 && (result.allocation || result.index_source)) {
    for (const trace::Execution& execution : executions) trace::mark_execution_used(recording, execution);
    result.explanation.diagnostics.push_back(messages::equal_launches({executions.size()}));
  }
  return result;
}

}  // namespace gpucore
