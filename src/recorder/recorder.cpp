#include "recorder/recorder.hpp"

#include <sys/syscall.h>
#include <unistd.h>

namespace gpucore::recorder {

Recorder::Recorder(format::Header& mapped_header, const PathBuffer& file_path)
    : header(mapped_header),
      ring(header, evictor),
      definitions(header),
      stacks(definitions),
      driver(load_driver()),
      contexts(*this),
      path(file_path),
      evictor(header) {
  int version = 0;
  driver.get_version(&version);
  header.driver_version = version;
}

[[gnu::noinline, gnu::hot]] void Recorder::update_time_and_thread_id() {
  if (this_thread.id == 0) this_thread.id = syscall(SYS_gettid);
  last_time_ns = read_coarse_time_ns();
}

[[gnu::noinline, gnu::cold]] void Recorder::mark_failed(EventPosition position) {
  if (position == no_event) return;
  const LockGuard guard(lock);
  ring.visit_event(position, [](format::EventHeader& event) { event.header.flags |= format::call_failed; });
}

}  // namespace gpucore::recorder
