#include "host/pairing.hpp"

#include "messages/catalog/host.hpp"

namespace gpucore::host {

ProcessFingerprint make_process_fingerprint(const Dump& dump) {
  ProcessFingerprint fingerprint;
  for (const Device& device : dump.devices()) {
    for (const Context& context : device.contexts) {
      fingerprint.thread_ids.push_back(context.host_thread);
      fingerprint.driver_objects.push_back(context.id);
      for (const Module& module : context.modules) fingerprint.driver_objects.push_back(module.handle);
      fingerprint.gpu_addresses.push_back(context.local_window);
    }
    for (const Grid& grid : device.grids) fingerprint.gpu_addresses.push_back(grid.entry);
  }
  std::erase(fingerprint.thread_ids, 0);
  std::erase(fingerprint.driver_objects, 0);
  std::erase(fingerprint.gpu_addresses, 0);
  return fingerprint;
}

CoreFingerprint make_core_fingerprint(const CoreHead& core) {
  CoreFingerprint fingerprint{.process_id = core.notes().process_id,
                              .has_all_threads = core.notes().complete,
                              .segments = core.segments(),
                              .lists_every_mapping = core.lists_every_mapping()};
  for (const CoreThread& thread : core.notes().threads) fingerprint.thread_ids.push_back(thread.id);
  return fingerprint;
}

Pairing check_pairing(const ProcessFingerprint& fingerprint, const CoreFingerprint& core) {
  if (fingerprint.driver_objects.empty()) return {Match::undecided, messages::host_no_context()};

  const auto thread = std::ranges::find_first_of(core.thread_ids, fingerprint.thread_ids);
  const bool has_thread = thread != core.thread_ids.end();
  if (!has_thread && !fingerprint.thread_ids.empty() && core.has_all_threads) {
    return {Match::other_process, messages::host_thread_absent({fingerprint.thread_ids.front()}, {core.process_id})};
  }

  // Processes in different containers often have the same ids, so the addresses must agree as well.
  for (const Address object : fingerprint.driver_objects) {
    const Segment* segment = range_at(core.segments, object);
    if (segment != nullptr && segment->writable) continue;
    return {Match::other_process, messages::host_driver_object_absent({object})};
  }
  const auto is_mapped = [&](Address address) { return range_at(core.segments, address) != nullptr; };
  if (core.lists_every_mapping && !fingerprint.gpu_addresses.empty() &&
      std::ranges::none_of(fingerprint.gpu_addresses, is_mapped)) {
    return {Match::other_process, messages::host_gpu_address_absent({fingerprint.gpu_addresses.front()})};
  }

  if (!has_thread) return {Match::undecided, messages::host_thread_unverifiable()};
  return {Match::same_process, messages::host_fingerprint_matches({*thread})};
}

}  // namespace gpucore::host
