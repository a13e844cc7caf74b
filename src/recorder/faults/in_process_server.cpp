#include "recorder/faults/in_process_server.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <cstdio>

#include "recorder/memory_protocol.hpp"
#include "recorder/support/system.hpp"
#include "recorder/support/threads.hpp"

namespace gpucore::recorder {
namespace {

using memory_server::ReadResult;
using memory_server::Request;

constexpr long copy_poll_interval_us = 20, copy_poll_count = 200;

/// Streams share hardware queues, and a copy never starts behind work that waits for the halted kernel. The driver
/// assigns its queues in turn, and has 8 by default.
constexpr int max_stream_count = 16;

class InProcessServer {
 public:
  explicit InProcessServer(Recorder& recorder) : recorder_(recorder), driver_(recorder.driver) {}

  ReadResult read_memory(const Request& request) {
    if (request.mapping_size != 0 && request.size != 0) return export_mapping(request.mapping_address);
    Result result = select_context(request);
    if (result != cuda_abi::success || request.size == 0) return {result, nullptr};
    // A copy from managed memory needs the halted SMs, but the host can read it directly.
    int is_managed = 0;
    driver_.get_pointer_attribute(&is_managed, cuda_abi::pointer_is_managed_attribute, request.offset);
    if (is_managed != 0) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      std::memcpy(buffer_, reinterpret_cast<const void*>(request.offset), request.size);
      return {cuda_abi::success, buffer_};
    }
    result = copy_to_buffer(request);
    while (result == cuda_abi::not_ready && stream_count_ < max_stream_count) {
      result = create_stream();
      if (result == cuda_abi::success) result = copy_to_buffer(request);
    }
    if (result == cuda_abi::not_ready) stream_ = 0;
    return {result, buffer_};
  }

 private:
  /// Unlike a copy, this needs no lock of the context. It fails unless the job asked for a shareable handle type.
  ReadResult export_mapping(Pointer address) const {
    std::uint64_t handle = 0;
    int descriptor = -1;
    Result result = driver_.retain_allocation_handle(&handle, address);
    if (result == cuda_abi::success)
      result = driver_.export_allocation(&descriptor, handle, cuda_abi::file_descriptor_handle_type, 0);
    return {result, nullptr, result == cuda_abi::success ? descriptor : -1};
  }

  Result select_context(const Request& request) {
    if (stream_ != 0 && request.device_uuid == device_uuid_) return cuda_abi::success;
    if (stream_count_ >= max_stream_count) return cuda_abi::not_ready;
    stream_ = 0;
    for (const ContextState& context : recorder_.contexts.entries) {
      if (context.handle == 0 || driver_.get_device_uuid(&device_uuid_, context.device) != cuda_abi::success ||
          device_uuid_ != request.device_uuid) {
        continue;
      }
      const Result result = driver_.push_context(context.handle);
      return result != cuda_abi::success ? result : create_stream();
    }
    return memory_server::invalid_device;
  }

  /// Each stream has a buffer of its own, since a copy that was abandoned may still complete.
  Result create_stream() {
    ++stream_count_;
    stream_ = 0;
    const Result result = driver_.allocate_pinned(&buffer_, memory_server_format::max_read_size, 0);
    return result != cuda_abi::success ? result
                                       : driver_.create_stream(&stream_, cuda_abi::non_blocking_stream_flag, 0);
  }

  /// Polls, since a blocking wait needs the driver's event thread, which is writing the dump.
  Result copy_to_buffer(const Request& request) {
    Result result = driver_.copy_to_host(buffer_, request.offset, request.size, stream_);
    if (result == cuda_abi::success) result = driver_.query_stream(stream_);
    for (long count = 0; result == cuda_abi::not_ready && count < copy_poll_count; ++count) {
      sleep_microseconds(copy_poll_interval_us);
      result = driver_.query_stream(stream_);
    }
    return result;
  }

  Recorder& recorder_;
  const Driver& driver_;
  std::array<std::uint8_t, 16> device_uuid_{};
  void* buffer_ = nullptr;
  Handle stream_ = 0;
  int stream_count_ = 0;
};

/// Returns -1 unless the socket's owner is this process's user.
int connect_to_capture(std::uint32_t socket_number) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::snprintf(address.sun_path + 1, sizeof address.sun_path - 1, memory_server_format::socket_name_format,
                socket_number);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ucred peer{};
  socklen_t peer_size = sizeof peer;
  if (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 && peer.uid == geteuid()) {
    return descriptor;
  }
  close(descriptor);
  return -1;
}

/// A process is dumped for a fault only once.
void* run_in_process_server(void* argument) {
  Recorder& recorder = *static_cast<Recorder*>(argument);
  this_thread.is_intercepting = true;
  const std::atomic_ref socket_number(recorder.header.memory_client_socket);
  while (socket_number == 0) syscall(SYS_futex, &recorder.header.memory_client_socket, FUTEX_WAIT, 0, nullptr);
  const int descriptor = connect_to_capture(socket_number);
  if (descriptor < 0) return nullptr;
  int capture_mode = cuda_abi::relaxed_capture_mode;
  recorder.driver.exchange_capture_mode(&capture_mode);
  InProcessServer server(recorder);
  memory_server::serve_requests(descriptor, server);
  close(descriptor);
  return nullptr;
}

}  // namespace

void start_in_process_server(Recorder& recorder) {
  if (are_dumps_enabled()) start_background_thread(run_in_process_server, &recorder);
}

}  // namespace gpucore::recorder
