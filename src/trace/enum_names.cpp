#include "gpucore/recording.hpp"

namespace gpucore {

std::string_view name_of(AllocationKind kind) {
  switch (kind) {
    case AllocationKind::device: return "device";
    case AllocationKind::pool: return "pool";
    case AllocationKind::mapped: return "mapped";
    case AllocationKind::pinned: return "pinned";
    case AllocationKind::managed: return "managed";
    case AllocationKind::ipc: return "ipc";
    case AllocationKind::tensor: return "tensor";
  }
  return {};
}

std::string_view name_of(EventKind kind) {
  switch (kind) {
    case EventKind::launch: return "launch";
    case EventKind::capture: return "capture";
    case EventKind::graph_launch: return "graph_launch";
    case EventKind::copy: return "copy";
    case EventKind::memset: return "memset";
    case EventKind::allocate: return "allocate";
    case EventKind::free: return "free";
  }
  return {};
}

}  // namespace gpucore
