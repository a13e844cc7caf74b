#include "support/answers.hpp"
#include "support/dump_builder.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

using nlohmann::json;

TEST_CASE("registers shows what the dump holds for the thread in focus", "[registers]") {
  DumpSpec spec = fixture_spec("hang.lineinfo.lite");
  WarpSpec& warp = spec.devices[0].sms[124].blocks[0].warps[0];
  warp.lanes[3].registers[4] = 0xc0200000;
  warp.lanes[3].predicates = 0b100;
  warp.uniform_registers[9] = 77;
  const ScratchDirectory directory;
  const std::string dump = directory.write("core", build_dump(spec));

  const json answer = answer_to({"registers", dump, "--warp", "0", "--lane", "3"});
  CHECK(answer.at("registers").at("R4") == 0xc0200000);
  CHECK(answer.at("registers").at("P1") == 0);
  CHECK(answer.at("registers").at("P2") == 1);
  CHECK(answer.at("registers").at("UR9") == 77);
  CHECK(answer.at("at_fault").is_null());
  CHECK_THAT(run_gpucore({"registers", dump, "$r4", "--warp", "0", "--lane", "3"}).out,
             contains("R4 0xc0200000") && contains("int -1071644672") && contains("float -2.5") && !contains("R5"));
}

TEST_CASE("registers recovers the address that a faulting load overwrote", "[registers]") {
  // The load is LDG.E R7, [R6.64].
  const std::string dump = fixture("ranks-2.lineinfo.lite");
  const json answer = answer_to({"registers", dump, "R6", "R7"});
  const json& before = answer.at("at_fault");
  const std::string address = answer_to({"analyze", dump}).at("faults")[0].at("access").at("address");
  CHECK((before.at("R7").get<Address>() << 32 | before.at("R6").get<Address>()) == std::stoull(address, nullptr, 16));
  CHECK(before.at("R7") != answer.at("registers").at("R7"));
}

TEST_CASE("an outer frame has its own stack pointer, and no predicates", "[registers]") {
  const std::string dump = fixture("chain.debug.full");
  const json inner = answer_to({"registers", dump}).at("registers");
  const json outer = answer_to({"registers", dump, "--frame", "3"}).at("registers");
  CHECK(outer.at("R1").get<Address>() > inner.at("R1").get<Address>());
  CHECK_FALSE(outer.contains("P0"));
}

TEST_CASE("a register that the thread lacks is refused, with those that it has", "[registers]") {
  CHECK_THAT(refusal_of({"registers", fixture("scatter.debug.full"), "R200"}),
             contains("'R200'") && contains("R0-R") && contains("P0-P6"));
}

}  // namespace gpucore::test
