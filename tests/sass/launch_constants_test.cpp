// Checks formats/launch_constants.hpp against the code that nvcc emits, and against the banks of real dumps.
#include "sass/launch_constants.hpp"

#include <sstream>

#include "io/byte_reader.hpp"
#include "replay/symbolic_executor.hpp"
#include "sass/cfg/grid_program.hpp"
#include "support/catch.hpp"
#include "support/dump_builder.hpp"
#include "support/listed_program.hpp"
#include "support/opened_fixture.hpp"
#include "support/sass.hpp"

namespace gpucore::sass {
namespace {

/// Has no constants but those that derive_launch_constant() gives.
class LaunchProgram : public test::ListedProgram {
 public:
  LaunchProgram(std::vector<Instruction> instructions, unsigned architecture)
      : ListedProgram(std::move(instructions)), architecture_(architecture) {}

  std::optional<std::uint32_t> read_constant_word(std::uint32_t bank, std::uint64_t offset) const override {
    return bank == 0 ? derive_launch_constant(grid, architecture_, offset) : std::nullopt;
  }

 private:
  unsigned architecture_;
};

class StoreRecorder : public SymbolicExecutor {
 public:
  using SymbolicExecutor::SymbolicExecutor;

  std::optional<std::uint64_t> get_stored_pair(std::size_t index) const {
    return join_words(words_.at(2 * index), words_.at(2 * index + 1)).get_constant();
  }

 private:
  void store_word(const MemoryWord& /*word*/, Term value) override { words_.push_back(value); }

  std::vector<Term> words_;
};

}  // namespace

TEST_CASE("nvcc's code computes the launch's values from the derived constants", "[launch_constants]") {
  std::istringstream file(test::read_file(test::project_path("fixtures/sass/launch_constants.tsv")));
  std::size_t architecture_count = 0;
  for (std::string line; std::getline(file, line); ++architecture_count) {
    std::istringstream fields(line);
    unsigned architecture = 0;
    fields >> architecture;
    CAPTURE(architecture);
    std::vector<Instruction> instructions;
    for (std::string digits; fields >> digits;) {
      instructions.push_back(decode(test::encoded(digits), architecture, LaunchProgram::get_pc(instructions.size())));
    }
    const Context context{.shared_window = 0x7f10'0000'0000, .local_window = 0x7f0f'ff00'0000};
    LaunchProgram program(instructions, architecture);
    program.grid.context = &context;
    program.grid.block_size = {2, 3, 5};
    program.grid.grid_size = {7, 11, 13};
    program.grid.parameter_offset = architecture >= 100 ? 0x380 : architecture >= 90 ? 0x210 : 0x160;
    program.grid.constant_banks = {{0, 0x7f20'0001'0000}};

    StoreRecorder executor(program);
    for (const Instruction& instruction : instructions)
      executor.execute_instruction(program.get_instruction(instruction.pc));
    const std::array<std::uint64_t, 8> expected{
        2, 3, 5, 7, 11, 13, 0x7f20'0001'0000 + program.grid.parameter_offset + 4, context.local_window + 16};
    for (std::size_t i = 0; i < expected.size(); ++i) CHECK(executor.get_stored_pair(i) == expected.at(i));
    // From sm_90 on, the shared window is in a special register.
    if (architecture < 90) CHECK(executor.get_stored_pair(expected.size()) == context.shared_window + 32);
  }
  CHECK(architecture_count >= 12);
}

TEST_CASE("every derived constant equals the word in a dumped bank", "[launch_constants]") {
  const test::OpenedFixture fixture(GENERATE("scatter.lineinfo.full", "managed.debug.full"));
  const Thread thread = fixture.dump.threads(*fixture.dump.warps().front()).front();
  std::size_t derived_count = 0;
  for (std::uint64_t offset = 0; offset < fixture.grid().parameter_offset; offset += word_size) {
    const auto derived = derive_launch_constant(fixture.grid(), 90, offset);
    if (!derived) continue;
    std::uint32_t dumped = 0;
    REQUIRE(thread.read_constant(0, offset, bytes_of(dumped)) == MemoryStatus::ok);
    CAPTURE(offset);
    CHECK(dumped == derived);
    ++derived_count;
  }
  CHECK(derived_count == 10);
}

TEST_CASE("the dumped bank takes precedence over the grid's table", "[launch_constants]") {
  test::DumpSpec spec = test::fixture_spec("scatter.lineinfo.full");
  const std::uint32_t block_count = std::exchange(spec.devices[0].grids[0].grid_size.x, 99);
  const Dump dump = test::open_bytes(test::build_dump(spec));
  const CodeMap code(dump);
  CHECK(GridProgram(code, *dump.warps().front()).read_constant_word(0, 0xc) == block_count);
}

TEST_CASE("nothing is derived for an unrecorded grid size or an unknown architecture", "[launch_constants]") {
  const Grid grid{.grid_size = {0, 0, 0}, .block_size = {32, 1, 1}};
  CHECK(derive_launch_constant(grid, 90, 0) == 32);
  CHECK_FALSE(derive_launch_constant(grid, 90, 0xc));
  CHECK_FALSE(derive_launch_constant(grid, 130, 0x360));
}

}  // namespace gpucore::sass
