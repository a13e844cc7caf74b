// Builds the recorder's file from a script of calls. It shares no layouts with the reader.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gpucore/basics.hpp"

namespace gpucore::test {

struct PythonFrameSpec {
  std::string file;
  std::string function;
  std::uint32_t line = 0;
};

enum class MemorySpecKind : std::uint16_t { device = 0, pool = 1, reservation = 6, mapping = 7, tensor = 8 };

enum class GraphCall : std::uint32_t { instantiate = 2, update = 3, clone = 4, set_child = 5, launch = 6, remove = 8 };

/// Each call is recorded with the stack, thread, stream and target graph that were last set.
class RecordingBuilder {
 public:
  RecordingBuilder();

  /// A stack of one frame: main() at `line` of /job/train.py.
  RecordingBuilder& set_line(std::uint32_t line);
  RecordingBuilder& set_python_stack(const std::vector<PythonFrameSpec>& frames);
  RecordingBuilder& set_native_stack(const std::vector<Address>& return_addresses);
  RecordingBuilder& set_thread(std::uint32_t thread_id);
  RecordingBuilder& set_device(std::int32_t device);
  RecordingBuilder& set_stream(std::uint64_t stream);

  /// Work goes into `graph` until this is called with 0.
  RecordingBuilder& set_graph(std::uint32_t graph, std::uint64_t node = 0);

  /// Returns its definition id. `build_id` is in hexadecimal.
  std::uint32_t add_module(const std::string& path, Address begin, Address end, Address bias,
                           const std::string& build_id = {});

  /// Every argument has 8 bytes.
  RecordingBuilder& launch(const std::string& kernel, const std::vector<std::uint64_t>& arguments,
                           Dim3 grid_size = {1, 1, 1}, Dim3 block_size = {32, 1, 1});
  RecordingBuilder& copy(Address destination, Address source, std::uint64_t size, bool is_blocking_to_host = false);
  RecordingBuilder& allocate(MemorySpecKind kind, Address address, std::uint64_t size);
  RecordingBuilder& free(MemorySpecKind kind, Address address, std::uint64_t size = 0);
  RecordingBuilder& call_graph(GraphCall call, std::uint32_t graph, std::uint32_t source = 0, std::uint64_t node = 0);
  RecordingBuilder& synchronize_device();
  RecordingBuilder& synchronize_stream();

  /// Moves the events so far out of the ring, and retains all of them.
  RecordingBuilder& evict_events();

  RecordingBuilder& set_header_flags(std::uint32_t flags);

  /// The ring's first record is at byte `ring_rotation` of its region, which must be a multiple of 8.
  std::vector<std::uint8_t> build(std::size_t ring_rotation = 0) const;

 private:
  std::uint32_t add_definition(std::uint16_t kind, const std::string& body);
  std::uint32_t add_string(const std::string& text);
  RecordingBuilder& add_event(std::uint16_t kind, const std::string& body, std::uint16_t flags = 0);
  std::string format_target() const;

  std::string definitions_;
  std::map<std::string, std::uint32_t> definition_ids_;
  std::vector<std::string> ring_;
  std::string retained_;
  std::map<std::uint32_t, std::uint64_t> replay_counts_;
  std::uint64_t sequence_ = 0;
  std::uint64_t ordinal_ = 0;
  std::uint64_t stream_ = 1;
  std::uint64_t node_ = 0;
  std::uint32_t graph_ = 0;
  std::uint32_t thread_id_ = 100;
  std::int32_t device_ = 0;
  std::uint32_t python_stack_ = 0;
  std::uint32_t native_stack_ = 0;
  std::uint32_t header_flags_ = 0;
};

/// A recording with every kind of event, whose kernel "decode" reads a tensor that was freed after its capture.
RecordingBuilder make_sample_recording();

}  // namespace gpucore::test
