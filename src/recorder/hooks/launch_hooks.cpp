#include "recorder/hooks/launch_hooks.hpp"

#include <algorithm>

#include "formats/communication_names.hpp"
#include "recorder/faults/completion_flush.hpp"
#include "recorder/faults/fault_flush.hpp"
#include "recorder/hooks/nvtx_ranges.hpp"
#include "recorder/hooks/work_target.hpp"

namespace gpucore::recorder {
namespace {

/// Sets where `function` finds `layout` in `recorder.parameter_extents`. Returns false if memory is exhausted.
bool store_parameter_layout(Recorder& recorder, std::span<const format::ParameterExtent> layout,
                            FunctionState& function) {
  std::uint32_t end_offset = 0;
  for (const auto [offset, size] : layout) {
    if (offset > end_offset) {
      if (function.padding_size == 0) function.padding_offset = end_offset;
      function.padding_size = offset - function.padding_offset;
    }
    end_offset = std::max(end_offset, offset + size);
  }
  function.parameter_count = layout.size();
  std::copy_n(layout.begin(), std::min(layout.size(), function.first_extents.size()), function.first_extents.begin());
  if (const std::uint32_t* index = recorder.extent_indexes_by_definition.find(function.definition)) {
    function.first_extent_index = *index;
    return true;
  }
  Vector<format::ParameterExtent>& extents = recorder.parameter_extents;
  function.first_extent_index = extents.end() - extents.begin();
  return std::ranges::all_of(layout, [&](format::ParameterExtent extent) { return extents.push_back(extent); }) &&
         recorder.extent_indexes_by_definition.insert(function.definition, function.first_extent_index) != nullptr;
}

bool is_nccl_kernel(std::string_view name) {
  if (name.starts_with("_Z")) name.remove_prefix(std::min(name.find_first_not_of("0123456789", 2), name.size()));
  return name.starts_with(communication_names::nccl_prefix);
}

/// Asks the driver for the name and the parameter layout of `handle`, and caches them. `recorder.lock` must be held,
/// and is released meanwhile.
[[gnu::noinline, gnu::cold]] FunctionState define_function(Recorder& recorder, Handle handle) {
  recorder.lock.unlock();
  const Driver& driver = recorder.driver;
  const char* name = nullptr;
  const bool is_kernel = handle != 0 && driver.get_function_name(&name, handle) != cuda_abi::success &&
                         driver.get_kernel_name(&name, handle) == cuda_abi::success;
  const auto& get_parameter = is_kernel ? driver.get_kernel_parameter : driver.get_function_parameter;

  FunctionState function{};
  Vector<format::ParameterExtent> extents;
  for (std::size_t index = 0, offset = 0, size = 0; name != nullptr; ++index) {
    const Result result = get_parameter(handle, index, &offset, &size);
    function.has_parameter_layout = result == cuda_abi::invalid_value;  // The index is past the last parameter.
    if (result != cuda_abi::success || offset + size > cuda_abi::max_parameter_size ||
        !extents.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)})) {
      break;
    }
    function.parameter_size = std::max<std::size_t>(function.parameter_size, offset + size);
  }
  if (!function.has_parameter_layout) extents.truncate(extents.begin());

  recorder.lock.lock();
  const DefinitionId* const looked_up_name = recorder.function_names_by_handle.find(handle);
  const std::span layout(extents.begin(), extents.end());
  const format::FunctionDefinition definition{.name = name != nullptr ? recorder.definitions.intern_string(name)
                                                      : looked_up_name != nullptr ? *looked_up_name
                                                                                  : 0,
                                              .parameter_count = static_cast<std::uint32_t>(layout.size())};
  function.definition = recorder.definitions.intern(format::RecordKind::function, definition, std::as_bytes(layout));
  function.has_parameter_layout =
      function.has_parameter_layout && function.definition != 0 && store_parameter_layout(recorder, layout, function);
  function.is_nccl = name != nullptr && is_nccl_kernel(name);
  if (definition.name != 0 || name != nullptr) recorder.functions_by_handle.insert(handle, function);
  return function;
}

/// Returns the packed parameters in a launch's `extra` list, which are empty if it has none.
[[gnu::noinline]] std::span<const std::byte> find_parameter_buffer(void** extra) {
  const std::byte* data = nullptr;
  std::size_t size = 0;
  for (; extra[0] != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key == cuda_abi::extra_buffer_pointer) data = static_cast<const std::byte*>(extra[1]);
    if (key == cuda_abi::extra_buffer_size && extra[1] != nullptr) size = *static_cast<const std::size_t*>(extra[1]);
  }
  return {data, data != nullptr ? std::min(size, cuda_abi::max_parameter_size) : 0};
}

void copy_parameters(const Recorder& recorder, const FunctionState& function, void** parameters, std::byte* output) {
  if (function.padding_size != 0) std::memset(output + function.padding_offset, 0, function.padding_size);
  const format::ParameterExtent* const extents = function.parameter_count <= function.first_extents.size()
                                                     ? function.first_extents.data()
                                                     : recorder.parameter_extents.begin() + function.first_extent_index;
  for (std::uint32_t index = 0; index < function.parameter_count; ++index) {
    const auto [offset, size] = extents[index];
    if (parameters[index] == nullptr) [[unlikely]] {
      std::memset(output + offset, 0, size);
      continue;
    }
    // Constant sizes compile to single moves.
    if (size == 8) {
      std::memcpy(output + offset, parameters[index], 8);
    } else if (size == 4) {
      std::memcpy(output + offset, parameters[index], 4);
    } else {
      std::memcpy(output + offset, parameters[index], size);
    }
  }
}

EventPosition append_launch(Recorder& recorder, const KernelLaunch& launch, const format::WorkTarget& target,
                            int device) {
  const LockGuard guard(recorder.lock);
  const FunctionState* const known_function = recorder.functions_by_handle.find(launch.function);
  FunctionState new_function;
  const FunctionState& function =
      known_function != nullptr ? * known_function : new_function = define_function(recorder, launch.function);
  if (function.is_nccl && target.graph == 0) [[unlikely]] {
    ++recorder.header.nccl_launch_count;
  }
  std::span<const std::byte> buffer;
  if (launch.parameters == nullptr && launch.extra != nullptr) [[unlikely]] {
    buffer = find_parameter_buffer(launch.extra);
  }
  const bool has_parameter_list = function.has_parameter_layout && launch.parameters != nullptr;
  const bool are_parameters_known =
      has_parameter_list || !buffer.empty() || (function.has_parameter_layout && function.parameter_size == 0);
  const std::string_view ranges = get_nvtx_ranges();
  const std::uint16_t parameter_size = has_parameter_list ? function.parameter_size : buffer.size();
  const auto make_event = [&] {
    const std::uint64_t ordinal = target.graph == 0 ? ++recorder.header.launch_count : 0;
    return format::LaunchEvent{
        .event = make_event_header(format::RecordKind::launch, device,
                                   launch.flags | (are_parameters_known ? 0 : format::parameters_unknown)),
        .target = {target.stream, target.node, target.graph, 0},  // A copy of the whole would wait for its stores.
        .ordinal = ordinal,
        .function = function.definition,
        .dynamic_shared_size = launch.dynamic_shared_size,
        .grid = {launch.grid[0], launch.grid[1], launch.grid[2]},
        .block = {launch.block[0], launch.block[1], launch.block[2]},
        .cluster = launch.cluster,
        .reserved = 0,  // With every member given, GCC does not clear the record first.
        .parameter_size = parameter_size,
        .range_length = static_cast<std::uint16_t>(ranges.size())};
  };
  return recorder.emplace_locked(make_event, select_stacks(target, launch.flags), parameter_size + ranges.size(),
                                 [&](std::byte* trailer) {
                                   if (has_parameter_list) [[likely]] {
                                     copy_parameters(recorder, function, launch.parameters, trailer);
                                   }
                                   // GCC 12 compiles std::ranges::copy of a span to a loop over single bytes.
                                   if (!buffer.empty()) [[unlikely]] {
                                     std::memcpy(trailer, buffer.data(), buffer.size());
                                   }
                                   if (!ranges.empty()) [[unlikely]] {
                                     std::memcpy(trailer + parameter_size, ranges.data(), ranges.size());
                                   }
                                 });
}

struct RecordedLaunch {
  ContextState* context;
  EventPosition position;
};

/// All launch functions share this one copy of the code.
[[gnu::noinline, gnu::hot, gnu::flatten]] RecordedLaunch record_stream_launch(Recorder& recorder, Handle stream,
                                                                              const KernelLaunch& launch) {
  ContextState* const context = recorder.contexts.find_current_context();
  prepare_fault_flush(recorder, context);
  return {context, append_launch(recorder, launch, {.stream = stream}, ContextTable::get_device(context))};
}

/// Like `submit_work`, and it notes the kernel for the fault flush. `arguments` are those of the driver function.
template <class... Arguments>
[[gnu::always_inline]] inline Result submit_launch(const DriverCall& call, Handle stream, const KernelLaunch& launch,
                                                   Arguments... arguments) {
  Recorder& recorder = call.recorder;
  stream = call.resolve_stream(stream);
  if (is_capturing(recorder, stream)) [[unlikely]] {
    const Result result = call.forward_directly(arguments...);
    if (result == cuda_abi::success) record_launch(recorder, launch, register_captured_node(recorder, stream));
    return result;
  }
  const auto [context, position] = record_stream_launch(recorder, stream, launch);
  const Result result = call.forward_directly(arguments...);
  if (result != cuda_abi::success) recorder.mark_failed(position);
  note_kernel_submission(recorder, context, stream);
  return result;
}

void remember_function_name(Recorder& recorder, Handle function, DefinitionId name) {
  recorder.function_names_by_handle.insert(function, name);
  recorder.functions_by_handle.erase(function);
}

}  // namespace

[[gnu::noinline]] EventPosition record_launch(Recorder& recorder, const KernelLaunch& launch,
                                              const format::WorkTarget& target) {
  return append_launch(recorder, launch, target, recorder.contexts.find_current_device());
}

void invalidate_functions(Recorder& recorder) {
  const LockGuard guard(recorder.lock);
  recorder.functions_by_handle.clear();
}

Result intercept_launch(const DriverCall& call, Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size, Handle stream,
                        void** parameters, void** extra) {
  const KernelLaunch launch{function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_size, parameters,
                            extra};
  return submit_launch(call, stream, launch, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size,
                       stream, parameters, extra);
}

Result intercept_cooperative_launch(const DriverCall& call, Handle function, unsigned grid_x, unsigned grid_y,
                                    unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                                    unsigned shared_size, Handle stream, void** parameters) {
  KernelLaunch launch{function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_size, parameters};
  launch.flags = format::cooperative_launch;
  return submit_launch(call, stream, launch, function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size,
                       stream, parameters);
}

Result intercept_configured_launch(const DriverCall& call, const cuda_abi::LaunchConfig* config, Handle function,
                                   void** parameters, void** extra) {
  if (config == nullptr) return call.forward_directly(config, function, parameters, extra);
  KernelLaunch launch{function, config->grid, config->block, config->dynamic_shared_size, parameters, extra};
  for (const auto& attribute :
       std::span(config->attributes, config->attributes != nullptr ? config->attribute_count : 0)) {
    if (attribute.id == cuda_abi::cooperative_attribute && attribute.value[0] != 0)
      launch.flags = format::cooperative_launch;
    if (attribute.id == cuda_abi::cluster_dimension_attribute) {
      std::copy_n(attribute.value.begin(), launch.cluster.size(), launch.cluster.begin());
    }
  }
  return submit_launch(call, config->stream, launch, config, function, parameters, extra);
}

Result intercept_function_lookup(const DriverCall& call, Handle* function, Handle /*module*/, const char* name) {
  Recorder& recorder = call.recorder;
  if (recorder.driver.get_function_name.address != nullptr) return call.forward();
  return call.forward_then([&] {
    const LockGuard guard(recorder.lock);
    remember_function_name(recorder, *function, recorder.definitions.intern_string(name));
  });
}

Result intercept_kernel_function_lookup(const DriverCall& call, Handle* function, Handle kernel) {
  Recorder& recorder = call.recorder;
  if (recorder.driver.get_function_name.address != nullptr) return call.forward();
  return call.forward_then([&] {
    const LockGuard guard(recorder.lock);
    const DefinitionId* const name = recorder.function_names_by_handle.find(kernel);
    remember_function_name(recorder, *function, name != nullptr ? *name : 0);
  });
}

Result intercept_code_unload(const DriverCall& call, Handle /*module*/) {
  // Another thread can be given a reused handle before this call returns, or cache an old one until it starts.
  invalidate_functions(call.recorder);
  return call.forward_then([&] { invalidate_functions(call.recorder); });
}

}  // namespace gpucore::recorder
