// Emulates any thread of a launch of which the dump has only the code, from its recorded configuration and arguments.
#pragma once

#include "replay/forward_emulator.hpp"

namespace gpucore::sass {

struct LaunchArguments {
  Dim3 grid_size;
  Dim3 block_size;
  std::optional<Dim3> cluster_size;
  std::uint64_t parameter_offset = 0;  ///< In constant bank 0.
  Bytes parameters;
};

struct ThreadCoordinates {
  Dim3 block;
  Dim3 thread;

  auto operator<=>(const ThreadCoordinates&) const = default;
};

/// One execution of the target instruction's first access.
struct EmulatedAccess {
  KnownBits address;
  bool is_certain = false;                      ///< False if it depends on a condition that is unknown.
  std::optional<Address> base;                  ///< The value of the parameter that the address is based on.
  std::optional<std::uint64_t> base_parameter;  ///< Its offset in constant bank 0.
  std::vector<DataSource> sources;              ///< Latest first.
  bool follows_load = false;  ///< The thread had read global memory, which may have changed since the launch.
};

struct ThreadTrace {
  std::vector<EmulatedAccess> accesses;  ///< In execution order, without those whose predicate is false.
  bool is_complete = false;              ///< The thread makes no other.
  std::size_t cost = 0;                  ///< The emulated instructions, plus the equivalent of all other work.
};

/// Shared memory is unknown, but for what the thread itself stored. Global memory is the dump's.
class LaunchEmulator {
 public:
  /// `grid` names the kernel and its context. `target_pc` is of an instruction that accesses memory.
  LaunchEmulator(const CodeMap& code, const Grid& grid, const Sm& sm, Address target_pc);
  LaunchEmulator(const LaunchEmulator&) = delete;
  LaunchEmulator& operator=(const LaunchEmulator&) = delete;
  ~LaunchEmulator() = default;

  /// Must precede trace_thread(). The bytes of the parameters must outlive the traces' computation.
  void set_launch(const LaunchArguments& arguments);

  ThreadTrace trace_thread(ThreadCoordinates coordinates);

  /// A thread of the launch, without registers.
  const Thread& get_thread() const { return threads_.front(); }

 private:
  std::optional<Address> read_pointer_parameter(std::optional<std::uint64_t> bank_offset) const;
  const Thread& select_thread(ThreadCoordinates coordinates);

  Grid& grid_;
  Block block_;
  Warp warp_;
  std::vector<Thread> threads_;
  Bytes parameters_;
  Address target_pc_;
  ForwardEmulator emulator_;
};

}  // namespace gpucore::sass
