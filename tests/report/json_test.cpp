#include "report/json.hpp"

#include <nlohmann/json.hpp>

#include "gpucore/analyze.hpp"
#include "gpucore/redact.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/dump_builder.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"
#include "support/planted_report.hpp"
#include "support/schema.hpp"

namespace gpucore::test {
namespace {

constexpr const char* report_schema_path = "formats/report.schema.json";

std::string get_released_path(const std::string& name) { return project_path("fixtures/released/365d2f3/" + name); }

/// The paths of the values of `text` that are absent or different after it is read and written again.
std::string list_changed_values(const std::string& text) {
  const nlohmann::json stored = nlohmann::json::parse(text);
  std::string paths;
  for (const nlohmann::json& change :
       nlohmann::json::diff(stored, nlohmann::json::parse(render_json(parse_json_report(stored))))) {
    const std::string path = change.at("path");
    if (change.at("op") != "add" && !path.ends_with("/resident_warps") && path != "/gpucore_version")
      paths += path + "\n";
  }
  return paths;
}

}  // namespace

TEST_CASE("the reader restores what the writer wrote", "[json]") {
  const std::string name =
      GENERATE("chain.debug.full", "cdp.lineinfo.lite", "assertion.lineinfo.full", "hang.lineinfo.lite",
               "cluster.lineinfo.lite", "printing-1.lineinfo.full", "idle.noglobal");
  const Report report = report_with_source(name);
  const std::string text = render_json(report);
  CHECK(list_changed_values(text).empty());
  const Report restored = parse_json_report(nlohmann::json::parse(text));
  CHECK(restored.outcome == report.outcome);
  CHECK(redact(restored).headline == redact(report).headline);
  CHECK(redact(restored).signature == redact(report).signature);
}

TEST_CASE("the fields of a recording and of a CPU core fit the schema, and are read back", "[json]") {
  Report report = make_recorded_report();
  report.host = {
      .path = "core",
      .process = HostProcess{.architecture = "x86-64", .environment = {{"CUDA_HOME", "/cuda"}, {"RANK", "3"}}},
      .python = PythonInterpreter{.version = "3.12.3"},
      .threads = {{.role = ThreadRole::cuda_caller, .cuda_call = CudaCall{"cudaMemcpy"}}},
      .modules = {{.path = "libc.so.6", .start = 0x1000, .end = 0x2000}}};
  for (const std::string& text : {render_json(report), render_json(redact(report))}) {
    CHECK(schema_errors(text, report_schema_path).empty());
    CHECK(list_changed_values(text).empty());
  }
  const nlohmann::json fault = nlohmann::json::parse(render_json(report)).at("faults").at(0);
  CHECK(fault.at("launch").at("python_frames").at(1).at("line") == 9);
  CHECK(fault.at("allocation").at("address") == "0x7f73f6000000");
  CHECK(fault.at("allocation").at("freed_at").at("python_frames").at(1).at("line") == 12);
}

TEST_CASE("the reader names the field that is invalid", "[json]") {
  const auto [pointer, value, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"/schema_version", "2", "reads versions up to 1"},
       {"/signature", "null", "\"signature\" must be a string"},
       {"/faults/0/cause", "\"gremlins\"", "\"cause\" must be"},
       {"/faults/0/pc", "\"7f00\"", "\"pc\" must be a hexadecimal"},
       {"/faults/0/block", "[1, 2]", "\"block\" must be [x, y, z]"},
       {"/faults/0/sm", "4294967296", "\"sm\" must be an integer from 0 to 4294967295"},
       {"/faults/0/frames", "{}", "\"frames\" must be an array"},
       {"/faults/0/diagnostics/0/pattern", "\"{9}\"", "\"pattern\" must be"},
       {"/faults/0/diagnostics/0/pattern", "\"{\"", "\"pattern\" must be"},
       {"/dump/driver", "\"580\"", "\"driver\" must be two numbers"},
       {"/groups/0/kernel", "5", "refers to kernel 5"}}));
  nlohmann::json json = nlohmann::json::parse(render_json(report_with_source("scatter.lineinfo.lite")));
  json[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(value);
  CHECK_THROWS_WITH(parse_json_report(json), contains(message));
}

TEST_CASE("the reader limits the nesting depth", "[json]") {
  std::string text = R"({"signature": "", "faults": [], "kernels": [{"arguments": [)";
  for (int i = 0; i < 5000; ++i) text += R"({"members": [)";
  for (int i = 0; i < 5002; ++i) text += "]}";
  CHECK_THROWS_WITH(parse_json_report(nlohmann::json::parse(text)), contains("levels deep"));
}

TEST_CASE("a report that the first release stored opens whole, and matches its dump", "[json][released]") {
  const std::string name = GENERATE("scatter.debug.full", "assertion.lineinfo.lite", "hang.lineinfo.lite");
  const std::string text = read_file(get_released_path(name + ".json"));
  CHECK(schema_errors(text, report_schema_path).empty());
  CHECK(list_changed_values(text).empty());
  const Report stored = parse_json_report(nlohmann::json::parse(text));
  const Report current = report_with_source(name);
  CHECK(stored.signature == current.signature);
  CHECK(stored.outcome == current.outcome);
  CHECK_THAT(render_json(redact(stored)),
             !contains("vocabulary &&") && !contains("< vocabulary") && !contains("crashlab"));
}

TEST_CASE("a bundle that the first release wrote opens, and matches its dump", "[json][released]") {
  const Report bundled = analyze(Dump::open(get_released_path("scatter.debug.full.zip")));
  const Report current = report_with_source("scatter.debug.full");
  CHECK_FALSE(bundled.dump->minimised.empty());
  CHECK(bundled.problems.empty());
  CHECK(bundled.signature == current.signature);
  CHECK(bundled.headline == current.headline);
  CHECK(bundled.faults.at(0).access->address == current.faults.at(0).access->address);
  if (!can_run("unzip")) return;
  const std::string text =
      run_shell("unzip -p " + shell_quoted(get_released_path("scatter.debug.full.zip")) + " report.json").out;
  CHECK(parse_json_report(nlohmann::json::parse(text)).signature == current.signature);
}

}  // namespace gpucore::test
