// Replay and forward emulation of hand-built programs and register states.
#include <random>

#include "replay/forward_emulator.hpp"
#include "replay/path_model.hpp"
#include "replay/replay.hpp"
#include "replay/symbolic_executor.hpp"
#include "support/catch.hpp"
#include "support/listed_program.hpp"
#include "support/opened_fixture.hpp"

namespace gpucore::sass {
namespace {

using test::ListedProgram;

constexpr Address first_buffer = 0x7f00'1000'0000;
constexpr Address second_buffer = 0x7f00'2000'0000;

/// A converged warp whose registers are 0 until a test sets them. The two pointer parameters are the buffers above.
class ListedWarp {
 public:
  ListedWarp(std::string_view listing, std::size_t stop_index) : listing_(listing) {
    const auto has_faulted = [](const Warp* warp) { return warp->error_pc.has_value(); };
    threads = fixture_.dump.threads(**std::ranges::find_if(fixture_.dump.warps(), has_faulted));
    REQUIRE(threads.size() == lanes_per_warp);
    for (Thread& thread : threads) {
      thread.lane.pc = ListedProgram::get_pc(stop_index);
      thread.lane.thread_index.x = thread.lane.id;
      thread.registers.assign(32, 0);
      thread.predicates.assign(true_predicate, 0);
      thread.uniform_registers.assign(16, 0);
      thread.uniform_predicates.assign(true_predicate, 0);
    }
  }

  /// Sets a register pair in every lane.
  void set_pair(std::size_t number, std::uint64_t value) {
    for (Thread& thread : threads) {
      thread.registers[number] = static_cast<std::uint32_t>(value);
      thread.registers[number + 1] = static_cast<std::uint32_t>(value >> word_bits);
    }
  }

  void set_listing(std::string_view listing) { listing_ = listing; }

  std::unique_ptr<const Program> make_program() const {
    auto program = std::make_unique<ListedProgram>(listing_);
    program->parameter_words = {0x1000'0000, 0x7f00, 0x2000'0000, 0x7f00};
    return program;
  }

  WarpReplay replay_instruction(std::size_t index, ReplayMode mode = ReplayMode::fault) const {
    return Replayer(make_program(), ListedProgram::get_pc(index), mode).replay_warp(threads);
  }

  ForwardEmulator make_emulator(std::size_t index) const {
    return {make_program(), threads, ListedProgram::get_pc(index)};
  }

  std::vector<Thread> threads;

 private:
  test::OpenedFixture fixture_{"scatter.lineinfo.lite"};
  std::string listing_;
};

/// The store's address is overwritten. Its sibling in R6:7 survives until the loop, which counts in R8.
constexpr std::string_view store_before_loop =
    "load R2 = global[R10:2]; multiply_add.WIDE R4:2 PT = R2 4 c210:2 !PT; store global[R4:2] RZ;"
    "multiply_add.WIDE R6:2 PT = R2 4 c218:2 !PT; other R2:4 =; move R8 = 0;"
    "nop; other R6:2 =; add R8 = R8 1; @P0 branch ->6; exit;";

constexpr std::uint8_t random_register_count = 12;

/// Arithmetic on R0 to R7, in nested loops and branches around one store. R8 to R11 count the loops' iterations.
class RandomListing {
 public:
  explicit RandomListing(unsigned seed) : random_(seed) {
    add_arithmetic(3);
    add_loop(8, [&] { add_arithmetic(2); });
    add_loop(9, [&] {
      add_arithmetic(2);
      add_loop(10, [&] { add_arithmetic(1); });
      add_instruction("multiply_add.WIDE R6:2 PT = " + pick_register() + " 4 c210:2 !PT");
      store_index = instruction_count_;
      add_instruction("store global[R6:2] RZ");
      add_arithmetic(2);
    });
    add_loop(11, [&] { add_arithmetic(3); });
    add_instruction("exit");
  }

  std::string text;
  std::size_t store_index = 0;

 private:
  std::string pick_register() { return "R" + std::to_string(random_() % 8); }

  void add_instruction(const std::string& instruction) {
    text += instruction + ";";
    ++instruction_count_;
  }

  void add_arithmetic(unsigned count) {
    for (; count > 0; --count) {
      const std::string result = pick_register();
      const std::string source = pick_register();
      const std::string constant = std::to_string(random_() % 9);
      const std::array<std::string, 6> instructions{
          "add " + result + " = " + result + " " + constant,
          "add " + result + " = " + result + " " + source,
          "move " + result + " = " + source,
          "move " + result + " = " + constant,
          "@P1 add " + result + " = " + result + " 4",
          "logic PT " + result + " = " + source + " " + result + " RZ 0x3c !PT"};
      if (random_() % 5 == 0) {
        add_instruction("compare.LT P1 PT = " + source + " " + result + " PT");
        add_instruction("@!P1 branch ->" + std::to_string(instruction_count_ + 2));
      }
      add_instruction(instructions.at(random_() % instructions.size()));
    }
  }

  void add_loop(unsigned counter_number, const std::function<void()>& add_body) {
    const std::string counter = "R" + std::to_string(counter_number);
    add_instruction("move " + counter + " = 0");
    const std::size_t header = instruction_count_;
    add_body();
    add_instruction("add " + counter + " = " + counter + " 1");
    add_instruction("compare.LT P0 PT = " + counter + " " + std::to_string(1 + random_() % 3) + " PT");
    add_instruction("@P0 branch ->" + std::to_string(header));
  }

  std::mt19937 random_;
  std::size_t instruction_count_ = 0;
};

/// Executes `program` on random registers until `skid` steps after the first store, and copies its state to `thread`.
/// Returns the address of the last store.
Address execute_past_store(const Program& program, unsigned seed, unsigned skid, Thread& thread) {
  std::mt19937 random(seed);
  SymbolicExecutor executor(program);
  for (std::uint8_t i = 0; i < random_register_count; ++i) {
    executor.assign_register({OperandKind::general_register, i}, executor.make_constant(random() >> i));
  }
  for (std::uint8_t i = 0; i < 2; ++i) executor.assign_register({OperandKind::predicate, i}, executor.make_constant(i));
  std::optional<Address> address;
  Address pc = ListedProgram::entry;
  while (program.get_instruction(pc).operation != Operation::exit && (!address || skid-- > 0)) {
    const Instruction& instruction = program.get_instruction(pc);
    if (!instruction.accesses.empty())
      address = executor.compute_address(instruction, instruction.accesses[0]).get_constant();
    const bool is_taken = instruction.target && executor.compute_condition(instruction).get_constant() == 1;
    executor.execute_instruction(instruction);
    pc = is_taken ? instruction.target.value() : pc + instruction_size;
  }
  thread.lane.pc = pc;
  const auto read_value = [&](OperandKind kind, std::uint8_t number) {
    return static_cast<std::uint32_t>(executor.read_operand({kind, number}).get_constant().value());
  };
  for (std::uint8_t i = 0; i < random_register_count; ++i)
    thread.registers[i] = read_value(OperandKind::general_register, i);
  for (std::uint8_t i = 0; i < 2; ++i) thread.predicates[i] = read_value(OperandKind::predicate, i);
  return address.value();
}

}  // namespace

TEST_CASE("in random loops and branches, no recovered bit of an address is false", "[replay]") {
  ListedWarp warp("", 0);
  warp.threads.resize(2);
  unsigned known_count = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const RandomListing listing(seed);
    CAPTURE(seed, listing.text);
    warp.set_listing(listing.text);
    std::vector<Address> addresses;
    addresses.reserve(warp.threads.size());
    for (Thread& thread : warp.threads) {
      addresses.push_back(execute_past_store(*warp.make_program(), seed + thread.lane.id, seed % 30, thread));
    }
    const WarpReplay replay = warp.replay_instruction(listing.store_index);
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      const LaneReplay& lane = replay.lanes[i];
      CHECK(lane.participation == Participation::certain);
      if (lane.is_assumed) continue;
      CHECK_FALSE(lane.accesses[0].address.contradicts(KnownBits::make_constant(addresses[i])));
      known_count += lane.accesses[0].address.is_known() ? 1 : 0;
    }
  }
  CHECK(known_count > 150);
}

TEST_CASE("a loop counter proves that a sibling register is not yet overwritten", "[replay]") {
  ListedWarp warp(store_before_loop, 7);
  warp.set_pair(6, second_buffer - 4000);
  warp.threads[1].registers[8] = 1;
  const WarpReplay replay = warp.replay_instruction(2);
  CHECK(replay.lanes[0].accesses[0].address.get_constant() == first_buffer - 4000);
  CHECK(replay.lanes[0].accesses[0].depends_on_load);
  CHECK_FALSE(replay.lanes[0].is_assumed);
  CHECK_FALSE(replay.lanes[1].accesses[0].address.is_known());
  CHECK(replay.lanes[1].unavailable_reason);
}

TEST_CASE("the result for a lane does not depend on its position in the warp", "[replay]") {
  const std::size_t lane = GENERATE(0U, 5U, 31U);
  ListedWarp warp(store_before_loop, 7);
  warp.set_pair(6, second_buffer + 40);
  for (Thread& thread : warp.threads) thread.registers[8] = thread.lane.id == lane ? 0 : 3;
  CHECK(warp.replay_instruction(2).lanes[lane].accesses[0].address.get_constant() == first_buffer + 40);
}

TEST_CASE("in random loops, each lane's result is the same in every position of the warp", "[replay]") {
  ListedWarp warp("", 0);
  warp.threads.resize(5);
  for (unsigned seed = 0; seed < 20; ++seed) {
    const RandomListing listing(seed);
    CAPTURE(seed, listing.text);
    warp.set_listing(listing.text);
    const auto replay_rotated = [&](std::size_t shift) {
      for (std::size_t i = 0; i < warp.threads.size(); ++i)
        execute_past_store(*warp.make_program(), seed + i, seed, warp.threads[(i + shift) % warp.threads.size()]);
      WarpReplay replay = warp.replay_instruction(listing.store_index);
      std::ranges::rotate(replay.lanes, replay.lanes.begin() + static_cast<std::ptrdiff_t>(shift));
      return replay;
    };
    const WarpReplay expected = replay_rotated(0);
    const WarpReplay actual = replay_rotated(1 + seed % 4);
    for (std::size_t i = 0; i < warp.threads.size(); ++i) {
      CHECK(actual.lanes[i].accesses[0].address == expected.lanes[i].accesses[0].address);
      CHECK(actual.lanes[i].registers.general == expected.lanes[i].registers.general);
    }
  }
}

TEST_CASE("a path's slice omits the steps whose results nothing can constrain", "[replay]") {
  const ListedProgram program(
      "add R1 = R0 1; load R2 = global[R10:2]; other R3 = R1 R2;"  // only an unmodelled instruction reads R1 and R2
      "add R4 = R0 2; other R5 = R4;"                              // the same, but the address depends on it
      "add R1 = R0 3; add R2 = R1 4; move R1 = 0; move R4 = 0; store shared[R5] RZ;"
      "add R6 = R5 5; add R7 = R5 6; move R6 = 0; move R7 = R7; exit;");
  const ControlFlowGraph graph(program, {}, ListedProgram::get_pc(9), InlinePolicy::none);
  const DominatorTree tree(graph);
  const ExecutionPath path{tree.make_chain(graph.find_instances(ListedProgram::get_pc(14)).at(0), graph.size()), 9};
  using enum StepRole;
  CHECK(slice_path(graph, path) == std::vector{dead, dead, live, operand, operand, live, live, live, live, operand,
                                               dead, live, live, identity, dead});
}

TEST_CASE("lanes that share an emulator's traces get the results of separate emulations", "[emulation]") {
  // Each body computes the index R2 from the lane number R0 and the iteration R1, and may change the base R4:2.
  const std::string body = GENERATE(
      "multiply_add R2 PT = R1 32 R0 !PT;", "add R2 = R0 R1; compare.GT P1 PT = R2 20 PT; @P1 exit;",
      "add R2 = R0 R1; compare.GT P1 PT = R2 20 PT; @P1 add R2 = R2 7;",
      "move R2 = R1; compare.GT P1 PT = R0 9 PT; select R4 = c210 c218 P1; select R5 = c214 c21c P1;",
      "multiply_add R8 PT = R0 4 RZ !PT; move R9 = 12; store local[R9] RZ; store local[R8] R0; load R2 = local[R9];",
      "multiply_add R8 PT = R0 4 RZ !PT; move R9 = 12; store local[R9] R1; load R2 = local[R8];",
      "multiply_add R8 PT = R0 4 RZ !PT; load R2 = constant[R8+0x210];", "permute R2 = 0x04030201 R0 R1;");
  const std::size_t final_iteration = GENERATE(1U, 9U);
  CAPTURE(body, final_iteration);
  const ListedWarp warp("read_special R0 = SR33; move R1 = 0; move R4:2 = c210:2;" + body +
                            "multiply_add.WIDE R6:2 PT = R2 4 R4:2 !PT; store global[R6:2] RZ; add R1 = R1 1;"
                            "compare.LT P0 PT = R1 4 PT; @P0 branch ->2; exit;",
                        0);
  const std::size_t store_index = 4 + std::ranges::count(body, ';');
  const auto emulate_lane = [&](ForwardEmulator& emulator, const Thread& thread) {
    std::vector<std::tuple<KnownBits, std::optional<std::uint64_t>, bool>> executions;
    const auto replay = emulator.run_until(thread, [&](const Execution& execution) {
      executions.emplace_back(execution.accesses[0].address, execution.accesses[0].base_parameter,
                              execution.is_speculative);
      return executions.size() > final_iteration + thread.lane.id / 8 % 2;
    });
    return std::pair(executions, replay ? replay->registers.general : Registers::File());
  };
  ForwardEmulator shared = warp.make_emulator(store_index);
  std::size_t execution_count = 0;
  for (const Thread& thread : warp.threads) {
    CAPTURE(thread.lane.id);
    ForwardEmulator separate = warp.make_emulator(store_index);
    const auto expected = emulate_lane(separate, thread);
    const bool is_equal = emulate_lane(shared, thread) == expected;
    CHECK(is_equal);
    execution_count += expected.first.size();
  }
  CHECK(execution_count > lanes_per_warp);
}

TEST_CASE("one induction variable gives another that was overwritten", "[replay]") {
  ListedWarp warp(
      "move R2 = 0; move R3 = 100;"
      "multiply_add.WIDE R4:2 PT = R3 4 c210:2 !PT; load R4:2 = global[R4:2]; add R2 = R2 1; add R3 = R3 R9;"
      "@P0 branch ->2; other R3 =; wait nop; exit;",
      8);
  warp.set_pair(2, 6);
  warp.set_pair(8, 7ULL << word_bits);
  const LaneReplay lane = warp.replay_instruction(3).lanes[0];
  CHECK(lane.accesses[0].address.get_constant() == first_buffer + Address{4} * (100 + 5 * 7));
  CHECK_FALSE(lane.accesses[0].depends_on_load);
}

TEST_CASE("a base pointer is followed through a loop only if the loop adds to it", "[replay]") {
  ListedWarp advancing(
      "move R4:2 = c218:2; store global[R4:2] RZ; add3 R4 P1 PT = R4 R9 RZ !PT !PT; add3.X R5 PT PT = R5 RZ RZ P1 !PT;"
      "@P0 branch ->1; exit;",
      2);
  advancing.set_pair(4, second_buffer + 64);
  advancing.set_pair(8, 16ULL << word_bits);
  CHECK(advancing.replay_instruction(1).lanes[0].accesses[0].base_parameter == 0x218);

  ListedWarp chasing("move R4:2 = c218:2; store global[R4:2] RZ; load R4:2 = global[R4:2]; @P0 branch ->1; exit;", 2);
  chasing.set_pair(4, 0x1234'5678'9000);
  CHECK_FALSE(chasing.replay_instruction(1).lanes[0].accesses[0].base_parameter);
}

TEST_CASE("a stride among the parameters is not a base pointer", "[replay]") {
  const std::uint32_t high_word = GENERATE(0U, 0xffff'ffffU);
  ListedWarp warp("", 3);
  warp.set_pair(4, first_buffer);
  auto program = std::make_unique<ListedProgram>(
      "add3 R4 P1 PT = R4 c210 RZ !PT !PT; add3.X R5 PT PT = R5 c214 RZ P1 !PT; store global[R4:2] RZ; exit;");
  program->parameter_words = {0x20'0000, high_word};
  Replayer replayer(std::move(program), ListedProgram::get_pc(2), ReplayMode::fault);
  CHECK_FALSE(replayer.replay_warp(warp.threads).lanes[0].accesses[0].base_parameter);
}

TEST_CASE("the source of an address is the word of a vector load that it used", "[replay]") {
  ListedWarp warp(
      "move R2:2 = c218:2; load R8:4 = global[R2:2+0x20]; multiply_add.WIDE R4:2 PT = R11 4 c210:2 !PT;"
      "store global[R4:2] RZ; exit;",
      4);
  warp.set_pair(2, second_buffer);
  warp.set_pair(4, first_buffer);
  CHECK(warp.replay_instruction(3).lanes[0].accesses[0].sources ==
        std::vector<DataSource>{{second_buffer + 0x2c, 0x218, 4}});
}

TEST_CASE("a uniform value that an elected lane copies is known, and a per-lane value is not", "[replay]") {
  const auto replay_address = [](const std::string& source) {
    const std::string listing = "move R2:2 = c210:2; other P0 =; vote.ANY RZ UP0 = P0; @P0 add R4 = " + source +
                                " 0x30; @P0 move UR4 = R4; @P0 move UR5 = R3; other P0 R4 =;"
                                "@UP0 store global[UR4:2] RZ; other UR4:2 =; exit;";
    ListedWarp warp(listing, 9);
    warp.set_pair(2, first_buffer);
    for (Thread& thread : warp.threads) thread.uniform_predicates[0] = 1;
    return warp.replay_instruction(7).lanes[3].accesses[0].address.get_constant();
  };
  CHECK(replay_address("R2") == first_buffer + 0x30);
  CHECK_FALSE(replay_address("R9"));
}

TEST_CASE("a divergent lane keeps the uniform registers that it read, unless it may have yielded", "[replay]") {
  const auto [skid, is_known] = GENERATE(table<std::string, bool>({{"nop;", true}, {"sleep;", false}}));
  const std::string listing =
      "other P0 =; @P0 branch ->6; other UR4:2 =; store global[UR4:2] RZ;" + skid + "exit; other UR4:2 =; exit;";
  ListedWarp warp(listing, 5);
  Warp divergent = *warp.threads[0].warp;
  divergent.active_lanes = 1;
  for (Thread& thread : warp.threads) {
    thread.warp = &divergent;
    thread.uniform_registers[4] = 0x40;
    if (thread.lane.id != 0) thread.lane.pc = ListedProgram::get_pc(7);
  }
  CHECK((warp.replay_instruction(3).lanes[0].accesses[0].address.get_constant() == 0x40) == is_known);
}

TEST_CASE("emulation follows a spill, with a stack pointer that it derives from the stop", "[emulation]") {
  ListedWarp warp(
      "move R1 = c28; add R1 = R1 0xfffffff0; move R2 = 0x40; store local[R1+4] R2; other R2 =; load R4 = local[R1+4];"
      "move R5 = 0; store global[R4:2] RZ; store local[R1] RZ; exit;",
      9);
  for (Thread& thread : warp.threads) thread.registers[1] = 0xfffdb0;
  const auto emulate_address = [&](std::size_t index) {
    const auto replay = warp.make_emulator(index).run_until(warp.threads[0], [](const Execution&) { return true; });
    return replay.value().accesses[0].address.get_constant();
  };
  CHECK(emulate_address(7) == 0x40);
  CHECK(emulate_address(8) == 0xfffdb0);
}

TEST_CASE("a guard that was false excludes the lane", "[replay]") {
  ListedWarp warp("read_special R0 = SR33; compare.LT P0 PT = R0 4 PT; @P0 store global[R4:2] RZ; other P0 R0 =; exit;",
                  4);
  const WarpReplay replay = warp.replay_instruction(2);
  CHECK(replay.lanes[3].participation == Participation::certain);
  CHECK(replay.lanes[4].participation == Participation::no);
}

TEST_CASE("the operands of any instruction are evaluated, before or after it executes", "[replay]") {
  const std::size_t stop_index = GENERATE(2U, 4U);
  ListedWarp warp("load R2 = shared[RZ]; add R3 = R2 1; barrier_wait R3 128; move R3 = 5; exit;", stop_index);
  warp.set_pair(2, 4 | 5ULL << word_bits);
  for (Thread& thread : warp.threads) thread.registers[2] = stop_index == 2 ? 4 : 8;
  const LaneReplay lane = warp.replay_instruction(2, ReplayMode::operands).lanes[0];
  CHECK(lane.participation == Participation::certain);
  CHECK(lane.operands == std::vector{KnownBits::make_constant(stop_index == 2 ? 5 : 9), KnownBits::make_constant(128)});
}

TEST_CASE("warps that share a Replayer get their own results", "[replay]") {
  ListedWarp warp(store_before_loop, 7);
  Replayer replayer(warp.make_program(), ListedProgram::get_pc(2), ReplayMode::fault);
  for (const Address offset : {8U, 400U}) {
    warp.set_pair(6, second_buffer + offset);
    CHECK(replayer.replay_warp(warp.threads).lanes[0].accesses[0].address.get_constant() == first_buffer + offset);
  }
}

TEST_CASE("emulation skips a loop that the target does not depend on, and reports no stale register", "[emulation]") {
  const ListedWarp warp(
      "read_special R0 = SR33; move R8 = 0; add R8 = R8 1; compare.LT P0 PT = R8 1000000 PT; @P0 branch ->2;"
      "multiply_add.WIDE R4:2 PT = R0 4 c210:2 !PT; store global[R4:2] RZ; exit;",
      7);
  const LaneReplay lane = warp.make_emulator(6).run_until(warp.threads[3], [](const auto&) { return true; }).value();
  CHECK(lane.accesses[0].address.get_constant() == first_buffer + 12);
  CHECK(lane.accesses[0].base_parameter == 0x210);
  CHECK_FALSE(lane.registers.general[8]);
}

TEST_CASE("emulation visits each iteration, through a spilled counter", "[emulation]") {
  const ListedWarp warp(
      "move R1 = 0x100; store local[R1] RZ;"
      "load R0 = local[R1]; multiply_add.WIDE R4:2 PT = R0 4 c210:2 !PT; store global[R4:2] RZ; add R2 = R0 1;"
      "store local[R1] R2; compare.LT P0 PT = R2 3 PT; @P0 branch ->2; exit;",
      9);
  std::vector<Address> offsets;
  warp.make_emulator(4).run_until(warp.threads[0], [&](const Execution& execution) {
    offsets.push_back(execution.accesses[0].address.get_constant().value() - first_buffer);
    return false;
  });
  CHECK(offsets == std::vector<Address>{0, 4, 8});
}

TEST_CASE("emulation speculates past a guard on unavailable data, and forgets what the guard skips", "[emulation]") {
  const ListedWarp warp(
      "move R2 = 0; move R3 = 0;"
      "other P1 =; @P1 branch ->8; add R6 = R2 R3; multiply_add.WIDE R4:2 PT = R6 4 c210:2 !PT; store global[R4:2] RZ;"
      "add R3 = R3 1; add R2 = R2 1; compare.LT P0 PT = R2 2 PT; @P0 branch ->2; exit;",
      11);
  std::vector<std::optional<Address>> addresses;
  warp.make_emulator(6).run_until(warp.threads[0], [&](const Execution& execution) {
    CHECK(execution.is_speculative);
    addresses.push_back(execution.accesses[0].address.get_constant());
    return false;
  });
  CHECK(addresses == std::vector<std::optional<Address>>{first_buffer, std::nullopt});
  CHECK_FALSE(warp.make_emulator(6).find_past_execution(warp.threads[0]));
}

TEST_CASE("speculation enters a loop that a branch on unavailable data can bypass", "[emulation]") {
  const ListedWarp warp(
      "move R2 = 0; other P1 =; @P1 branch ->8;"
      "multiply_add.WIDE R4:2 PT = R2 4 c210:2 !PT; store global[R4:2] RZ; add R2 = R2 1;"
      "compare.LT P0 PT = R2 2 PT; @P0 branch ->3; other P2 =; @P2 branch ->1; exit;",
      10);
  std::vector<std::optional<Address>> addresses;
  warp.make_emulator(4).run_until(warp.threads[0], [&](const Execution& execution) {
    addresses.push_back(execution.accesses[0].address.get_constant());
    return addresses.size() == 2;
  });
  CHECK(addresses == std::vector<std::optional<Address>>{first_buffer, first_buffer + 4});
}

TEST_CASE("a stop in the next iteration keeps the address only if the lane went there straight", "[replay]") {
  ListedWarp warp(
      "nop; nop; other P1 =; @P1 branch ->8;"
      "load R2 = global[R10:2]; multiply_add.WIDE R4:2 PT = R2 4 c210:2 !PT; store global[R4:2] RZ; branch ->9;"
      "other R2:4 =; other P0 =; @P0 branch ->1; exit;",
      2);
  warp.set_pair(4, first_buffer + 40);
  warp.set_pair(2, 10);
  for (Thread& thread : warp.threads) thread.predicates[0] = 1;
  Replayer replayer(warp.make_program(), ListedProgram::get_pc(6), ReplayMode::fault);
  WarpReplay replay = replayer.replay_warp(warp.threads);
  REQUIRE_FALSE(replay.lanes[0].accesses[0].address.is_known());
  REQUIRE(replayer.assume_straight_paths(warp.threads, replay));
  CHECK(replay.lanes[0].accesses[0].address.get_constant() == first_buffer + 40);
  CHECK(replay.lanes[0].is_assumed);
}

TEST_CASE("case analysis gives an address only if the filter leaves one", "[replay]") {
  const ListedWarp warp(
      "other P0 =; select R2 = 8 3 P0; multiply_add.WIDE R4:2 PT = R2 1 c210:2 !PT; store global[R4:2] RZ;"
      "other R2:4 =; other P0 =; exit;",
      6);
  Replayer replayer(warp.make_program(), ListedProgram::get_pc(3), ReplayMode::fault);
  const auto is_aligned = [](KnownBits address) { return (address.get_known_zeros() & 3U) == 3; };
  CHECK(replayer.find_unique_address(warp.threads, 0, 0, is_aligned) == first_buffer + 3);
  CHECK_FALSE(replayer.find_unique_address(warp.threads, 0, 0, [](KnownBits) { return false; }));
}

TEST_CASE("an assert on unavailable data gives its bound in each iteration", "[emulation]") {
  const ListedWarp warp(
      "move R8 = 100; other R2 =; compare.LT P0 PT = R2 R8 PT; @P0 branch ->5; call R20:2;"
      "add R8 = R8 100; compare.LT P0 PT = R8 300 PT; @P0 branch ->1; exit;",
      5);
  const BranchComparisons comparisons = warp.make_emulator(4).find_deciding_comparisons(warp.threads[0]);
  CHECK(comparisons.values.empty());
  CHECK(comparisons.bounds == std::vector<std::int64_t>{100, 200});
}

TEST_CASE("the comparisons before an assert are reported only for a thread that reaches it", "[emulation]") {
  const ListedWarp warp(
      "read_special R0 = SR33; multiply_add.WIDE R2:2 PT = R0 0x40000000 RZ !PT;"
      "compare.GE.U P0 PT = R2 4096 PT; compare.GE.X P0 PT = R3 RZ PT P0; @!P0 branch ->6; call R20:2; exit;",
      6);
  ForwardEmulator emulator = warp.make_emulator(5);
  CHECK(emulator.find_deciding_comparisons(warp.threads[4]).values ==
        std::vector<ComparedValues>{{std::int64_t{1} << 32U, 4096}});
  CHECK(emulator.find_deciding_comparisons(warp.threads[0]).values.empty());
}

}  // namespace gpucore::sass
