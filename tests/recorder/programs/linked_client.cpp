// A job that is linked with the driver. Its first argument names a scenario, and its second how the process ends.
#include <dlfcn.h>
#include <execinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "stand_in_driver.hpp"

namespace {

char stream_object, other_stream_object, event_object;
const Handle stream = &stream_object;  // NOLINT(misc-misplaced-const)
Handle scale_kernel = nullptr;

void require_success(int result) {
  if (result != 0) _exit(100);
}

Handle get_kernel(const char* name) {
  Handle function = nullptr;
  require_success(cuModuleGetFunction(&function, nullptr, name));
  return function;
}

Address allocate(std::size_t size) {
  Address address = 0;
  require_success(cuMemAlloc_v2(&address, size));
  return address;
}

int launch(Handle function, Address buffer, int count, unsigned grid_x = 4, Handle launch_stream = stream) {
  double factor = 0.5;
  std::array<void*, 3> parameters = {&buffer, &count, &factor};
  return cuLaunchKernel(function, grid_x, 5, 6, 32, 2, 1, 128, launch_stream, parameters.data(), nullptr);
}

/// Records several times as many events as the smallest ring holds.
void wrap_ring() {
  for (int index = 0; index < 20000; ++index) {
    const Address buffer = allocate(64);
    require_success(launch(scale_kernel, buffer, index));
    require_success(cuMemFree_v2(buffer));
  }
}

Handle capture_graph(Address buffer, int count) {
  Handle graph = nullptr;
  require_success(cuStreamBeginCapture_v2(stream, 0));
  require_success(launch(scale_kernel, buffer, count));
  require_success(cuStreamEndCapture(stream, &graph));
  return graph;
}

Handle instantiate_and_destroy(Handle graph) {
  Handle executable = nullptr;
  require_success(cuGraphInstantiateWithFlags(&executable, graph, 0));
  require_success(cuGraphDestroy(graph));
  return executable;
}

void run_launches() {
  require_success(launch(scale_kernel, 0x7e0000001234, 77));
  launch(scale_kernel, 0, 0, 0);

  std::array<LaunchAttribute, 2> attributes = {{{4, 0, {2, 1, 1}}, {2, 0, {1}}}};
  const LaunchConfig config{{8, 1, 1}, {64, 1, 1}, 0, nullptr, attributes.data(), attributes.size()};
  char packed[] = "packed";
  std::size_t size = sizeof packed;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::array<void*, 5> extra = {reinterpret_cast<void*>(1), packed, reinterpret_cast<void*>(2), &size, nullptr};
  require_success(cuLaunchKernelEx(&config, scale_kernel, nullptr, extra.data()));

  require_success(cuModuleUnload(nullptr));
  require_success(launch(get_kernel("reloaded"), 0, 0));
}

void run_wide_launch() {
  wrap_ring();  // The ring no longer holds zeros.
  char text[] = "abcdefghijklmnopqrstuvwxyz";
  std::array<void*, 6> parameters = {text, text + 1, text + 2, text + 3, text + 4, text + 5};
  require_success(cuLaunchKernel(get_kernel(wide_kernel), 1, 1, 1, 1, 1, 1, 0, stream, parameters.data(), nullptr));
}

void run_memory() {
  const Address device = allocate(1000);
  Address address = 0;
  require_success(cuMemAllocManaged(&address, 2000, 1));
  require_success(cuMemHostAlloc(&address, 3000, 0));
  require_success(cuMemAllocAsync(&address, 4000, stream));
  IpcHandle handle{};
  handle.bytes[63] = 9;
  require_success(cuIpcOpenMemHandle_v2(&address, handle, 1));
  require_success(cuMemAddressReserve(&address, 8192, 0, 0, 0));
  require_success(cuMemMap(address, 512, 0, 1, 0));
  require_success(cuMemcpyDtoDAsync_v2(address, device, 100, stream));
  require_success(cuMemsetD2D16Async(device, 64, 7, 10, 3, nullptr));
  require_success(cuMemcpyDtoH_v2(&handle, device, 8));
  cuMemFree_v2(device + 1);
  require_success(cuMemFree_v2(device));
}

void run_reset() {
  allocate(1000);
  wrap_ring();
  allocate(2000);
  require_success(cuDevicePrimaryCtxReset_v2(3));
}

/// The sizes identify the allocations: 1001 stays live, a graph points into 1002 and 1003, and nothing needs the
/// others.
void run_old_graph() {
  allocate(1001);
  const Address input = allocate(1002), unrelated = allocate(2001), input_of_destroyed = allocate(2002);
  Address reservation = 0;
  require_success(cuMemAddressReserve(&reservation, 8192, 0, 0, 0));
  require_success(cuMemMap(reservation, 2003, 0, 1, 0));
  require_success(cuMemMap(reservation + 2003, 1003, 0, 1, 0));
  const Handle executable = instantiate_and_destroy(capture_graph(input + 1000, -1));
  capture_graph(reservation + 2500, -2);
  const Handle destroyed = instantiate_and_destroy(capture_graph(input_of_destroyed, -3));
  for (const Address address : {input, unrelated, input_of_destroyed}) require_success(cuMemFree_v2(address));
  require_success(cuMemUnmap(reservation, 2003 + 1003));
  require_success(cuGraphExecDestroy(destroyed));
  for (int index = 0; index < 30000; ++index) require_success(cuGraphLaunch(executable, stream));
  wrap_ring();
}

void run_graph_updates() {
  Address buffer = allocate(64);
  int count = -1;
  double factor = 0;
  std::array<void*, 3> parameters = {&buffer, &count, &factor};
  const KernelNode kernel{scale_kernel, {1, 1, 1}, {1, 1, 1}, 0, parameters.data(), nullptr};
  Handle graph = nullptr, node = nullptr;
  require_success(cuGraphCreate(&graph, 0));
  require_success(cuGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  const Handle edited = instantiate_and_destroy(graph), updated = instantiate_and_destroy(capture_graph(buffer, -2));
  for (int index = 1; index <= 30000; ++index) {
    count = -100000 - index;
    require_success(cuGraphExecKernelNodeSetParams(edited, node, &kernel));
    graph = capture_graph(buffer, -200000 - index);
    require_success(cuGraphExecUpdate_v2(updated, graph, nullptr));
    require_success(cuGraphDestroy(graph));
  }
  wrap_ring();
}

void run_threads() {
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      require_success(cuInit(0));
      allocate(1001);
      wrap_ring();
      require_success(cuEventRecord(&event_object, stream));
      require_success(cuEventQuery(&event_object));
      require_success(cuEventSynchronize(&event_object));
      require_success(cuStreamQuery(stream));
      require_success(cuStreamSynchronize(stream));
    });
  }
  for (int index = 0; index < 1000; ++index) {
    Handle graph = nullptr;
    require_success(cuGraphCreate(&graph, 0));
    require_success(cuGraphLaunch(instantiate_and_destroy(graph), stream));
  }
}

/// The children end in both ways, while another thread often holds the recorder's lock.
void run_fork() {
  const std::jthread thread(wrap_ring);
  for (int index = 0; index < 20; ++index) {
    if (fork() == 0) {
      require_success(launch(scale_kernel, 0, -1));
      if (index % 4 < 2) require_success(cuInit(0));
      require_success(launch(scale_kernel, 0, -1));
      index % 2 == 0 ? _exit(0) : std::exit(0);
    }
    int status = 0;
    wait(&status);
    require_success(status);
  }
}

void run_exec() {
  require_success(launch(get_kernel("before_exec"), 0, 0));
  execl("/proc/self/exe", "linked_client", "launches", "abort", nullptr);
}

/// The return addresses that glibc finds are printed, for comparison with the recorded ones.
[[gnu::noinline]] void launch_from_realigned_frame(std::size_t size) {
  alignas(64) std::array<void*, 64> frames{};
  void* volatile scratch = __builtin_alloca(size);
  const int frame_count = backtrace(frames.data(), frames.size());
  for (int index = 1; index < frame_count; ++index) std::printf("%p ", frames[index]);
  std::printf("\n");
  require_success(launch(scale_kernel, reinterpret_cast<Address>(scratch), 0));
}

/// Two call sites have equal frames, and the frames' sizes vary, so that different stacks end at equal stack pointers.
[[gnu::noinline]] void recurse_and_launch(unsigned path) {
  void* volatile scratch = __builtin_alloca(16 + path % 3 * 32);
  if (path < 2) {
    launch_from_realigned_frame(8 + path * 64);
  } else if (path % 2 == 0) {
    recurse_and_launch(path / 2);
    scratch = nullptr;
  } else {
    recurse_and_launch(path / 4);
  }
  static_cast<void>(scratch);
}

void run_native_stack() {
  std::array<int, 2> values = {1, 2};
  std::qsort(values.data(), values.size(), sizeof(int), [](const void*, const void*) {
    for (unsigned index = 0; index < 600; ++index) recurse_and_launch(index % 200);
    return 0;
  });
}

/// The job is killed at an arbitrary instruction, often while it evicts events.
void run_until_killed(unsigned delay_us) {
  allocate(1001);
  std::thread([delay_us] {
    usleep(delay_us);
    kill(getpid(), SIGKILL);
  }).detach();
  while (true) run_graph_updates();
}

void run_tensors() {
  void* const library = dlopen("libc10_cuda.so", RTLD_NOW | RTLD_LOCAL);
  require_success(cuInit(0));
  std::printf("%d reports\n", reinterpret_cast<int (*)()>(dlsym(library, "use_tensors"))());
}

/// Initialises the tool as NVTX does, with tables of the two core modules.
void run_nvtx() {
  using Callback = void (*)();
  static std::array<std::array<Callback, 16>, 6> callbacks{};
  static std::array<std::array<Callback*, 16>, 6> slots{};
  static const struct {
    std::size_t size;
    int (*get_module_table)(int, Callback***, unsigned*);
  } tables{16, [](int module, Callback*** table, unsigned* size) {
             for (*size = 0; *size < 16; ++*size) slots[module][*size] = &callbacks[module][*size];
             *table = slots[module].data();
             return 1;
           }};
  void* const tool = dlopen(std::getenv("NVTX_INJECTION64_PATH"), RTLD_LAZY);
  reinterpret_cast<int (*)(const void* (*)(unsigned))>(dlsym(tool, "InitializeInjectionNvtx2"))(
      [](unsigned) -> const void* { return &tables; });
  const auto push = reinterpret_cast<int (*)(const char*)>(callbacks[1][9]);
  const auto pop = reinterpret_cast<int (*)()>(callbacks[1][11]);
  push("step 7");
  push("forward");
  require_success(launch(scale_kernel, 0, 0));
  for (int depth = 0; depth < 100; ++depth) push("a long name of a deeply nested range");
  require_success(launch(scale_kernel, 0, 0));
  for (int depth = 0; depth < 101; ++depth) pop();
  require_success(launch(scale_kernel, 0, 0));
}

void run_wrapped() {
  allocate(1000);
  require_success(getppid() > 0 ? 0 : 1);
}

void run_failing_load() {
  require_success(launch(get_kernel(faulting_load_kernel), 0, 0));
  const int first_result = cuCtxSynchronize();
  dprintf(STDOUT_FILENO, "results %d %d\n", first_result, cuStreamSynchronize(stream));
}

void run_failing_assertion() {
  require_success(launch(get_kernel(asserting_kernel), 0, 0));
  cuCtxSynchronize();
}

void start_profiler(const char* library) {
  reinterpret_cast<void (*)()>(dlsym(dlopen(library, RTLD_NOW), "start_profiler"))();
}

int poll_dependent_stream() {
  require_success(cuStreamWaitEvent(&other_stream_object, &event_object, 0));
  return cuStreamQuery(&other_stream_object);
}

void run_failing_store(std::string_view wait) {
  require_success(launch(get_kernel(faulting_store_kernel), 0, 0));
  require_success(cuEventRecord(&event_object, stream));
  int value = 0;
  const auto print_message = [](void*) { std::puts("the host function ran"); };
  std::printf("result %d\n", wait == "context"          ? cuCtxSynchronize()
                             : wait == "stream"         ? cuStreamSynchronize(stream)
                             : wait == "event"          ? cuEventSynchronize(&event_object)
                             : wait == "copy"           ? cuMemcpyDtoH_v2(&value, 0x7e0000000000, sizeof value)
                             : wait == "stream_poll"    ? cuStreamQuery(stream)
                             : wait == "legacy_poll"    ? (cuStreamQuery(nullptr), cuStreamQuery(&other_stream_object))
                             : wait == "event_poll"     ? cuEventQuery(&event_object)
                             : wait == "dependent_poll" ? poll_dependent_stream()
                             : wait == "host_function"  ? cuLaunchHostFunc(stream, print_message, nullptr)
                                                        : 0);
}

/// Each round launches two kernels, in the same stream or in two, and polls for the first many times.
void run_polls(Handle second_stream) {
  for (int round = 0; round < 10; ++round) {
    require_success(launch(scale_kernel, 0, 0));
    require_success(cuEventRecord(&event_object, stream));
    require_success(launch(scale_kernel, 0, 0, 1, second_stream));
    for (int index = 0; index < 100; ++index) require_success(cuEventQuery(&event_object));
  }
}

void run_idle_polls() {
  require_success(launch(scale_kernel, 0, 0));
  for (int index = 0; index < 100; ++index) {
    require_success(cuStreamQuery(stream));
    require_success(cuStreamQuery(&other_stream_object));
  }
}

struct Scenario {
  std::string_view name;
  void (*run)();
};

constexpr auto scenarios = std::to_array<Scenario>({{"launches", run_launches},
                                                    {"wide_launch", run_wide_launch},
                                                    {"memory", run_memory},
                                                    {"reset", run_reset},
                                                    {"wrap_ring", wrap_ring},
                                                    {"old_graph", run_old_graph},
                                                    {"graph_updates", run_graph_updates},
                                                    {"threads", run_threads},
                                                    {"fork", run_fork},
                                                    {"exec", run_exec},
                                                    {"native_stack", run_native_stack},
                                                    {"tensors", run_tensors},
                                                    {"nvtx", run_nvtx},
                                                    {"wrapped", run_wrapped},
                                                    {"failing_assertion", run_failing_assertion},
                                                    {"polls_in_one_stream", [] { run_polls(stream); }},
                                                    {"polls_in_two_streams", [] { run_polls(&other_stream_object); }},
                                                    {"idle_polls", run_idle_polls},
                                                    {"failing_load", run_failing_load}});

}  // namespace

int main(int /*argument_count*/, char** arguments) {
  const std::string_view name = arguments[1], ending = arguments[2];
  require_success(cuInit(0));
  scale_kernel = get_kernel("scale");
  for (const Scenario& scenario : scenarios) {
    if (scenario.name == name) scenario.run();
  }
  if (name == "failing_store") run_failing_store(arguments[3]);
  if (name.starts_with("profiled")) start_profiler(arguments[3]);
  if (name == "profiled_load") run_failing_load();
  if (name == "timed_kill") run_until_killed(std::strtoul(arguments[3], nullptr, 10));
  std::fflush(stdout);
  if (ending == "abort") std::abort();
  if (ending == "kill") std::raise(SIGKILL);
  if (ending == "_exit") _exit(0);
  return 0;
}
