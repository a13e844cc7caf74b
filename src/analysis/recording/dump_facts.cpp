#include "analysis/recording/dump_facts.hpp"

#include <algorithm>
#include <array>

#include "analysis/recording/index_buffers.hpp"
#include "messages/catalog/root_cause.hpp"
#include "symbols/device_variables.hpp"
#include "symbols/function_info.hpp"

namespace gpucore {
namespace {

/// The kernel's parameters, from the first. Unset if the dump lacks them or their layout.
std::optional<std::vector<std::uint8_t>> read_parameters(const Dump& dump, const Grid& grid,
                                                         const CodeLocation& kernel) {
  constexpr std::uint64_t max_parameter_size = 1 << 15;
  const auto layout = kernel ? parameter_layout(*kernel.cubin, *kernel.function) : std::nullopt;
  const std::uint64_t offset = layout ? layout->bank_offset - grid.parameter_offset : grid.parameters.size;
  if (offset >= grid.parameters.size) return std::nullopt;
  std::vector<std::uint8_t> parameters(std::min(grid.parameters.size - offset, max_parameter_size));
  return dump.read(grid.parameters, offset, parameters) ? std::optional(std::move(parameters)) : std::nullopt;
}

template <class Integer>
std::optional<Integer> read_global_integer(const Dump& dump, Address address) {
  Integer value = 0;
  return dump.read_global(address, bytes_of(value)) == MemoryStatus::ok ? std::optional(value) : std::nullopt;
}

IndexLoad read_index_load(const Dump& dump, const sass::DataSource& source) {
  IndexLoad load{.address = source.address, .is_from_argument = source.base_parameter.has_value()};
  if (source.size != 0) load.size = source.size;
  if (source.size == sizeof(std::int32_t)) load.value = read_global_integer<std::int32_t>(dump, source.address);
  if (source.size == sizeof(std::int64_t)) load.value = read_global_integer<std::int64_t>(dump, source.address);
  // A kernel that truncates a 64-bit index loads only its low word.
  if (source.size == sizeof(std::int32_t) && load.value) load.size = infer_element_size(dump, source.address);
  return load;
}

std::uint64_t get_magnitude(const IndexLoad& load) { return compute_magnitude(load.value.value_or(0)); }

bool has_kind(const Explanation& explanation, DiagnosticKind kind) {
  return std::ranges::any_of(explanation.diagnostics, [kind](const Diagnostic& each) { return each.id.kind == kind; });
}

/// These locations stay true, and say something else than the offset in an allocation does.
bool is_complementary_location(const Diagnostic& location) {
  const std::array ids = {messages::array_element.get_id(), messages::bytes_above_pointer.get_id(),
                          messages::bytes_below_pointer.get_id(), messages::misaligned_by.get_id()};
  return std::ranges::find(ids, location.id) != ids.end();
}

}  // namespace

trace::KernelIdentity make_kernel_identity(const Evidence& evidence, const FaultSite& site) {
  const Grid& grid = *site.grid;
  const CodeLocation kernel = evidence.get_code_map().kernel(grid);
  trace::KernelIdentity identity{.has_exited = site.warps.empty()};
  if (kernel) identity.mangled_name = kernel.function->name;
  const std::vector<Device>& devices = evidence.get_dump().devices();
  if (!site.placeholder_grid && devices.size() == 1 && devices.front().contexts.size() == 1) identity.grid_id = grid.id;
  // An exited warp can be of an earlier launch of the kernel than the resident one.
  if (site.warps.empty()) return identity;
  identity.parameters = read_parameters(evidence.get_dump(), grid, kernel);
  identity.block_size = grid.block_size;
  if (grid.grid_size.volume() != 0) identity.grid_size = grid.grid_size;
  return identity;
}

std::optional<AccessFacts> make_access_facts(const Evidence& evidence, const FaultDiagnosis& diagnosis) {
  const Dump& dump = evidence.get_dump();
  const std::optional<Access>& access = diagnosis.access;
  if (!access || (access->space != AddressSpace::global && access->space != AddressSpace::generic)) return std::nullopt;
  AccessFacts facts{
      .address = access->address,
      .base = access->base,
      .is_misaligned = diagnosis.cause == Cause::misaligned_address,
      .depends_on_load = diagnosis.depends_on_load,
      .root_causes = diagnosis.explanation.root_causes,
      .read_word = [&dump](Address address) { return read_global_integer<std::uint64_t>(dump, address); }};
  for (const sass::DataSource& source : diagnosis.data_sources) facts.loads.push_back(read_index_load(dump, source));
  if (const std::optional<Address> address = access->address) {
    facts.search_index = [&evidence, address](const trace::Execution& execution, const Allocation& buffer) {
      return search_invalid_index(evidence.get_dump(), *evidence.find_recording(), execution, buffer, *address);
    };
  }
  return facts;
}

std::optional<IndexLoad> select_index_load(const Evidence& evidence, const FaultDiagnosis& diagnosis) {
  // The wrong value must dwarf the others: a valid row index is often larger than an invalid column index.
  constexpr std::uint64_t min_magnitude_ratio = 16;
  std::vector<IndexLoad> loads;
  for (const sass::DataSource& source : diagnosis.data_sources) {
    const IndexLoad load = read_index_load(evidence.get_dump(), source);
    const bool is_pointer =
        load.value && evidence.get_address_map().find_info(static_cast<Address>(*load.value), MemoryKind::device);
    if (!is_pointer) loads.push_back(load);
  }
  if (loads.size() == 1) return loads.front();
  if (loads.empty() || !std::ranges::all_of(loads, [](const IndexLoad& load) { return load.value.has_value(); }))
    return std::nullopt;
  std::ranges::sort(loads, std::greater(), get_magnitude);
  return get_magnitude(loads[0]) / min_magnitude_ratio > get_magnitude(loads[1]) ? std::optional(loads[0])
                                                                                 : std::nullopt;
}

RecordingDiagnosis diagnose_executions(const Evidence& evidence, const Grid& grid,
                                       std::vector<trace::Execution> executions, const FaultDiagnosis& diagnosis) {
  std::optional<IndexLoad> load = select_index_load(evidence, diagnosis);
  std::optional<AccessFacts> access = make_access_facts(evidence, diagnosis);
  if (const Cubin* cubin = evidence.get_code_map().kernel(grid).cubin) {
    for (const Symbol& variable : list_device_variables(*cubin)) {
      if (load && variable.contains(load->address)) load->variable = variable;
      if (access) access->variables.push_back(variable);
    }
  }
  return diagnose_with_recording(*evidence.find_recording(), std::move(executions), access, load);
}

Explanation merge_explanations(Explanation original, Explanation recorded) {
  const bool replaces_cause = has_kind(recorded, DiagnosticKind::cause);
  const bool replaces_location = has_kind(recorded, DiagnosticKind::location);
  const bool changes_root_cause = !recorded.root_causes.empty() && !original.root_causes.empty() &&
                                  recorded.root_causes.front() != original.root_causes.front();
  const bool excludes_overflow =
      !recorded.root_causes.empty() && std::ranges::count(recorded.root_causes, RootCause::integer_overflow) == 0;
  std::erase_if(original.diagnostics, [&](const Diagnostic& diagnostic) {
    if (excludes_overflow && diagnostic.id == messages::use_64_bit_index.get_id()) return true;
    switch (diagnostic.id.kind) {
      case DiagnosticKind::cause: return replaces_cause;
      case DiagnosticKind::location: return replaces_location && !is_complementary_location(diagnostic);
      default: return changes_root_cause;
    }
  });
  if (!recorded.root_causes.empty()) original.root_causes = std::move(recorded.root_causes);
  original.diagnostics.insert(original.diagnostics.end(), recorded.diagnostics.begin(), recorded.diagnostics.end());
  return original;
}

}  // namespace gpucore
