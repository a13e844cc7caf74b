#include "host/process.hpp"

#include "formats/environment_names.hpp"
#include "formats/launchers.hpp"
#include "host/job_identity.hpp"
#include "io/format.hpp"

namespace gpucore::host {
namespace {

using core_format::word_size;

constexpr std::size_t max_start_pointers = 1 << 18;
constexpr std::size_t max_auxiliary_distance = 16 << 10;
constexpr std::size_t max_argument_size = 4096;
constexpr std::size_t max_variable_size = 512;

/// At the top of the first stack lie argc, argv, envp and the auxiliary vector, and then their strings.
struct StartVectors {
  std::vector<Address> arguments;
  std::vector<Address> environment;
};

/// The notes have a copy of the vector, and the bytes that its AT_RANDOM points at lie just above the original.
std::optional<Address> find_auxiliary_vector(const Core& core) {
  const std::vector<std::uint8_t>& copy = core.notes().auxiliary_vector;
  const Address above = core.notes().auxiliary(AT_RANDOM) / word_size * word_size;
  std::array<std::uint8_t, 2 * sizeof(Elf64_auxv_t)> start{};
  if (copy.size() < start.size()) return std::nullopt;
  for (Address place = above; above - place < max_auxiliary_distance; place -= word_size) {
    if (core.read(place, start) && std::equal(start.begin(), start.end(), copy.begin())) return place;
  }
  return std::nullopt;
}

std::optional<StartVectors> find_start_vectors(const Core& core) {
  const auto end = find_auxiliary_vector(core);
  if (!end) return std::nullopt;
  std::vector<Address> words;
  while (words.size() < max_start_pointers) {
    const auto word = core.word(*end - (words.size() + 1) * word_size);
    if (!word) break;
    const bool is_argument_count = *word != 0 && *word < words.size();
    if (is_argument_count) {
      const auto arguments_end = words.rbegin() + static_cast<std::ptrdiff_t>(*word);
      return StartVectors{{words.rbegin(), arguments_end}, {arguments_end, words.rend()}};
    }
    words.push_back(*word);
  }
  return std::nullopt;
}

bool is_allowed(std::string_view name) {
  const auto is_rank = [name](const launchers::RankVariables& names) {
    return name == names.rank || name == names.size;
  };
  const auto is_in = [name](const auto& list) { return std::ranges::find(list, name) != list.end(); };
  return !name.empty() &&
         (is_in(environment_names::others) || is_in(environment_names::host_names) || is_in(launchers::job_variables) ||
          name == launchers::slurm_job_variable || name == launchers::slurm_step_variable ||
          std::ranges::any_of(launchers::rank_variables, is_rank));
}

std::vector<EnvironmentVariable> allowed_environment(const Core& core, const std::vector<Address>& pointers) {
  std::vector<EnvironmentVariable> variables;
  for (const Address pointer : pointers) {
    const std::string entry = core.c_string(pointer, max_variable_size).value_or("");
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos || !is_allowed(std::string_view(entry).substr(0, equals))) continue;
    variables.push_back({entry.substr(0, equals), entry.substr(equals + 1)});
  }
  std::ranges::sort(variables, {}, &EnvironmentVariable::name);
  return variables;
}

}  // namespace

std::string format_signal_name(int signal) {
  const auto number = static_cast<std::size_t>(signal);
  return number < core_format::signal_names.size() ? std::string(core_format::signal_names[number])
                                                   : format_text("signal {}", signal);
}

std::string environment_value(const HostProcess& process, std::string_view name) {
  const auto found = std::ranges::find(process.environment, name, &EnvironmentVariable::name);
  return found != process.environment.end() ? found->value : "";
}

HostProcess describe_process(const Core& core, bool with_arguments) {
  const CoreNotes& notes = core.notes();
  const FileMapping* program = core.file_at(notes.auxiliary(AT_ENTRY));
  HostProcess process{.id = notes.process_id,
                      .architecture = std::string(core.machine().name),
                      .program = program != nullptr ? program->path : notes.process_name,
                      .signal = notes.signal,
                      .signal_name = format_signal_name(notes.signal)};
  const auto vectors = find_start_vectors(core);
  if (!vectors) return process;
  process.argument_count = vectors->arguments.size() - 1;
  process.environment = allowed_environment(core, vectors->environment);
  process.job = identify_job([&](std::string_view name) { return environment_value(process, name); });
  if (with_arguments) {
    process.arguments.emplace();
    for (const Address argument : std::span(vectors->arguments).subspan(1)) {
      process.arguments->push_back(core.c_string(argument, max_argument_size).value_or("<not in the core>"));
    }
  }
  return process;
}

}  // namespace gpucore::host
