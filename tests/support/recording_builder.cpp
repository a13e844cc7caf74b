#include "support/recording_builder.hpp"

#include <chrono>

namespace gpucore::test {
namespace {

/// The little-endian bytes of `values`, each converted to `Field`.
template <class Field, class... Values>
std::string encode_fields(Values... values) {
  std::string bytes;
  for (const std::uint64_t value : {static_cast<std::uint64_t>(values)...}) {
    for (unsigned i = 0; i < sizeof(Field); ++i) bytes += static_cast<char>(value >> (8 * i));
  }
  return bytes;
}

template <class... Values>
std::string encode32(Values... values) {
  return encode_fields<std::uint32_t>(values...);
}

template <class... Values>
std::string encode64(Values... values) {
  return encode_fields<std::uint64_t>(values...);
}

std::string make_record(std::uint16_t kind, std::string body, std::uint16_t flags = 0) {
  body.resize((body.size() + 7) / 8 * 8);
  return encode32(body.size() + 8) + encode_fields<std::uint16_t>(kind, flags) + body;
}

}  // namespace

RecordingBuilder::RecordingBuilder() : definitions_(make_record(0, "")) {}

std::uint32_t RecordingBuilder::add_definition(std::uint16_t kind, const std::string& body) {
  const auto [entry, is_new] = definition_ids_.try_emplace(make_record(kind, body), definitions_.size());
  if (is_new) definitions_ += entry->first;
  return entry->second;
}

std::uint32_t RecordingBuilder::add_string(const std::string& text) {
  return add_definition(1, encode32(text.size(), 0) + text);
}

RecordingBuilder& RecordingBuilder::add_event(std::uint16_t kind, const std::string& body, std::uint16_t flags) {
  const std::string header = encode64(++sequence_, 0) + encode32(thread_id_, device_, python_stack_, native_stack_);
  ring_.push_back(make_record(kind, header + body, flags));
  return *this;
}

std::string RecordingBuilder::format_target() const { return encode64(stream_, node_) + encode32(graph_, 0); }

RecordingBuilder& RecordingBuilder::set_line(std::uint32_t line) {
  return set_python_stack({{"/job/train.py", "main", line}});
}

RecordingBuilder& RecordingBuilder::set_python_stack(const std::vector<PythonFrameSpec>& frames) {
  std::string body = encode32(frames.size(), 0);
  for (const PythonFrameSpec& frame : frames)
    body += encode32(add_definition(3, encode32(add_string(frame.file), add_string(frame.function), frame.line, 0)));
  python_stack_ = add_definition(4, body);
  native_stack_ = 0;
  return *this;
}

RecordingBuilder& RecordingBuilder::set_native_stack(const std::vector<Address>& return_addresses) {
  std::string body = encode32(return_addresses.size(), 0);
  for (const Address address : return_addresses) body += encode64(address);
  native_stack_ = add_definition(5, body);
  python_stack_ = 0;
  return *this;
}

RecordingBuilder& RecordingBuilder::set_thread(std::uint32_t thread_id) {
  thread_id_ = thread_id;
  return *this;
}

RecordingBuilder& RecordingBuilder::set_device(std::int32_t device) {
  device_ = device;
  return *this;
}

RecordingBuilder& RecordingBuilder::set_stream(std::uint64_t stream) {
  stream_ = stream;
  return *this;
}

RecordingBuilder& RecordingBuilder::set_graph(std::uint32_t graph, std::uint64_t node) {
  graph_ = graph;
  node_ = node;
  return *this;
}

RecordingBuilder& RecordingBuilder::set_header_flags(std::uint32_t flags) {
  header_flags_ = flags;
  return *this;
}

std::uint32_t RecordingBuilder::add_module(const std::string& path, Address begin, Address end, Address bias,
                                           const std::string& build_id) {
  std::string id(32, '\0');
  for (std::size_t i = 0; i < build_id.size() / 2; ++i)
    id.at(i) = static_cast<char>(std::stoi(build_id.substr(2 * i, 2), nullptr, 16));
  return add_definition(6, encode64(begin, end, bias) + encode32(add_string(path), build_id.size() / 2) + id);
}

RecordingBuilder& RecordingBuilder::launch(const std::string& kernel, const std::vector<std::uint64_t>& arguments,
                                           Dim3 grid_size, Dim3 block_size) {
  std::string function = encode32(add_string(kernel), arguments.size());
  std::string parameters;
  for (const std::uint64_t argument : arguments) {
    function += encode32(parameters.size(), 8);
    parameters += encode64(argument);
  }
  return add_event(32, format_target() + encode64(graph_ == 0 ? ++ordinal_ : 0) +
                           encode32(add_definition(2, function), 0, grid_size.x, grid_size.y, grid_size.z, block_size.x,
                                    block_size.y, block_size.z, 0) +
                           encode_fields<std::uint16_t>(parameters.size(), 0) + parameters);
}

RecordingBuilder& RecordingBuilder::copy(Address destination, Address source, std::uint64_t size,
                                         bool is_blocking_to_host) {
  const std::string spaces = encode_fields<std::uint8_t>(is_blocking_to_host ? 1 : 2, 2);
  return add_event(33, format_target() + encode64(destination, source, size, size, size) + spaces,
                   is_blocking_to_host ? 1 << 4 : 0);
}

RecordingBuilder& RecordingBuilder::allocate(MemorySpecKind kind, Address address, std::uint64_t size) {
  return add_event(35, encode64(address, size, size, 0) + encode32(0, kind));
}

RecordingBuilder& RecordingBuilder::free(MemorySpecKind kind, Address address, std::uint64_t size) {
  return add_event(36, encode64(address, size, size, 0) + encode32(0, kind));
}

RecordingBuilder& RecordingBuilder::call_graph(GraphCall call, std::uint32_t graph, std::uint32_t source,
                                               std::uint64_t node) {
  const std::uint64_t replay_count = call == GraphCall::launch ? ++replay_counts_[graph] : 0;
  return add_event(37, encode32(call, graph, source, 0) + encode64(stream_, node, replay_count));
}

RecordingBuilder& RecordingBuilder::synchronize_device() { return add_event(38, encode64(0, 0, sequence_)); }

RecordingBuilder& RecordingBuilder::synchronize_stream() { return add_event(38, encode64(1, stream_, sequence_)); }

RecordingBuilder& RecordingBuilder::evict_events() {
  for (const std::string& record : ring_) retained_.insert(0, record);
  ring_.clear();
  return *this;
}

std::vector<std::uint8_t> RecordingBuilder::build(std::size_t ring_rotation) const {
  constexpr std::size_t header_size = 2856;
  std::size_t capacity = 4096;
  for (const std::string& record : ring_) capacity += record.size();
  std::string ring(capacity, '\xa5');
  const std::size_t begin = (retained_.empty() ? 0 : capacity) + ring_rotation % capacity;
  std::size_t end = begin;
  const auto append = [&](const std::string& record) {
    ring.replace(end % capacity, record.size(), record);
    end += record.size();
  };
  for (const std::string& record : ring_) {
    const std::size_t remaining = capacity - end % capacity;
    if (record.size() > remaining) append(make_record(0, std::string(remaining - 8, '\0')));
    append(record);
  }

  const std::size_t ring_offset = header_size + definitions_.size();
  const std::chrono::nanoseconds start_time = std::chrono::system_clock::now().time_since_epoch();
  std::string file = std::string("GPUCREC\0", 8) + encode32(1, header_flags_, 0, 4242, 13000, 62) +
                     encode64(start_time.count(), header_size, definitions_.size(), 0, definitions_.size()) +
                     encode64(ring_offset, capacity, begin, end) +
                     encode64(ring_offset + capacity, retained_.size(), 0, retained_.size());
  file.resize(header_size);
  file += definitions_ + ring + retained_;
  return {file.begin(), file.end()};
}

RecordingBuilder make_sample_recording() {
  constexpr Address cache = 0x7f2000000000;
  constexpr Address output = 0x7f2010000000;
  constexpr std::uint64_t size = 64 << 20;
  RecordingBuilder job;
  job.add_module("/job/solver", 0x400000, 0x500000, 0);
  job.set_line(4).allocate(MemorySpecKind::device, cache, size).allocate(MemorySpecKind::tensor, cache, size);
  job.set_native_stack({0x400100, 0x400200}).allocate(MemorySpecKind::device, output, size);
  job.set_line(6).launch("fill", {cache}).copy(output, cache, 4096).synchronize_stream();
  job.set_line(9).set_graph(1).launch("decode", {output, cache}).set_graph(0).call_graph(GraphCall::instantiate, 2, 1);
  job.set_line(10).call_graph(GraphCall::launch, 2).synchronize_device().evict_events();
  job.set_line(12).free(MemorySpecKind::tensor, cache);
  job.set_line(13).free(MemorySpecKind::device, cache);
  job.set_line(14).call_graph(GraphCall::launch, 2);
  return job;
}

}  // namespace gpucore::test
