// Looks for the CPU core of a dump's process in the dump's directory.
#pragma once

#include "host/pairing.hpp"

namespace gpucore::host {

struct NearbyCore {
  std::string path;
  std::shared_ptr<const ByteSource> source;
};

/// Only a core that check_pairing proves to match is taken. Whatever the size of the directory, the search reads a
/// bounded part of it and the starts of a few files.
std::optional<NearbyCore> find_nearby_core(const std::string& dump_path, const ProcessFingerprint& fingerprint);

}  // namespace gpucore::host
