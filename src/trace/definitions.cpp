#include "trace/definitions.hpp"

#include <algorithm>

#include "host/python/python_stack.hpp"
#include "trace/library_frames.hpp"

namespace gpucore::trace {
namespace {

using format::RecordKind;

/// These bound the cost of resolving one stack, whatever the file says.
constexpr std::size_t max_stack_frames = 1024;
constexpr std::size_t max_modules = 4096;
constexpr std::size_t max_string_size = 1 << 16;

/// CUDA allows 32,764 bytes of parameters.
constexpr std::size_t max_parameter_count = 1 << 15;

template <class Element>
std::vector<Element> parse_array(Bytes bytes, std::size_t count) {
  std::vector<Element> elements(std::min(count, bytes.size() / sizeof(Element)));
  ByteReader reader = make_reader(bytes);
  for (Element& element : elements) element = reader.read<Element>();
  return elements;
}

}  // namespace

template <class Definition>
std::pair<Definition, Bytes> Definitions::read_definition(DefinitionId id, RecordKind kind) const {
  const auto record = std::ranges::lower_bound(records_, std::uint64_t{id}, {}, &Record::position);
  if (record == records_.end() || record->position != id || record->kind != kind ||
      record->bytes.size() < sizeof(Definition)) {
    return {};
  }
  return {make_reader(record->bytes).read<Definition>(), record->bytes.subspan(sizeof(Definition))};
}

template <class Element>
std::vector<Element> Definitions::read_stack(DefinitionId id, RecordKind kind) const {
  const auto [stack, frames] = read_definition<format::StackDefinition>(id, kind);
  return parse_array<Element>(frames, std::min<std::size_t>(stack.frame_count, max_stack_frames));
}

Definitions::Definitions(std::vector<Record> records) : records_(std::move(records)) {
  for (const Record& record : records_) {
    if (record.kind != RecordKind::module || modules_.size() == max_modules) continue;
    const auto id = static_cast<DefinitionId>(record.position);
    const auto definition = read_definition<format::ModuleDefinition>(id, RecordKind::module).first;
    modules_.push_back({id, definition, read_string(definition.path)});
  }
}

std::string_view Definitions::read_string(DefinitionId id) const {
  const auto [definition, text] = read_definition<format::StringDefinition>(id, RecordKind::string);
  return as_text(text).substr(0, std::min<std::size_t>(definition.length, max_string_size));
}

FunctionInfo Definitions::read_function(DefinitionId id) const {
  const auto [function, extents] = read_definition<format::FunctionDefinition>(id, RecordKind::function);
  return {read_string(function.name),
          parse_array<format::ParameterExtent>(extents,
                                               std::min<std::size_t>(function.parameter_count, max_parameter_count))};
}

std::vector<Frame> Definitions::read_python_stack(DefinitionId id) const {
  std::vector<Frame> frames;
  for (const DefinitionId frame_id : read_stack<DefinitionId>(id, RecordKind::python_stack)) {
    const auto definition = read_definition<format::PythonFrameDefinition>(frame_id, RecordKind::python_frame).first;
    frames.push_back(host::make_python_frame(std::string(read_string(definition.function)),
                                             std::string(read_string(definition.file)),
                                             definition.line != 0 ? std::optional(definition.line) : std::nullopt));
  }
  mark_library_frames(frames);
  return frames;
}

std::vector<CodeAddress> Definitions::read_native_stack(DefinitionId id) const {
  std::vector<CodeAddress> frames;
  for (const Address address : read_stack<Address>(id, RecordKind::native_stack)) {
    const auto module = std::find_if(modules_.rbegin(), modules_.rend(), [&](const ModuleInfo& candidate) {
      return candidate.id < id && address > candidate.definition.begin_address &&
             address <= candidate.definition.end_address;
    });
    frames.push_back({module != modules_.rend() ? module->id : 0, address});
  }
  return frames;
}

std::vector<DefinitionId> Definitions::list_references(DefinitionId id) const {
  std::vector<DefinitionId> references = read_stack<DefinitionId>(id, RecordKind::python_stack);
  for (const CodeAddress& frame : read_native_stack(id)) references.push_back(frame.module);
  const auto frame = read_definition<format::PythonFrameDefinition>(id, RecordKind::python_frame).first;
  references.insert(references.end(), {frame.file, frame.function,
                                       read_definition<format::FunctionDefinition>(id, RecordKind::function).first.name,
                                       read_definition<format::ModuleDefinition>(id, RecordKind::module).first.path});
  std::erase(references, 0);
  return references;
}

}  // namespace gpucore::trace
