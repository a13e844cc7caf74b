#include <dwarf.h>

#include "formats/gpu_dwarf.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "support/catch.hpp"
#include "symbols/dwarf/register_map.hpp"
#include "values/assignment.hpp"
#include "values/frame_plan.hpp"

namespace gpucore::test {
namespace {

/// A function whose statements `here` and `there` are marked by comments.
class Ptx {
 public:
  explicit Ptx(const std::string& body)
      : text_(".func other()\n{\nmov.u32 %r1, 0;\n}\n.entry f()\n{\n.reg .b32 %r<9>;\ncvta.local.u64 %SP, %SPL;\n" +
              body + "\nret;\n}\n"),
        flow_(ptx_from_function(text_, line("here"))) {}

  PtxPlace place(const std::string& mark) const { return {&flow_, flow_.statement_at(line(mark))}; }

  /// "0+4 not yet assigned"
  std::string gaps(const Type& type, std::vector<Dwarf_Op> operations) const {
    std::vector<std::string> texts;
    for (const Gap& gap :
         Assignments(flow_, place("here").statement).unassigned_parts({"x", &type, {std::move(operations)}})) {
      texts.push_back(format_text("{}+{} {}", gap.offset, gap.size, gap.reason));
    }
    return join_strings(texts, ", ");
  }

  std::string in_r1() const { return gaps(known_type("int"), {{DW_OP_regx, formats::ptx_register_number("%r1")}}); }
  std::string at_16() const { return gaps(known_type("int4"), {{DW_OP_fbreg}, {DW_OP_nop}, {DW_OP_plus_uconst, 16}}); }

 private:
  std::string_view line(const std::string& mark) const {
    return std::string_view(text_).substr(text_.find("// " + mark), 4);
  }

  std::string text_;
  PtxFlow flow_;
};

const std::string here = "// here\nld.u32 %r8, [%rd8];\n";

}  // namespace

TEST_CASE("a register is assigned only if every path assigns it", "[values]") {
  CHECK(Ptx("mov.u32 %r1, 7;\n" + here).in_r1().empty());
  CHECK(Ptx("ld.v2.u32 {%r2, %r1}, [%rd1];\n" + here).in_r1().empty());
  CHECK(Ptx("{ .reg .b32 t; cvt.u32.u16 %r1, %rs1;}\n" + here).in_r1().empty());
  CHECK(Ptx(here + "mov.u32 %r1, 7;").in_r1() == "0+4 not yet assigned");
  CHECK(Ptx("st.u32 [%rd1], %r1;\nmov.u32 %r10, 1;\n" + here).in_r1() == "0+4 not yet assigned");
  CHECK(Ptx("@%p1 bra A;\nmov.u32 %r1, 7;\nret;\nA:\n" + here).in_r1() == "0+4 not yet assigned");
  CHECK(Ptx("@%p1 bra A;\nmov.u32 %r1, 7;\nA:\n" + here).in_r1() == "0+4 may not be assigned yet");
  CHECK(Ptx("A:\n" + here + "mov.u32 %r1, 7;\n@%p1 bra A;").in_r1() == "0+4 may not be assigned yet");

  const std::string branches = "@%p1 bra A;\nmov.u32 %r1, 7;\nbra.uni B;\nA:\nmov.u32 %r1, %r3;\nB:\n" + here;
  CHECK(Ptx("mov.u32 %r3, 1;\n" + branches).in_r1().empty());
  CHECK(Ptx(branches).in_r1() == "0+4 may not be assigned yet");
  CHECK(Ptx("@%p1 bra A;\nmov.u32 %r3, 5;\nA:\nmov.u32 %r2, %r3;\nmov.u32 %r1, %r2;\n" + here).in_r1() ==
        "0+4 may not be assigned yet");
  CHECK(Ptx("mov.u32 %r2, %tid.x;\nA:\nmov.u32 %r1, %r2;\n" + here + "mov.u32 %r2, %r1;\n@%p1 bra A;").in_r1().empty());
}

TEST_CASE("a stack variable is assigned where a store can have reached it", "[values]") {
  CHECK(Ptx("st.u64 [%SP+8], %rd1;\nld.u32 %r1, [%SP+16];\n" + here).at_16() == "0+16 not yet assigned");
  CHECK(Ptx("st.v2.u32 [%SP+20], {%r1, %r2};\n" + here).at_16() == "0+4 not yet assigned, 12+4 not yet assigned");

  const std::string address = "add.u64 %rd1, %SP, 16;\nmov.b64 %rd2, %rd1;\n";
  CHECK(Ptx(address + here).at_16() == "0+16 not yet assigned");
  CHECK(Ptx(address + "st.u64 [%rd2+8], %rd3;\n" + here).at_16() == "0+8 not yet assigned");
  CHECK(Ptx(address + "add.s64 %rd4, %rd2, %rd3;\nst.u8 [%rd4], %rs1;\n" + here).at_16().empty());
  CHECK(Ptx(address + "st.param.b64 [param0+0], %rd2;\ncall.uni\nfill,\n(\nparam0\n);\n" + here).at_16().empty());
  CHECK(Ptx("A:\n" + here + "st.u32 [%SP+16], %r1;\n@%p1 bra A;").at_16() == "0+16 may not be assigned yet");
}

TEST_CASE("a location list is not followed into a register that another path fills", "[values]") {
  // index = k == 5 ? other : k. The list has k in %r2, and from the copy in the second branch on, in %r18.
  const Ptx ptx(
      "mov.u32 %r2, 0;\n// declared\n@%p1 bra A;\nmov.u32 %r3, 9;\n// changed\nmov.u32 %r18, %r3;\n// first\nbra.uni "
      "B;\n"
      "A:\nmov.u32 %r18, %r2;\n// second\nbra.uni B;\nB:\nmov.u32 %r4, %r18;\n" +
      here);
  const auto bound = [&](const std::string& mark, std::string_view name) {
    return BoundRegister{ptx.place(mark).statement, formats::ptx_register_number(name)};
  };
  const auto holder = [&](const std::vector<BoundRegister>& list) {
    const PtxPlace place = ptx.place("here");
    return Assignments(*place.flow, place.statement).holding_register(formats::ptx_register_number("%r18"), list);
  };
  CHECK(holder({bound("declared", "%r2"), bound("second", "%r18")}) == formats::ptx_register_number("%r2"));
  CHECK(holder({bound("declared", "%r2"), bound("first", "%r18"), bound("second", "%r18")}) ==
        formats::ptx_register_number("%r18"));
  CHECK_FALSE(holder({bound("declared", "%r2"), bound("changed", "%r3"), bound("second", "%r18")}));
}

TEST_CASE("a movement holds what lies between two statements", "[values]") {
  const Ptx ptx("mov.u32 %r1, 0;\nA:\nmov.u32 %r2, 0;\n" + here +
                "mov.u32 %r3, 0;\n// there\nmov.u32 %r4, 0;\n@%p1 bra A;\nmov.u32 %r5, 0;");
  const auto written = [&](const std::string& from, const std::string& to, bool has_begun, bool has_looped) {
    std::string digits;
    for (const std::uint64_t number : plan_movement(ptx.place(from), ptx.place(to), has_begun, has_looped).registers) {
      digits += static_cast<char>(number);
    }
    return digits;
  };
  CHECK(written("here", "there", false, false) == "38");
  CHECK(written("here", "there", true, false) == "348");
  CHECK(written("there", "here", false, false) == "24");
  CHECK(written("here", "there", false, true) == "2348");
}

TEST_CASE("of two homes of a register, the one written last holds it", "[values]") {
  const std::vector<LiveRange> ranges = {
      {7, 0, {0x500001b}, 0x10, 0x90}, {7, 0, {0x5000000}, 0x30, 0x50}, {7, 1, {0x5000002}, 0x40, 0x50}};
  const auto home = [&](std::uint64_t offset, std::uint32_t piece) {
    const std::vector<LiveRange> live = live_at(ranges, offset);
    const LiveRange* range = find_piece(live, 7, piece);
    return range != nullptr ? static_cast<int>(range->home.number()) : -1;
  };
  CHECK(home(0x10, 0) == -1);
  CHECK(home(0x50, 0) == 0);
  CHECK(home(0x60, 0) == 27);
  CHECK(home(0x50, 1) == 2);
  CHECK(home(0x60, 1) == -1);
}

TEST_CASE("a spill's place is taken from its store, since the map's can be stale", "[values]") {
  // STL.64 [R1+0x70], R4; STL [R1+0xf0], R4; and something else.
  std::array<std::uint64_t, 6> code = {0x0000700401007387, 0x0033de0000100a00, 0x0000f00401007387, 0x0033de0000100800};
  std::vector<LiveRange> ranges = {{7, 0, {0x7010080}, 0x00}, {7, 1, {0x7010084}, 0x00}, {8, 0, {0x7010100}, 0x10},
                                   {8, 0, {0x7010100}, 0x20}, {9, 0, {0x7010108}, 0x20}, {9, 0, {0x5000004}, 0x10}};
  correct_spills(ranges, bytes_of(code));
  std::vector<std::uint32_t> homes;
  homes.reserve(ranges.size());
  for (const LiveRange& range : ranges) homes.push_back(range.home.code);
  CHECK(homes == std::vector<std::uint32_t>{0x7010070, 0x7010074, 0x70100f0, 0x70100f0, 0, 0x5000004});
}

}  // namespace gpucore::test
