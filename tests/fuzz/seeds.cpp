// Writes the first inputs of each fuzzer into FOLDER/NAME/, so that it starts inside its format.
#include <cstdio>
#include <exception>
#include <filesystem>

#include "bundle/minimise.hpp"
#include "dump/capture_sections.hpp"
#include "gpucore/analyze.hpp"
#include "io/byte_reader.hpp"
#include "io/output.hpp"
#include "report/json.hpp"
#include "support/paths.hpp"
#include "support/recording_builder.hpp"
#include "support/recording_queries.hpp"
#include "support/sample_dump.hpp"

namespace {

using namespace gpucore;
using namespace gpucore::test;

/// A fuzzer gains more from many small inputs than from a few large ones.
constexpr std::size_t max_seed_size = 160 << 10;

class Seeds {
 public:
  explicit Seeds(std::filesystem::path directory) : directory_(std::move(directory)) {}

  void add(std::string_view fuzzer, std::string_view bytes) {
    if (bytes.size() > max_seed_size) return;
    std::filesystem::create_directories(directory_ / fuzzer);
    write_output(directory_ / fuzzer / std::to_string(count_++), bytes);
  }

  void add_each(std::string_view fuzzer, std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) add(fuzzer, text);
  }

 private:
  std::filesystem::path directory_;
  std::size_t count_ = 0;
};

void add_cuts(Seeds& seeds, const std::string& dump) {
  const std::size_t table = section_table_offset(dump);
  for (const std::size_t size : {table - table / 16, table, dump.size() - 1})
    seeds.add("salvage", dump.substr(0, size));
}

void add_from_fixtures(Seeds& seeds) {
  for (const std::string& name : whole_fixtures()) {
    const DumpSpec spec = dense_spec(fixture_spec(name));
    const std::string dump = build_dump(spec);
    seeds.add("dump", dump);
    seeds.add("bundle", dump);
    seeds.add("bundle", as_text(minimise(open_bytes(dump), {}).file));
    const Report report = analyze(open_bytes(dump));
    seeds.add("saved_results", render_json(report));
    for (const Kernel& kernel : report.kernels) seeds.add("names", kernel.mangled_name);
    for (const ModuleSpec& module : spec.devices.at(0).contexts.at(0).modules) {
      seeds.add("cubin", module.relocated_cubin);
      if (name.find(".debug") != std::string::npos) seeds.add("variables", module.relocated_cubin);
    }
    if (name.starts_with("c")) add_cuts(seeds, dump);
  }
}

void add_built_dumps(Seeds& seeds) {
  for (const std::uint32_t driver : {346, 525, 565, 580, 615}) {
    DumpSpec spec = dense_spec(sample_spec(driver));
    spec.extended_numbering = driver == 615;
    seeds.add("dump", build_dump(spec));
    add_cuts(seeds, build_dump(spec));
  }
  seeds.add("salvage", read_file(fixture("trap.release.lite")));
}

void add_texts(Seeds& seeds) {
  seeds.add_each("capture", {as_text(serialize_crash_note({.cuda_error = 710, .failed_assert = {{"i < n", "a.cu"}}})),
                             "a.cu:9: f: block: [1,0,0], thread: [2,0,0] Assertion `i < n` failed.",
                             "4,1,5,-;NVRM: Xid (PCI:0000:00:06): 31, pid=795, faulted @ 0x7f7b_8be00000. Fault is of "
                             "type FAULT_PDE ACCESS_TYPE_VIRT_READ"});
  seeds.add_each("expression", {"a[1] + p->x * 2", "*(@shared unsigned char*)(p + 0x10)@4",
                                "sizeof(a) > m ? $R1 : -1.5e3", "(float4)*p", "&a[3] - a << 'c' || !m"});
  seeds.add_each("job_text", {"core_%t_%h_%p\n/dumps/core_1800000000_node7_4242", "%h.%p\n1h30m",
                              "x\nRoot Cause (first observed failure):\n[0]:\n  time      : 2027-01-02_13:24:36\n"
                              "  host      : node7\n  rank      : 2 (local_rank: 2)\n  exitcode  : -6 (pid: 4242)\n"});
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: fuzz_seeds FOLDER\n", stderr);
    return 2;
  }
  try {
    Seeds seeds(argv[1]);
    add_from_fixtures(seeds);
    add_built_dumps(seeds);
    add_texts(seeds);
    seeds.add("recording", as_text(make_stored_content(make_sample_recording().build())));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fuzz_seeds: %s\n", error.what());
    return 1;
  }
}
