#include "crash/code/extraction.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "io/output.hpp"
#include "messages/catalog/query.hpp"
#include "symbols/ptx/ptx_text.hpp"

namespace gpucore {
namespace {

class ModuleExtractor {
 public:
  ModuleExtractor(const Dump& dump, const std::string& output_directory)
      : dump_(dump), output_directory_(output_directory.ends_with('/') ? output_directory : output_directory + '/') {}

  void extract_module(const IndexedModule& each) {
    save_cubin(each, ExtractedKind::cubin, ".cubin", each.module->original_cubin);
    save_cubin(each, ExtractedKind::relocated_cubin, ".relocated.cubin", each.module->relocated_cubin);
    const std::unique_ptr<Cubin> cubin = open_cubin(dump_, *each.module);
    const std::vector<Bytes> units = cubin ? ptx_sections(*cubin) : std::vector<Bytes>{};
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      std::string text(as_text(units[unit]));
      std::ranges::replace(text, '\0', '\n');
      save_file(each, ExtractedKind::ptx, units.size() == 1 ? ".ptx" : format_text(".{}.ptx", unit), text);
    }
  }

  const std::vector<ExtractedFile>& get_files() const { return files_; }

 private:
  void save_cubin(const IndexedModule& each, ExtractedKind kind, std::string_view suffix, Extent extent) {
    if (!extent.empty()) save_file(each, kind, suffix, as_text(dump_.source().map(extent.offset, extent.size).bytes()));
  }

  void save_file(const IndexedModule& each, ExtractedKind kind, std::string_view suffix, std::string_view contents) {
    const std::string path = format_text("{}module-{}{}", output_directory_, each.index, suffix);
    if (struct stat status; lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
      throw Error(ErrorKind::unreadable,
                  format_text("{}: it exists and is not a regular file; remove it or choose another directory", path));
    }
    write_output(path, contents);
    files_.push_back({each.index, kind, path, contents.size()});
  }

  const Dump& dump_;
  std::string output_directory_;
  std::vector<ExtractedFile> files_;
};

std::vector<std::string> make_notes(const std::vector<ExtractedFile>& files) {
  const auto has = [&](ExtractedKind kind) { return std::ranges::count(files, kind, &ExtractedFile::kind) != 0; };
  if (files.empty()) return {format_diagnostic(messages::no_cubin_to_extract())};
  std::vector<std::string> notes;
  if (!has(ExtractedKind::cubin)) {
    notes.push_back(format_diagnostic(messages::only_relocated_cubins()));
  }
  if (!has(ExtractedKind::ptx)) notes.push_back(format_diagnostic(messages::no_ptx_to_extract()));
  return notes;
}

}  // namespace

Extraction extract_modules(const Dump& dump, std::span<const IndexedModule> modules,
                           const std::string& output_directory) {
  if (mkdir(output_directory.c_str(), ACCESSPERMS) != 0 && errno != EEXIST)
    throw_system_error(output_directory + ": cannot create the directory");
  ModuleExtractor extractor(dump, output_directory);
  for (const IndexedModule& each : modules) extractor.extract_module(each);
  return {extractor.get_files(), make_notes(extractor.get_files())};
}

}  // namespace gpucore
