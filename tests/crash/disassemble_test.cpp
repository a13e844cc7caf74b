#include "support/answers.hpp"
#include "support/dump_builder.hpp"
#include "support/optional_tools.hpp"
#include "support/paths.hpp"
#include "support/sass.hpp"

namespace gpucore::test {
namespace {

using nlohmann::json;

std::vector<json> find_marked_instructions(const json& listing, const char* mark) {
  std::vector<json> found;
  for (const json& instruction : listing.at("instructions")) {
    if (std::ranges::count(instruction.at("marks"), json(mark)) > 0) found.push_back(instruction);
  }
  return found;
}

std::string parse_encoding(std::string_view digits) {
  const auto code = encoded(digits);
  return {code.begin(), code.end()};
}

/// A dump whose kernel starts with an instruction that only nvdisasm knows, and then one that is illegal.
std::string write_dump_with_unknown_opcodes(const ScratchDirectory& directory) {
  const json listing = answer_to({"disassemble", fixture("scatter.lineinfo.lite"), "--all"}).at("instructions");
  std::string start;
  for (std::size_t i = 0; i < 2; ++i)
    start += parse_encoding(listing.at(i).at("encoding").get<std::string>().substr(2));
  DumpSpec spec = fixture_spec("scatter.lineinfo.lite");
  for (ModuleSpec& module : spec.devices[0].contexts[0].modules) {
    const std::size_t position = module.relocated_cubin.find(start);
    if (position == std::string::npos) continue;
    module.relocated_cubin.replace(
        position, start.size(),
        parse_encoding("000e2200000064000000000000097919") + parse_encoding("000fc0000000000000000000000071ff"));
  }
  return directory.write("core", build_dump(spec));
}

}  // namespace

TEST_CASE("disassemble marks the fault, the stop and the steps that computed the address", "[disassemble]") {
  const std::string dump = fixture("scatter.lineinfo.lite");
  const json fault = answer_to({"analyze", dump}).at("faults")[0];
  const json listing =
      answer_to({"disassemble", dump, "--context", "0", "--source-root", project_path("fixtures/src")});
  REQUIRE(find_marked_instructions(listing, "fault").size() == 1);
  const json store = find_marked_instructions(listing, "fault")[0];
  CHECK(store.at("pc") == fault.at("pc"));
  CHECK_THAT(store.at("text").get<std::string>(), contains("STG.E"));
  CHECK_THAT(store.at("source").get<std::string>(), contains("out[slot] = value;"));
  CHECK(store.at("ptx").is_null());
  REQUIRE(find_marked_instructions(listing, "stop").size() == 1);
  CHECK(find_marked_instructions(listing, "stop")[0].at("pc") == answer_to({"registers", dump}).at("pc"));

  const Address address = std::stoull(fault.at("access").at("address").get<std::string>(), nullptr, 16);
  const std::vector<json> steps = find_marked_instructions(listing, "address_step");
  CHECK(std::ranges::any_of(steps, [&](const json& step) {
    return step.at("result").is_string() &&
           std::stoull(step.at("result").get<std::string>(), nullptr, 16) == address >> 32;
  }));
  CHECK(listing.at("instructions").size() == steps.size() + 2);
}

TEST_CASE("disassemble shows PTX where the source is not at hand", "[disassemble]") {
  CHECK_THAT(run_gpucore({"disassemble", fixture("scatter.lineinfo.lite")}).out,
             contains("scatter.cu:9") && contains("st.global.f32"));
}

TEST_CASE("disassemble marks the call of an outer frame, and of a wild jump", "[disassemble]") {
  const std::vector<json> calls =
      find_marked_instructions(answer_to({"disassemble", fixture("chain.debug.full"), "--frame", "3"}), "call");
  REQUIRE(calls.size() == 1);
  CHECK(calls[0].at("callee") == "mesh::descend");

  const json wild = answer_to({"disassemble", fixture("badcall.debug.full")});
  CHECK(wild.at("frame") == 1);
  CHECK_THAT(find_marked_instructions(wild, "call").at(0).at("text").get<std::string>(), contains("CALL"));
}

TEST_CASE("disassemble shows a fault whose warp has exited, with no thread", "[disassemble]") {
  DumpSpec spec = fixture_spec("scatter.debug.full");
  remove_faulting_warps(spec);
  const ScratchDirectory directory;
  const json listing = answer_to({"disassemble", directory.write("core", build_dump(spec))});
  CHECK(listing.at("focus").is_null());
  CHECK(find_marked_instructions(listing, "fault").at(0).at("line") == 9);
}

TEST_CASE("without nvdisasm, an unknown instruction is shown as its bits", "[disassemble]") {
  const ScratchDirectory directory;
  const std::string dump = write_dump_with_unknown_opcodes(directory);
  const CommandResult result =
      run_shell("PATH= " + shell_quoted(build_path("gpucore")) + " disassemble --all " + shell_quoted(dump));
  CHECK_THAT(result.out, contains("(unknown: 0x000e2200000064000000000000097919)") &&
                             contains("2 instructions could not be decoded"));
}

TEST_CASE("nvdisasm supplies what the decoder lacks, even beside an illegal instruction", "[disassemble]") {
  if (!can_run("nvdisasm")) return;
  const ScratchDirectory directory;
  const json instructions =
      answer_to({"disassemble", write_dump_with_unknown_opcodes(directory), "--all"}).at("instructions");
  CHECK(instructions[0].at("text") == "S2R R9, SR_PM0");
  CHECK(instructions[0].at("decoded_by") == "nvdisasm");
  CHECK(instructions[1].at("text").is_null());
  CHECK(instructions[2].at("decoded_by") == "gpucore");
}

}  // namespace gpucore::test
