// The records of a recording; recording.hpp has the file that holds them.
#pragma once

#include <array>
#include <cstdint>

namespace gpucore::recording_format {

enum class RecordKind : std::uint16_t {
  padding = 0,  ///< Only its RecordHeader is meaningful.

  string = 1,
  function = 2,
  python_frame = 3,
  python_stack = 4,
  native_stack = 5,
  module = 6,
  device = 7,

  launch = 32,
  copy = 33,
  memset = 34,
  allocation = 35,
  free = 36,
  graph = 37,
  synchronization = 38,
  error = 39,
};

inline constexpr std::uint32_t record_alignment = 8;

// RecordHeader::flags
/// The call returned an error, so ignore the event, unless the error was Header::first_error and the event is a launch,
/// a copy or a graph launch: a blocking call fails because of its own work.
inline constexpr std::uint16_t call_failed = 1 << 0;
inline constexpr std::uint16_t stack_truncated = 1 << 1;     ///< The outermost frames are missing.
inline constexpr std::uint16_t parameters_unknown = 1 << 2;  ///< The driver gives no parameter layout before CUDA 12.4.
inline constexpr std::uint16_t cooperative_launch = 1 << 3;
inline constexpr std::uint16_t blocking_copy = 1 << 4;     ///< Not one of the Async functions.
inline constexpr std::uint16_t has_ipc_handle = 1 << 5;    ///< An IpcHandle follows the AllocationEvent.
inline constexpr std::uint16_t stream_ordered = 1 << 6;    ///< The allocation or the free takes effect in `stream`.
inline constexpr std::uint16_t size_is_rounded = 1 << 7;   ///< `size` is the block's, since the request is unknown.
inline constexpr std::uint16_t node_replacement = 1 << 8;  ///< From a SetParams call on an existing node.

struct RecordHeader {
  std::uint32_t size;  ///< Of the whole record with what follows it; a positive multiple of `record_alignment`.
  RecordKind kind;
  std::uint16_t flags;
};

// Definitions

/// The position of a record in the definitions region, which starts with padding: 0 means none.
using DefinitionId = std::uint32_t;

/// Followed by `length` bytes, normally UTF-8.
struct StringDefinition {
  RecordHeader header;
  std::uint32_t length, reserved;
};

struct ParameterExtent {
  std::uint32_t offset, size;
};

/// Followed by `parameter_count` ParameterExtents. Kernels with equal names and layouts share one definition.
struct FunctionDefinition {
  RecordHeader header;
  DefinitionId name;  ///< Mangled. 0 if the driver gave none.
  std::uint32_t parameter_count;
};

struct PythonFrameDefinition {
  RecordHeader header;
  DefinitionId file, function;  ///< co_filename and co_name
  std::uint32_t line;           ///< 0 if the instruction has none.
  std::uint32_t reserved;
};

/// Followed by `frame_count` frames, innermost first. Those of a Python stack are DefinitionIds of
/// PythonFrameDefinitions. Those of a native stack are 64-bit return addresses (look up address - 1), starting with the
/// caller of the intercepted function. An address belongs to the last module defined before the stack that contains it.
struct StackDefinition {
  RecordHeader header;
  std::uint32_t frame_count, reserved;
};

struct ModuleDefinition {
  RecordHeader header;
  std::uint64_t begin_address, end_address;
  std::uint64_t load_bias;  ///< An address in the process minus the address in the ELF file.
  DefinitionId path;        ///< Absolute.
  std::uint32_t build_id_size;
  std::array<std::uint8_t, 32> build_id;
};

/// One for each device that an event names.
struct DeviceDefinition {
  RecordHeader header;
  std::int32_t ordinal;  ///< In the recorded process. Another process finds the device by `uuid`.
  DefinitionId name;
  DefinitionId pci_bus_id;           ///< Such as "0000:00:06.0".
  std::uint32_t compute_capability;  ///< Such as 90.
  std::array<std::uint8_t, 16> uuid;
};

// Events

inline constexpr std::int32_t no_device = -1;

/// Stream handles are the driver's. The null stream is recorded as one of these, and the second is one stream for each
/// `thread_id`.
inline constexpr std::uint64_t legacy_stream = 1;
inline constexpr std::uint64_t per_thread_stream = 2;

/// The clock is read at each synchronization, error and driver allocation, and otherwise once in this many events.
inline constexpr std::uint64_t max_events_per_timestamp = 64;

/// Launches, copies, memsets, frees and graph launches are recorded before the driver is called, the rest after it.
struct EventHeader {
  RecordHeader header;
  std::uint64_t sequence;  ///< From 1, over all threads.
  std::uint64_t time_ns;   ///< Since the Unix epoch. A lower bound: see `max_events_per_timestamp`.
  std::uint32_t thread_id;
  std::int32_t device;  ///< The ordinal of the thread's current device, or of the device that holds an allocation.
  DefinitionId python_stack, native_stack;  ///< Either or both may be 0.
};

/// Graphs and executable graphs are numbered together from 1. Unlike a handle, a number is never reused.
using GraphId = std::uint32_t;

/// Where work was submitted: to `stream` if `graph` is 0, and else into a graph, by capture or explicitly, without
/// running. A later event with the same `graph` and the same nonzero `node` replaces this one from then on. That holds
/// for an executable graph too, whose nodes have the handles of the graph that it was instantiated from.
struct WorkTarget {
  std::uint64_t stream;  ///< 0 for a node that was not captured.
  std::uint64_t node;    ///< The CUgraphNode, or 0 if unknown.
  GraphId graph;
  std::uint32_t reserved;
};

/// Followed by `parameter_size` bytes, with zeros between the parameters, and then `range_length` bytes of text.
struct LaunchEvent {
  EventHeader event;
  WorkTarget target;
  std::uint64_t
      ordinal;  ///< From 1, among launches into streams; 0 for a node. Near the dump's grid id, and not above.
  DefinitionId function;
  std::uint32_t dynamic_shared_size;
  std::array<std::uint32_t, 3> grid, block;
  std::array<std::uint8_t, 3> cluster;  ///< Zeros if the launch gave none.
  std::uint8_t reserved;
  std::uint16_t parameter_size;
  std::uint16_t range_length;  ///< The thread's open NVTX ranges, outermost first, separated by '\n'.
};

enum class MemorySpace : std::uint8_t { unknown, host, device, array };

/// `size` is the number of bytes copied. Each span is the distance from the first byte to the end of the last row,
/// which exceeds `size` in a pitched copy. The address of an array is 0.
struct CopyEvent {
  EventHeader event;
  WorkTarget target;
  std::uint64_t destination, source, size, destination_span, source_span;
  MemorySpace destination_space, source_space;
  std::array<std::uint8_t, 6> reserved;
};

struct MemsetEvent {
  EventHeader event;
  WorkTarget target;
  std::uint64_t destination, size, destination_span;
  std::uint32_t value, element_size;
};

enum class AllocationKind : std::uint16_t {
  device = 0,       ///< cuMemAlloc, cuMemAllocPitch
  pool = 1,         ///< cuMemAllocAsync, cuMemAllocFromPoolAsync, a graph's allocation node
  managed = 2,      ///< cuMemAllocManaged
  pinned = 3,       ///< cuMemAllocHost, cuMemHostAlloc
  registered = 4,   ///< cuMemHostRegister
  imported = 5,     ///< cuIpcOpenMemHandle, cuMemPoolImportPointer
  reservation = 6,  ///< cuMemAddressReserve: addresses with no memory
  mapping = 7,      ///< cuMemMap, inside a reservation
  tensor = 8,       ///< A block of PyTorch's caching allocator, inside `device` or `mapping` memory
};

/// Allocations of one layer never overlap while they are live, and each lies inside those of the lower layers.
constexpr int get_allocation_layer(AllocationKind kind) {
  switch (kind) {
    case AllocationKind::reservation: return 0;
    case AllocationKind::tensor: return 2;
    default: return 1;
  }
}

/// The CUipcMemHandle of `device` memory, for cuIpcOpenMemHandle in another process.
using IpcHandle = std::array<std::uint8_t, 64>;

/// The record of RecordKind::allocation and of RecordKind::free. A free ends the live allocation that has its address
/// and its layer; cuMemFree does not say which kind it releases, so that is recorded as `device`. One cuMemUnmap of
/// several mappings is one free, which ends every mapping in [address, address + size). Other frees may have a `size`
/// of 0.
struct AllocationEvent {
  EventHeader event;
  std::uint64_t address;
  std::uint64_t size;        ///< As requested.
  std::uint64_t block_size;  ///< What the allocator set aside, if known, and else `size`.
  std::uint64_t stream;      ///< With `stream_ordered`.
  GraphId graph;             ///< Nonzero for a graph's allocation or free node, which takes effect in each replay.
  AllocationKind allocation_kind;
  std::uint16_t reserved;
};

/// `source` is read as it was at this event's sequence; later changes to it, and its destruction, have no effect.
enum class GraphOperation : std::uint32_t {
  begin_capture = 0,  ///< `stream` captures into `graph`.
  end_capture = 1,
  instantiate = 2,  ///< The executable `graph` is created with the nodes of `source`.
  update = 3,       ///< The nodes of `source` replace all those of the executable `graph`.
  clone = 4,        ///< `graph` is created with the nodes of `source`, under new handles that are not recorded.
  set_child = 5,    ///< `node` of `graph` runs the nodes of `source`.
  launch = 6,       ///< The executable `graph` is replayed in `stream`. The last one is retained.
  destroy = 7,
  remove_node = 8,  ///< `node` of `graph` is destroyed.
  set_body = 9,     ///< The conditional `node` of `graph` may run `source`, as it is when `graph` is instantiated.
};

struct GraphEvent {
  EventHeader event;
  GraphOperation operation;
  GraphId graph, source;
  std::uint32_t reserved;
  std::uint64_t stream, node;
  std::uint64_t replay_count;  ///< For `launch`: 1 in the first replay of `graph`.
};

enum class SynchronizationScope : std::uint32_t { context, stream };

/// A wait that succeeded: the work of its scope with a sequence up to `completed_sequence` had finished. Without
/// `flushes_faults`, a store at the end of one of those kernels may still have faulted. It has no stacks.
struct SynchronizationEvent {
  EventHeader event;
  SynchronizationScope scope;
  std::uint32_t reserved;
  std::uint64_t stream;
  std::uint64_t completed_sequence;
};

/// The stacks are those of the call that returned the error, which is seldom the one that caused it.
struct ErrorEvent {
  EventHeader event;
  std::uint32_t code;     ///< The CUresult, such as 700 for CUDA_ERROR_ILLEGAL_ADDRESS.
  DefinitionId function;  ///< The string that names the driver function.
};

static_assert(sizeof(EventHeader) == 40 && sizeof(LaunchEvent) == 112 && sizeof(CopyEvent) == 112 &&
              sizeof(MemsetEvent) == 96 && sizeof(AllocationEvent) == 80 && sizeof(GraphEvent) == 80 &&
              sizeof(SynchronizationEvent) == 64 && sizeof(ErrorEvent) == 48);
static_assert(sizeof(PythonFrameDefinition) == 24 && sizeof(ModuleDefinition) == 72 && sizeof(DeviceDefinition) == 40);

}  // namespace gpucore::recording_format
