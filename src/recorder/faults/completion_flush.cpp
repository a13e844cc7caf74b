#include "recorder/faults/completion_flush.hpp"

#include <algorithm>

#include "recorder/faults/fault_flush.hpp"

namespace gpucore::recorder {
namespace {

/// A value of Recorder::submission_count.
using SubmissionNumber = std::uint64_t;

/// The driver does not finish the empty kernel while it writes a dump. Otherwise only a kernel that fills the GPU, and
/// may wait for this thread, holds it up.
constexpr long completion_flush_timeout_us = 10'000'000;

/// Streams with equal indexes share an entry, which can cause an unneeded flush.
struct alignas(64) StreamActivity {
  std::atomic<std::uint64_t> key;  ///< Of the stream that was given `last_kernel`.
  std::atomic<ContextState*> context;
  std::atomic<SubmissionNumber> last_kernel;
  std::atomic<SubmissionNumber> last_dependency;  ///< The latest kernel that the stream waits for through an event.
  std::atomic<std::uint64_t> flush_stamp;         ///< The hash of the key and of the submission that was last flushed.

  SubmissionNumber get_last_submission() const { return std::max(last_kernel.load(), last_dependency.load()); }

  /// Returns false if the previous call had the same arguments.
  bool mark_flushed(std::uint64_t stream_key, SubmissionNumber submission) {
    const std::uint64_t stamp = combine_hash(combine_hash(0, stream_key), submission);
    return submission != 0 && flush_stamp != stamp && flush_stamp.exchange(stamp) != stamp;
  }
};
constinit std::array<StreamActivity, 256> stream_activities{};

/// The last cuEventRecord of an event.
struct EventRecord {
  Handle event;
  ContextState* context;
  std::uint64_t stream_key;
  SubmissionNumber process_submission;  ///< The process's latest kernel at that time.
  SubmissionNumber stream_submission;   ///< The latest kernel that the event is known to follow.
  bool is_flushed;
};
/// A direct-mapped cache, guarded by the recorder's lock.
constinit std::array<EventRecord, 1024> event_records{};

/// The handles of the default streams stand for one stream in each context, or in each context and thread.
std::uint64_t make_stream_key(const ContextState* context, Handle stream) {
  const std::uint64_t thread =
      stream == format::per_thread_stream ? reinterpret_cast<std::uintptr_t>(&this_thread) * hash_multiplier : 0;
  return stream > format::per_thread_stream ? stream : reinterpret_cast<std::uintptr_t>(context) + stream + thread;
}

StreamActivity& get_stream_activity(std::uint64_t key) {
  return stream_activities[combine_hash(0, key) % stream_activities.size()];
}

EventRecord& get_event_record(Handle event) { return event_records[combine_hash(0, event) % event_records.size()]; }

}  // namespace

void note_kernel_submission(Recorder& recorder, ContextState* context, Handle stream) {
  if (!can_flush_faults(context)) return;
  constexpr auto relaxed = std::memory_order_relaxed;
  const SubmissionNumber submission = recorder.submission_count.load(relaxed) + 1;
  recorder.submission_count.store(submission, relaxed);
  const std::uint64_t key = make_stream_key(context, stream);
  StreamActivity& activity = get_stream_activity(key);
  activity.key.store(key, relaxed);
  activity.context.store(context, relaxed);
  activity.last_kernel.store(submission, relaxed);
  note_unflushed_stream(*context, stream);
}

void note_event_record(Recorder& recorder, Handle event, Handle stream) {
  ContextState* const context = recorder.contexts.find_current_context();
  const std::uint64_t key = make_stream_key(context, stream);
  const StreamActivity& activity = get_stream_activity(key);
  const LockGuard guard(recorder.lock);
  get_event_record(event) = {.event = event,
                             .context = activity.key == key ? activity.context.load() : context,
                             .stream_key = key,
                             .process_submission = recorder.submission_count,
                             .stream_submission = activity.get_last_submission()};
}

void note_event_dependency(Recorder& recorder, Handle stream, Handle event) {
  StreamActivity& activity = get_stream_activity(make_stream_key(recorder.contexts.find_current_context(), stream));
  const LockGuard guard(recorder.lock);
  const EventRecord& record = get_event_record(event);
  activity.last_dependency =
      std::max(activity.last_dependency.load(),
               record.event == event ? record.stream_submission : recorder.submission_count.load());
}

Result flush_completed_event(Recorder& recorder, Handle event, CompletionCheck check) {
  EventRecord record;
  {
    const LockGuard guard(recorder.lock);
    EventRecord& entry = get_event_record(event);
    // The record of an event that was displaced is unknown, so it is flushed without a wait.
    record = entry.event == event ? entry : EventRecord{.event = event};
    if (entry.event == event || entry.event == 0 || entry.is_flushed) {
      entry = record;
      entry.is_flushed = true;
    }
  }
  if (record.is_flushed) return cuda_abi::success;
  // The stream's next kernel reveals the fault by itself, and the job has chosen not to wait for it.
  const StreamActivity& activity = get_stream_activity(record.stream_key);
  if (activity.key == record.stream_key && activity.last_kernel > record.process_submission) return cuda_abi::success;
  const SubmissionNumber submission =
      check == CompletionCheck::wait ? record.process_submission : record.stream_submission;
  return run_flush_kernel(recorder,
                          record.context != nullptr ? record.context : recorder.contexts.find_current_context(),
                          submission == recorder.submission_count ? completion_flush_timeout_us : 0);
}

Result flush_completed_stream(Recorder& recorder, Handle stream) {
  ContextState* const context = recorder.contexts.find_current_context();
  const std::uint64_t key = make_stream_key(context, stream);
  StreamActivity& activity = get_stream_activity(key);
  const SubmissionNumber submission = activity.get_last_submission(), latest_submission = recorder.submission_count;
  // The legacy stream also follows every blocking stream.
  if (!activity.mark_flushed(key, stream == format::legacy_stream ? latest_submission : submission))
    return cuda_abi::success;
  return run_flush_kernel(recorder, activity.key == key ? activity.context.load() : context,
                          submission == latest_submission ? completion_flush_timeout_us : 0);
}

void flush_before_host_function(Recorder& recorder, Handle stream) {
  ContextState* const context = recorder.contexts.find_current_context();
  const std::uint64_t key = make_stream_key(context, stream);
  StreamActivity& activity = get_stream_activity(key);
  if (activity.mark_flushed(key, activity.get_last_submission())) enqueue_fault_flush(recorder, context, stream);
}

}  // namespace gpucore::recorder
