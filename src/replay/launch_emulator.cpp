#include "replay/launch_emulator.hpp"

#include <algorithm>

#include "dump/coordinates.hpp"
#include "io/byte_reader.hpp"
#include "replay/thread_emulator.hpp"
#include "sass/cfg/grid_program.hpp"

namespace gpucore::sass {
namespace {

/// Finding an access's source loads takes time in proportion to all the thread's earlier steps.
constexpr std::size_t max_accesses_per_thread = 256;

/// A value that is unavailable in one iteration nearly always is in the next, and an unknown loop bound is never
/// reached.
constexpr std::size_t max_unknown_accesses = 2;

// The cost of other work, relative to one emulated instruction.
constexpr std::size_t thread_setup_cost = 16;
constexpr std::size_t searched_variables_per_step = 64;

template <class Integer>
std::optional<Integer> read_launch_parameter(const Grid& grid, Bytes parameters, std::uint64_t bank_offset) {
  const std::uint64_t offset = bank_offset - grid.parameter_offset;
  if (offset >= parameters.size()) return std::nullopt;
  // A last parameter of one or two bytes is read as a word.
  Integer value = 0;
  std::ranges::copy(parameters.subspan(offset, std::min(sizeof value, parameters.size() - offset)),
                    bytes_of(value).begin());
  return value;
}

/// `code` owns it, since that keeps caches by a grid's address.
Grid& get_emulated_grid(const CodeMap& code, const Grid& grid) {
  struct EmulatedGrid : Grid {};
  Grid& emulated = code.get_grid_cache<EmulatedGrid>(grid);
  emulated = {.context = grid.context, .module = grid.module, .entry = grid.entry};
  return emulated;
}

/// The grid and the parameters are references, so that one emulation plan serves every launch of the kernel.
class LaunchProgram final : public GridProgram {
 public:
  LaunchProgram(const CodeMap& code, const Grid& grid, const Bytes& parameters)
      : GridProgram(GridCode(code, grid)), parameters_(parameters) {}

  std::optional<std::uint32_t> read_constant_word(std::uint32_t bank, std::uint64_t offset) const override {
    const auto word = bank == 0 ? read_launch_parameter<std::uint32_t>(get_grid(), parameters_, offset) : std::nullopt;
    return word ? word : GridProgram::read_constant_word(bank, offset);
  }

 private:
  const Bytes& parameters_;
};

}  // namespace

LaunchEmulator::LaunchEmulator(const CodeMap& code, const Grid& grid, const Sm& sm, Address target_pc)
    : grid_(get_emulated_grid(code, grid)),
      block_{.sm = &sm, .grid = &grid_},
      warp_{.block = &block_},
      threads_(lanes_per_warp, Thread{&code.dump(), &warp_}),
      target_pc_(target_pc),
      emulator_(std::make_unique<LaunchProgram>(code, grid_, parameters_), threads_, target_pc) {}

void LaunchEmulator::set_launch(const LaunchArguments& arguments) {
  grid_.grid_size = arguments.grid_size;
  grid_.block_size = arguments.block_size;
  grid_.cluster_size = block_.cluster_size = arguments.cluster_size;
  grid_.parameter_offset = arguments.parameter_offset;
  grid_.parameters.size = arguments.parameters.size();  // The bytes are read only through LaunchProgram.
  parameters_ = arguments.parameters;
}

std::optional<Address> LaunchEmulator::read_pointer_parameter(std::optional<std::uint64_t> bank_offset) const {
  return bank_offset ? read_launch_parameter<Address>(grid_, parameters_, *bank_offset) : std::nullopt;
}

/// The rest of the warp is set too, since a shuffle reads from it.
const Thread& LaunchEmulator::select_thread(ThreadCoordinates coordinates) {
  const std::uint64_t rank = linear_rank(coordinates.thread, grid_.block_size);
  const std::uint64_t first_rank = rank - rank % lanes_per_warp;
  const std::size_t lane_count = std::min<std::uint64_t>(lanes_per_warp, grid_.block_size.volume() - first_rank);
  block_.index = coordinates.block;
  for (std::uint32_t lane = 0; lane < lane_count; ++lane)
    threads_[lane].lane = {lane, compute_index(first_rank + lane, grid_.block_size)};
  emulator_.set_warp(std::span(threads_).first(lane_count));
  return threads_[rank - first_rank];
}

ThreadTrace LaunchEmulator::trace_thread(ThreadCoordinates coordinates) {
  ThreadTrace trace{.cost = thread_setup_cost};
  std::size_t unknown_count = 0;
  const auto add_access = [&](ThreadEmulator& thread, bool is_speculative) {
    const Instruction& instruction = thread.get_program().get_instruction(target_pc_);
    const auto is_executed = thread.compute_condition(instruction, instruction.accesses.front()).get_constant();
    if (is_executed == 0) return true;
    const ReplayedAccess replayed = thread.compute_execution(instruction).accesses.front();
    EmulatedAccess access{.address = replayed.address,
                          .is_certain = is_executed.has_value() && !is_speculative,
                          .base = read_pointer_parameter(replayed.base_parameter),
                          .base_parameter = replayed.base_parameter,
                          .follows_load = thread.has_global_loads()};
    if (access.follows_load) {
      access.sources =
          thread.find_source_loads(std::array{thread.compute_address(instruction, instruction.accesses.front())});
      trace.cost += thread.get_system().size() / searched_variables_per_step;
    }
    if (!access.is_certain || !access.address.is_known()) ++unknown_count;
    trace.accesses.push_back(std::move(access));
    return trace.accesses.size() < max_accesses_per_thread && unknown_count < max_unknown_accesses;
  };
  const EmulationSummary summary = emulator_.visit_executions(select_thread(coordinates), add_access);
  trace.is_complete = summary.is_complete;
  trace.cost += summary.step_count;
  return trace;
}

}  // namespace gpucore::sass
