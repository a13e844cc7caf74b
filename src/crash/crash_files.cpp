#include "crash/crash_files.hpp"

#include "dump/file_kind.hpp"
#include "dump/input.hpp"
#include "gpucore/error.hpp"
#include "host/nearby_core.hpp"
#include "io/format.hpp"
#include "messages/catalog/host.hpp"

namespace gpucore {
namespace {

/// The role of a corrupt file may follow only from the other file's kind, so its error is deferred to get_source().
class CrashInput {
 public:
  explicit CrashInput(std::string path, std::shared_ptr<const ByteSource> opened = nullptr) : path_(std::move(path)) {
    try {
      source_ = opened ? std::move(opened) : open_input(path_);
      kind_ = file_kind(*source_);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::unreadable || error.kind() == ErrorKind::foreign) throw error.prefix_path(path_);
      error_ = error;
    }
  }

  const std::string& get_path() const { return path_; }
  FileKind get_kind() const { return kind_; }
  std::shared_ptr<const ByteSource> get_source() const { return error_ ? throw Error(*error_) : source_; }

 private:
  std::string path_;
  std::shared_ptr<const ByteSource> source_;
  FileKind kind_ = FileKind::other;
  std::optional<Error> error_;
};

void check_same_process(CrashFiles& files) {
  const host::Pairing pairing =
      host::check_pairing(host::make_process_fingerprint(*files.dump), host::make_core_fingerprint(*files.core));
  if (pairing.match == host::Match::other_process) {
    throw Error(ErrorKind::foreign, format_text("{} and {} are not from one process: {}", files.dump_path,
                                                files.core_path, format_diagnostic(pairing.reason)));
  }
  files.is_proved_pair = pairing.match == host::Match::same_process;
  const auto& message = files.is_proved_pair ? messages::host_paired : messages::host_pairing_unchecked;
  files.core_status = message(make_phrase(pairing.reason));
}

void open_core(CrashFiles& files, const CrashInput& input) {
  files.core_path = input.get_path();
  if (input.get_kind() == FileKind::gpu_dump)
    throw Error(ErrorKind::usage, "both files are GPU dumps", Remedy::triage_inputs);
  try {
    files.core = std::make_unique<host::Core>(input.get_source());
  } catch (const Error& error) {
    if (!files.dump) throw error.prefix_path(files.core_path);
    files.core_status = messages::host_core_unreadable({error.what()});
  }
  if (files.dump && files.core) check_same_process(files);
}

}  // namespace

CrashFiles open_crash_files(const std::vector<std::string>& paths, bool look_for_core) {
  if (paths.empty() || paths.size() > 2) {
    throw Error(ErrorKind::usage, "give a GPU dump, a CPU core, or one of each",
                paths.empty() ? Remedy::none : Remedy::triage_inputs);
  }
  CrashFiles files;
  std::vector<CrashInput> inputs(paths.begin(), paths.end());
  const FileKind first_kind = inputs[0].get_kind();
  if (inputs.size() == 1 && first_kind == FileKind::cpu_core) {
    open_core(files, inputs[0]);
    return files;
  }
  if (inputs.size() == 2 && first_kind != FileKind::gpu_dump &&
      (first_kind == FileKind::cpu_core || inputs[1].get_kind() == FileKind::gpu_dump)) {
    std::swap(inputs[0], inputs[1]);
  }

  files.dump_path = inputs[0].get_path();
  try {
    files.dump = std::make_unique<Dump>(inputs[0].get_source());
  } catch (const Error& error) {
    throw error.prefix_path(files.dump_path);
  }
  if (inputs.size() == 2) {
    open_core(files, inputs[1]);
  } else if (look_for_core) {
    if (const auto nearby = host::find_nearby_core(files.dump_path, host::make_process_fingerprint(*files.dump)))
      open_core(files, CrashInput(nearby->path, nearby->source));
  }
  return files;
}

}  // namespace gpucore
