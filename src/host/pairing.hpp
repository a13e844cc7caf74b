// Decides whether a GPU dump and a CPU core come from one process.
#pragma once

#include <vector>

#include "gpucore/dump.hpp"
#include "host/core.hpp"

namespace gpucore::host {

/// What a dump knows of its process. It is small, so it can outlive the dump.
struct ProcessFingerprint {
  std::vector<std::uint32_t> thread_ids;
  std::vector<Address> driver_objects;  ///< Contexts and modules, which the driver keeps in host memory.
  std::vector<Address> gpu_addresses;   ///< Which the driver reserves in the host's address space too.
};

ProcessFingerprint make_process_fingerprint(const Dump& dump);

/// The same of a core.
struct CoreFingerprint {
  std::uint32_t process_id = 0;
  std::vector<std::uint32_t> thread_ids;
  bool has_all_threads = true;
  std::vector<Segment> segments;
  bool lists_every_mapping = false;
};

CoreFingerprint make_core_fingerprint(const CoreHead& core);

enum class Match { same_process, other_process, undecided };

struct Pairing {
  Match match = Match::undecided;
  Diagnostic reason;  ///< A phrase.
};

Pairing check_pairing(const ProcessFingerprint& fingerprint, const CoreFingerprint& core);

}  // namespace gpucore::host
