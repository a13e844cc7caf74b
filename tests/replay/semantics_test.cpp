// The results of single instructions, on hand-built inputs.
#include "replay/symbolic_executor.hpp"
#include "support/catch.hpp"
#include "support/listed_program.hpp"

namespace gpucore::sass {
namespace {

/// R0 after straight-line code.
std::optional<std::uint64_t> compute_r0(const std::string& listing) {
  const test::ListedProgram program(listing);
  SymbolicExecutor executor(program);
  for (Address pc = test::ListedProgram::entry; program.find_function(pc) != nullptr; pc += instruction_size) {
    executor.execute_instruction(program.get_instruction(pc));
  }
  return executor.read_operand({OperandKind::general_register, 0}).get_constant();
}

}  // namespace

TEST_CASE("integer instructions compute what the hardware does", "[semantics]") {
  const auto [listing, expected] = GENERATE(table<std::string, std::uint32_t>({
      {"move R2 = 7; add3 R0 PT PT = 5 -R2 1 !PT !PT;", 0xffff'ffff},
      {"add3 R2 P0 PT = -1 1 RZ !PT !PT; add3.X R0 PT PT = 4 RZ RZ P0 !PT;", 5},
      {"add3 R2 P0 P1 = -1 -1 -1 !PT !PT; add3.X R0 PT PT = RZ RZ RZ P0 P1;", 2},
      {"move R2 = 1; add3 R4 P0 PT = RZ -R2 RZ !PT !PT; add3.X R0 PT PT = 9 ~RZ RZ P0 !PT;", 8},
      {"multiply_add R0 PT = 0x10000 0x10001 3 !PT;", 0x10003},
      {"multiply_add.WIDE R2:2 PT = -2 4 RZ !PT; move R0 = R3;", 0xffff'ffff},
      {"multiply_add.WIDE.U R2:2 PT = -2 4 RZ !PT; move R0 = R3;", 3},
      {"multiply_add.HI.U R0 PT = 0x80000000 6 RZ !PT;", 3},
      {"shift_add R0 PT = 3 1 RZ 4 !PT;", 49},
      {"shift_add.HI R0 PT = 0xc0000000 1 1 2 !PT;", 8},
      {"shift_add.HI.SX32 R0 PT = -1 5 RZ 2 !PT;", 4},
      {"funnel_shift.U R0 = 1 32 RZ;", 0},
      {"funnel_shift.U.W R0 = 1 33 RZ;", 2},
      {"funnel_shift.R.HI R0 = RZ 4 0x80000000;", 0xf800'0000},
      {"funnel_shift.R.U R0 = 0x10 4 1;", 0x1000'0001},
      {"logic PT R0 = 0xf0 0xcc 0xaa 0x96 !PT;", 0x96},
      {"permute R0 = 0x44332211 0x8741 0x88776655;", 0x0088'5522},
      {"min_max R0 = -1 1 PT;", 0xffff'ffff},
      {"min_max.U R0 = -1 1 PT;", 1},
      {"min_max R0 = -1 1 !PT;", 1},
      {"absolute R0 = -5;", 5},
      {"extend R0 = 0x1f0 8;", 0xffff'fff0},
      {"extend.U R0 = 0x1f0 8;", 0xf0},
      {"bit_mask R0 = 4 3;", 0x70},
      {"count_bits R0 = 0x1011;", 3},
      {"find_leading.U R0 PT = 0x1011;", 12},
      {"find_leading.U R0 PT = 0;", 0xffff'ffff},
      {"compare.LT P0 PT = -1 0 PT; select R0 = 1 2 P0;", 1},
      {"compare.LT.U P0 PT = -1 0 PT; select R0 = 1 2 P0;", 2},
      {"compare.LT P0 P1 = 0 1 !PT; select R0 = 1 2 P0;", 2},
      {"compare.GE.U P0 PT = 1 2 PT; compare.GE.X P0 PT = 7 7 PT P0; select R0 = 1 2 P0;", 2},
      {"compare.GE.U P0 PT = 1 2 PT; compare.GE.X P0 PT = 8 7 PT P0; select R0 = 1 2 P0;", 1},
      {"predicate_logic P0 PT = PT !PT PT 0x20 0; select R0 = 1 2 P0;", 1},
      {"unpack_predicates 0x2 0x3; pack_predicates R0 = 0x100 0x3;", 0x102},
      {"move R0 = 1; compare.EQ P0 PT = 1 2 PT; @P0 move R0 = 2;", 1},
      {"move R0 = 1; unknown R4:8 =;", 1},
  }));
  CAPTURE(listing);
  CHECK(compute_r0(listing) == expected);
}

TEST_CASE("a result is unknown unless the inputs determine it", "[semantics]") {
  const std::string listing = GENERATE("add R0 = R2 1;", "move R0 = 1; other R0 = 2;", "move R0 = 1; @P0 move R0 = 2;",
                                       "move R0 = 1; unknown;", "load R0 = global[R2:2];", "read_special R0 = SR80;",
                                       // Another lane may execute the copy, with another value.
                                       "move UR4 = 1; compare.EQ P0 PT = 1 2 PT; @P0 move UR4 = R2; move R0 = UR4;");
  CAPTURE(listing);
  CHECK_FALSE(compute_r0(listing));
}

}  // namespace gpucore::sass
