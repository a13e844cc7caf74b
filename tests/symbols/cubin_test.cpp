#include <elf.h>

#include <algorithm>

#include "gpucore/analyze.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/dump_builder.hpp"
#include "support/opened_fixture.hpp"
#include "symbols/build_advice.hpp"
#include "symbols/function_info.hpp"
#include "symbols/ptx/ptx_text.hpp"

namespace gpucore::test {
namespace {

using Lines = std::vector<std::string>;

Lines frames_at(const CodeMap& code, const Grid& grid, Address pc) {
  Lines lines;
  for (const Frame& frame : code.frames(grid, pc)) {
    lines.push_back(format_text("{} {}:{}", frame.short_function, base_name(frame.file), frame.line.value_or(0)));
  }
  return lines;
}

Lines fault_frames(const OpenedFixture& opened) { return frames_at(opened.code, opened.grid(), opened.error_pc()); }

/// Where a section of the kernel's cubin starts in its image.
std::size_t section_offset(const OpenedFixture& opened, std::string_view name) {
  const Cubin& cubin = *opened.kernel().cubin;
  return cubin.section_bytes(name).data() - cubin.image().data();
}

std::string& kernel_cubin(DumpSpec& spec) {
  DeviceSpec& device = spec.devices.at(0);
  return std::ranges::find(device.contexts.at(0).modules, device.grids.at(0).module, &ModuleSpec::handle)
      ->relocated_cubin;
}

}  // namespace

TEST_CASE("inlined calls are found in every build that has lines", "[symbols]") {
  const std::string name = GENERATE("chain.debug.full", "chain.debug-clang19.full", "chain.debug-nvcc124.full",
                                    "chain.lineinfo.lite", "chain.dopt.full");
  CAPTURE(name);
  const OpenedFixture opened(name);
  CHECK(fault_frames(opened) == Lines{"mesh::load chain.cu:8", "mesh::weigh chain.cu:13", "mesh::descend chain.cu:18"});

  const Cubin& cubin = *opened.kernel().cubin;
  CHECK(cubin.architecture() == 90);
  std::vector<std::uint32_t> first_lines;
  for (const SourceFrame& frame : cubin.frames_at(opened.error_pc())) {
    first_lines.push_back(frame.first_line);
    CHECK(frame.file->size == read_file(project_path("fixtures/src/chain.cu")).size());
    CHECK(frame.file->unix_time > 0);
    CHECK(frame.scopes.empty() == (cubin.debug_level() != DebugLevel::full));
  }
  CHECK(first_lines == std::vector<std::uint32_t>{8, 12, 16});
}

TEST_CASE("without lines, a PC is in the smallest function around it", "[symbols]") {
  const OpenedFixture opened("chain.release.lite");
  const CodeLocation kernel = opened.kernel();
  CHECK(kernel.cubin->debug_level() == DebugLevel::none);
  CHECK(fault_frames(opened) == Lines{"mesh::descend :0"});
  CHECK(kernel.cubin->outer_function_at(opened.error_pc()) == kernel.function);
  CHECK(kernel.cubin->function_at(kernel.function->end()) == nullptr);
  CHECK_FALSE(opened.code.locate(opened.grid(), 0x10));
}

TEST_CASE("no instruction gets a line outside its own function", "[symbols]") {
  // The lines that each function of chain.cu spans.
  const std::map<std::string, std::pair<unsigned, unsigned>> spans = {
      {"mesh::load", {7, 9}}, {"mesh::weigh", {11, 14}}, {"mesh::descend", {16, 21}}, {"mesh::relax<3>", {23, 28}}};
  const OpenedFixture opened(GENERATE("chain.debug.full", "chain.lineinfo.lite"));
  std::size_t without_lines = 0;
  for (const Symbol& function : opened.kernel().cubin->symbols()) {
    for (Address pc = function.address; function.is_function && pc < function.end(); pc += 16) {
      for (const Frame& frame : opened.code.frames(opened.grid(), pc)) {
        CAPTURE(frame.function, frame.offset.value());
        const auto span = spans.find(frame.short_function);
        REQUIRE(frame.line.has_value() == (span != spans.end()));
        if (frame.line) REQUIRE((*frame.line >= span->second.first && *frame.line <= span->second.second));
        without_lines += frame.line ? 0 : 1;
      }
    }
  }
  CHECK(without_lines > 0);  // the compiler's square root
}

TEST_CASE("the second unit of a linked cubin has its own files, names and PTX", "[symbols]") {
  const OpenedFixture opened(GENERATE("linked.lineinfo.lite", "linked.debug.lite"));
  CHECK(fault_frames(opened) == Lines{"element linked_part.cu:5", "fetch linked_part.cu:13"});
  CHECK(frames_at(opened.code, opened.grid(), opened.grid().entry) == Lines{"collect linked.cu:8"});
  CHECK(opened.kernel().cubin->ptx_line_at(opened.error_pc()).value().text.starts_with("ld."));
}

TEST_CASE("the index of a PTX text finds each line, in any order", "[symbols]") {
  std::string text;
  for (std::size_t i = 0; i < 600; ++i) text += std::string(i > 300 ? 0 : i * i % 500, 'x') + '\0';
  text += "no terminator";
  const std::vector<std::string_view> lines = ptx_lines(as_bytes(text));
  PtxLineIndex index(as_bytes(text));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::size_t number = i * 7 % lines.size();
    const std::string_view line = index.find_line(number);
    CHECK(line.data() - text.data() == lines[number].data() - text.data());
    CHECK(line == lines[number]);
  }
  CHECK(index.find_line(lines.size()).empty());
}

TEST_CASE("a PC is found in another module than its grid's", "[symbols]") {
  DumpSpec spec = fixture_spec("scatter.lineinfo.lite");
  const Address pc = faulting_warp(spec).error_pc.value();
  spec.devices[0].grids[0].module = spec.devices[0].contexts[0].modules[0].handle;
  const Dump dump = open_bytes(build_dump(spec));
  CHECK(frames_at(CodeMap(dump), dump.devices()[0].grids[0], pc) == Lines{"scatter scatter.cu:9"});
}

TEST_CASE("parameter layouts and frame sizes come from a release build", "[symbols]") {
  const OpenedFixture scatter("scatter.release.lite");
  const ParameterLayout layout = parameter_layout(*scatter.kernel().cubin, *scatter.kernel().function).value();
  CHECK(layout.bank_offset == scatter.grid().parameter_offset);
  Lines slots;
  for (const ParameterSlot& slot : layout.slots) slots.push_back(format_text("{}+{}", slot.offset, slot.size));
  CHECK(slots == Lines{"0+8", "8+8", "16+8", "24+4", "28+4"});

  const OpenedFixture overflow("overflow.debug.full");
  const CodeLocation recursion =
      overflow.code.locate(overflow.grid(), overflow.dump.lanes(*overflow.dump.warps()[0])[0].pc);
  CHECK(frame_size(*recursion.cubin, *recursion.function).value() > 0);
  CHECK(frame_size(*scatter.kernel().cubin, *scatter.kernel().function) == 0U);
}

TEST_CASE("a GCC offload region has its name, its line and its guilty thread", "[symbols]") {
  const Report report = analyze(Dump::open(fixture("openacc.gcc-g.lite")));
  const Fault& fault = report.faults.at(0);
  CHECK(fault.kernel.short_name == "compute_flux [parallel region 0]");
  CHECK(place_of(fault.frames.at(0)) == "openacc.cpp:10");
  CHECK(fault.block.value().x * lanes_per_warp + fault.thread.value().x == 165);
}

TEST_CASE("the advice on missing lines fits the build", "[symbols]") {
  const auto advice = [](std::string_view name) {
    const OpenedFixture opened(name);
    return format_diagnostic(make_missing_lines_advice(
        *opened.kernel().cubin, opened.code.frames(opened.grid(), opened.grid().entry)[0].function));
  };
  CHECK_THAT(advice("scatter.release.lite"), contains("-lineinfo") && !contains("PTX"));
  CHECK_THAT(advice("scatter.jit.full"), contains("-lineinfo") && contains("PTX for compute_75"));
  CHECK_THAT(advice("openacc.gcc.full"), contains("-foffload-options=-g") && !contains("-lineinfo"));
}

TEST_CASE("debug information that refers to another file is not read", "[symbols]") {
  const OpenedFixture opened("scatter.debug.full");
  DumpSpec spec = spec_of(opened.dump);
  const std::string_view link(".gnu_debugaltlink", sizeof(".gnu_debugaltlink"));
  std::string& image = kernel_cubin(spec);
  image.replace(image.find(".nv_debug_info_reg_type"), link.size(), link);
  const Dump dump = open_bytes(build_dump(spec));
  const CodeMap code(dump);
  CHECK(code.kernel(dump.devices()[0].grids[0]).cubin->dwarf() == nullptr);
  CHECK(frames_at(code, dump.devices()[0].grids[0], opened.error_pc()) == Lines{"scatter scatter.cu:9"});
}

TEST_CASE("damage costs only what depends on it", "[symbols]") {
  const OpenedFixture opened("scatter.lineinfo.lite");
  DumpSpec spec = spec_of(opened.dump);
  const std::size_t lines = section_offset(opened, ".debug_line");
  Lines expected = {"scatter :0"};
  std::string problem = "line table";
  SECTION("a unit that runs past its section") { kernel_cubin(spec)[lines + 2] = 1; }
  SECTION("an unknown version") { kernel_cubin(spec)[lines + 4] = 9; }
  SECTION("a line range of 0") { kernel_cubin(spec)[lines + 13] = 0; }
  SECTION("a sequence with no end") { kernel_cubin(spec)[lines] -= 3; }
  SECTION("no ELF header") {
    kernel_cubin(spec)[1] = 'X';
    expected = {" :0"};
    problem = "was skipped";
  }
  const Dump dump = open_bytes(build_dump(spec));
  CHECK(frames_at(CodeMap(dump), dump.devices()[0].grids[0], opened.error_pc()) == expected);
  REQUIRE_FALSE(dump.problems().empty());
  CHECK_THAT(dump.problems()[0], contains(problem));
}

TEST_CASE("a code section that wraps round the address space holds no function", "[symbols]") {
  const OpenedFixture opened("scatter.lineinfo.lite");
  const CodeLocation kernel = opened.kernel();
  std::vector<std::uint8_t> image(kernel.cubin->image().begin(), kernel.cubin->image().end());
  const auto header = ByteReader(image, "the cubin").read<Elf64_Ehdr>();
  std::uint8_t* place = &image.at(header.e_shoff + kernel.function->section * sizeof(Elf64_Shdr));
  auto section = ByteReader({place, sizeof(Elf64_Shdr)}, "the section").read<Elf64_Shdr>();
  section.sh_addr = kernel.function->end();
  section.sh_size = ~std::uint64_t{0};
  std::ranges::copy(bytes_of(section), place);
  CHECK(Cubin(Blob(image)).function_at(opened.error_pc()) == nullptr);
}

}  // namespace gpucore::test
