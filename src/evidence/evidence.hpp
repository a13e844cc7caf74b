// The inputs of one crash. All are opened before diagnosis, so that every rule can use all of them.
#pragma once

#include <memory>
#include <optional>

#include "evidence/address_map.hpp"
#include "values/debug_index.hpp"

namespace gpucore {

namespace trace {
class Recording;
}

namespace host {
class ProcessImage;
}

/// Construction reads nothing. The inputs must outlive it.
class Evidence {
 public:
  /// `host_process` is null unless a CPU core is proved to be of the process that wrote `dump`.
  explicit Evidence(const Dump& dump, const host::ProcessImage* host_process = nullptr);
  ~Evidence();

  const Dump& get_dump() const { return code_map_.dump(); }
  const CodeMap& get_code_map() const { return code_map_; }
  const DebugIndex& get_debug_index() const { return debug_index_; }
  const AddressMap& get_address_map() const { return address_map_; }
  const host::ProcessImage* find_host_process() const { return host_process_; }

  void set_source_options(const SourceOptions* options) { debug_index_.set_source_options(options); }

  /// Read on first use. Null if the dump has no readable recording.
  const trace::Recording* find_recording() const;

 private:
  struct RecordingState;

  CodeMap code_map_;
  DebugIndex debug_index_;
  const host::ProcessImage* host_process_;
  AddressMap address_map_;
  mutable std::optional<std::unique_ptr<RecordingState>> recording_;
};

}  // namespace gpucore
