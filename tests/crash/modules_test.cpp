#include <unistd.h>

#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/dump_builder.hpp"
#include "support/paths.hpp"

namespace gpucore::test {
namespace {

nlohmann::json find_selected_module(const std::string& dump) {
  const auto answer = nlohmann::json::parse(run_gpucore({"modules", dump, "--format", "json"}).out);
  for (const auto& module : answer.at("modules")) {
    if (module.at("in_focus") == true) return module;
  }
  return {};
}

std::string list_files(const std::string& directory) {
  return run_shell("LC_ALL=C ls -A " + shell_quoted(directory)).out;
}

}  // namespace

TEST_CASE("modules lists architecture and debug information", "[modules]") {
  const nlohmann::json module = find_selected_module(fixture("scatter.debug.full"));
  CHECK(module.at("kernel") == "scatter");
  CHECK(module.at("architecture") == 90);
  CHECK(module.at("debug_information") == "full");
  CHECK(module.at("has_ptx") == true);
  CHECK(find_selected_module(fixture("scatter.lineinfo.lite")).at("debug_information") == "lines");
  CHECK(find_selected_module(fixture("hang.lineinfo.lite")).at("running") == true);
  CHECK(find_selected_module(fixture("idle.noglobal")).is_null());
}

TEST_CASE("modules explains a build of PTX alone", "[modules]") {
  CHECK_THAT(run_gpucore({"modules", fixture("scatter.jit.full")}).out,
             contains("PTX for compute_75") && contains("-lineinfo"));
}

TEST_CASE("the faulting module is known after its warp has exited", "[modules]") {
  DumpSpec spec = fixture_spec("scatter.lineinfo.lite");
  remove_faulting_warps(spec);
  const ScratchDirectory directory;
  CHECK(find_selected_module(directory.write("core", build_dump(spec))).at("kernel") == "scatter");
}

TEST_CASE("extract saves the faulting cubin and its PTX", "[modules]") {
  const ScratchDirectory directory;
  REQUIRE(run_gpucore({"extract", fixture("scatter.lineinfo.full"), "-o", directory.path("out")}).status == 0);
  CHECK(list_files(directory.path("out")) == "module-9.cubin\nmodule-9.ptx\nmodule-9.relocated.cubin\n");
  const ModuleSpec module = fixture_spec("scatter.lineinfo.full").devices[0].contexts[0].modules.at(9);
  CHECK(read_file(directory.path("out/module-9.cubin")) == module.original_cubin);
  CHECK(read_file(directory.path("out/module-9.relocated.cubin")) == module.relocated_cubin);
  CHECK_THAT(read_file(directory.path("out/module-9.ptx")), contains("\n.target sm_90\n"));
}

TEST_CASE("extract takes all modules or one, and says what the dump lacks", "[modules]") {
  const ScratchDirectory directory;
  const std::string dump = fixture("scatter.release.lite");
  const auto all = nlohmann::json::parse(
      run_gpucore({"extract", dump, "--all", "-o", directory.path("all"), "--format", "json"}).out);
  CHECK(all.at("files").size() == 10);
  CHECK_THAT(run_gpucore({"extract", dump, "--module", "9", "-o", directory.path("one")}).out, contains("no PTX"));
  CHECK(list_files(directory.path("one")) == "module-9.relocated.cubin\n");

  const CommandResult invalid_index = run_gpucore({"extract", dump, "--module", "10", "-o", directory.path("none")});
  CHECK(invalid_index.status == 2);
  CHECK_THAT(invalid_index.err, contains("10 modules"));
  CHECK(run_gpucore({"extract", dump, "--all", "--module", "1", "-o", directory.path("none")}).status == 2);
  CHECK(list_files(directory.path()) == "all\none\n");
}

TEST_CASE("files extracted from a private dump are private", "[modules]") {
  const ScratchDirectory directory;
  directory.write("dump", fixture_bytes("scatter.debug.full"));
  const CommandResult result = run_shell("cd " + shell_quoted(directory.path()) +
                                         " && umask 022 && chmod 600 dump && gpucore extract dump -o out >/dev/null"
                                         " && gpucore memory dump in --count 4 --npy out/in.npy >/dev/null"
                                         " && gpucore analyze dump -o out/report.txt && stat -c %a out/* | uniq -c");
  CHECK_THAT(result.out, Catch::Matchers::Matches(" *5 600\n"));
}

TEST_CASE("extract does not follow a link out of its directory", "[modules]") {
  const ScratchDirectory directory;
  const std::string outside = directory.write("outside", "kept");
  directory.write("out/other", "");
  REQUIRE(symlink(outside.c_str(), directory.path("out/module-9.relocated.cubin").c_str()) == 0);
  CHECK(run_gpucore({"extract", fixture("scatter.release.lite"), "-o", directory.path("out")}).status == 1);
  CHECK(read_file(outside) == "kept");
}

}  // namespace gpucore::test
