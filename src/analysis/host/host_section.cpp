#include "analysis/host/host_section.hpp"

#include <algorithm>

#include "analysis/host/cuda_calls.hpp"
#include "analysis/host/host_threads.hpp"
#include "analysis/threads/user_frame.hpp"
#include "host/process.hpp"
#include "io/format.hpp"
#include "messages/catalog/host.hpp"

namespace gpucore {

HostReport read_host_section(const host::ProcessImage& image, const std::vector<Fault>& faults, const Dump* dump,
                             bool show_strings) {
  HostReport section{.process = host::describe_process(image.core(), show_strings)};
  if (const std::optional<Diagnostic>& corruption = image.core().find_corruption())
    section.diagnostics.push_back(*corruption);
  read_host_threads(image, show_strings, section);
  explain_cuda_calls(section, faults, dump);
  for (const host::LoadedModule& module : image.modules()) section.modules.push_back(module.summary());
  return section;
}

std::vector<Diagnostic> check_executables(const std::vector<std::string>& paths,
                                          const std::vector<HostModule>& modules) {
  std::vector<Diagnostic> notices;
  for (const std::string& path : paths) {
    const auto file = host::ElfFile::try_open(path);
    const std::string build_id = file ? file->build_id() : "";
    const auto is_match = [&](const HostModule& module) {
      return build_id.empty() ? module.status == ModuleStatus::found && module.file == path
                              : module.build_id == build_id;
    };
    if (!file) {
      notices.push_back(messages::host_file_not_elf({path}));
    } else if (std::ranges::none_of(modules, is_match)) {
      notices.push_back(build_id.empty() ? messages::host_file_headers_differ({path})
                                         : messages::host_file_build_id_differs({path}, {build_id}));
    }
  }
  return notices;
}

HostSummary summarize_host_section(const HostReport& section) {
  const HostProcess& process = *section.process;
  const auto signalled = std::ranges::find_if(section.threads, &HostThread::took_signal);
  const bool is_driver_signal = signalled != section.threads.end() && signalled->role == ThreadRole::driver;
  const HostThread& thread =
      signalled == section.threads.end() || is_driver_signal ? section.threads.front() : *signalled;
  const std::string program(base_name(process.program));
  std::string signature = format_text("v{} | cpu_core | {} | {}", signature_version, program,
                                      process.signal == 0 ? "no signal" : process.signal_name);
  Phrase location;
  if (const Frame* frame = own_frame(thread)) {
    signature += " in " + frame->short_function;
    location = make_phrase(
        frame->line ? messages::host_thread_at_line({thread.id}, {frame->short_function}, make_frame_location(*frame))
                    : messages::host_thread_in_function({thread.id}, {frame->short_function}));
  }
  return {
      messages::host_headline(
          {program},
          make_phrase(process.signal == 0 ? messages::host_no_signal() : messages::host_signal({process.signal_name})),
          is_driver_signal ? make_phrase(messages::host_in_driver_thread()) : Phrase{}, std::move(location)),
      std::move(signature)};
}

}  // namespace gpucore
