#include "trace/symbolize.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "gpucore/error.hpp"
#include "host/symbolizer.hpp"
#include "io/text.hpp"
#include "symbols/source_text.hpp"
#include "trace/stacks.hpp"

namespace gpucore::trace {
namespace {

constexpr std::uint64_t max_source_file_size = 16 << 20;
constexpr std::size_t max_source_line_size = 400;
constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;

/// In nanoseconds since the Unix epoch. Unset unless `path` is a regular file.
std::optional<std::uint64_t> read_modification_time(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_mtim.tv_sec * nanoseconds_per_second + status.st_mtim.tv_nsec;
}

host::LoadedModule open_module(const ModuleInfo& module, host::FileFinder& finder) {
  const format::ModuleDefinition& definition = module.definition;
  const Bytes build_id(definition.build_id.data(),
                       std::min<std::size_t>(definition.build_id_size, definition.build_id.size()));
  host::ModuleImage image{.identity = {.path = std::string(module.path), .build_id = host::build_id_text(build_id)},
                          .start = definition.begin_address,
                          .end = definition.end_address,
                          .bias = definition.load_bias};
  // A module that is given its file searches for no separate debug file, which can take a debuginfod request.
  std::unique_ptr<host::ElfFile> file;
  if (build_id.empty() || host::is_installed_library(module.path)) file = host::ElfFile::try_open(image.identity.path);
  if (file && file->build_id() != image.identity.build_id) file.reset();
  return {std::move(image), finder, std::move(file)};
}

void symbolize_module(const ModuleInfo& module, host::FileFinder& finder, Annotations& annotations) {
  std::vector<Address> call_addresses;
  for (auto entry = annotations.native_frames.lower_bound({module.id, 0});
       entry != annotations.native_frames.end() && entry->first.module == module.id; ++entry) {
    call_addresses.push_back(entry->first.address - 1);
  }
  if (call_addresses.empty()) return;
  const host::LoadedModule loaded = open_module(module, finder);
  const std::vector<host::FunctionSymbol> symbols = loaded.functions_at(call_addresses);
  for (std::size_t i = 0; i < call_addresses.size(); ++i) {
    const Address return_address = call_addresses[i] + 1;
    std::vector<Frame>& frames = annotations.native_frames[{module.id, return_address}];
    frames = host::Symbolizer::describe(loaded, call_addresses[i], symbols[i]).frames;
    for (Frame& frame : frames) {
      if (!symbols[i].name.empty()) frame.offset = return_address - symbols[i].start;
    }
  }
}

/// Empty unless `path` is a source file that has not been modified after `latest_time`.
std::vector<std::string> read_source_file(const std::string& path, std::uint64_t latest_time) {
  const std::optional<std::uint64_t> time = has_source_suffix(path) ? read_modification_time(path) : std::nullopt;
  if (!time || *time > latest_time) return {};
  try {
    return lines_of(as_text(file_source(File::open(path))->start(max_source_file_size)));
  } catch (const Error&) {
    return {};
  }
}

/// The time after which an edit of a source file means that the running code came from other text.
std::uint64_t find_build_time(const Recording& recording, const Frame& frame) {
  for (const ModuleInfo& module : recording.get_definitions().get_modules()) {
    if (!frame.module.empty() && module.path.ends_with("/" + frame.module))
      return read_modification_time(std::string(module.path)).value_or(0);
  }
  return recording.get_header().start_time_ns;
}

void add_source_lines(const Recording& recording, Annotations& annotations) {
  std::map<std::string, std::vector<std::string>> files;
  for (const Record& record : recording.get_definitions().get_records()) {
    // An id of another kind of definition gives an empty stack.
    const auto id = static_cast<DefinitionId>(record.position);
    const std::optional<Frame> frame = read_stack(recording.get_definitions(), annotations, id, id).user_frame;
    if (!frame || !frame->line) continue;
    const auto [file, is_new] = files.try_emplace(frame->file);
    if (is_new) file->second = read_source_file(frame->file, find_build_time(recording, *frame));
    if (*frame->line > file->second.size()) continue;
    const std::string& line = file->second[*frame->line - 1];
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (start == std::string::npos) continue;
    annotations.source_lines[{frame->file, *frame->line}] =
        line.substr(start, std::min(line.find_last_not_of(" \t\r") + 1 - start, max_source_line_size));
  }
}

}  // namespace

Annotations collect_annotations(const Recording& recording) {
  const Definitions& definitions = recording.get_definitions();
  Annotations annotations;
  for (const Record& record : definitions.get_records()) {
    for (const CodeAddress& code : definitions.read_native_stack(static_cast<DefinitionId>(record.position))) {
      if (code.module != 0) annotations.native_frames.try_emplace(code);
    }
  }
  host::FileFinder finder({});
  for (const ModuleInfo& module : definitions.get_modules()) symbolize_module(module, finder, annotations);
  add_source_lines(recording, annotations);
  return annotations;
}

}  // namespace gpucore::trace
