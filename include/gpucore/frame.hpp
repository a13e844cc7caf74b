// Stack frames and their variables, for GPU and host threads alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucore/basics.hpp"

namespace gpucore {

struct Variable {
  std::string name;  ///< "[3]" for an array's element, and "*" for what a pointer points at.
  std::string type;  ///< Empty if unknown.

  /// One line, which starts with the number if it is one. An aggregate's is a summary such as "{id = 77, w = 2.5}".
  std::optional<std::string> value;
  std::string reason;  ///< Why there is no value.

  bool is_parameter = false;
  std::vector<Variable> members;

  /// Set where the faulting thread stands out from the rest of its warp: their values, such as "160 to 191".
  std::string other_lanes;
};

/// How a frame was recovered.
enum class FrameOrigin {
  program_counter,
  inlined,       ///< Its code was inlined into the next frame, which has the same PC.
  call_table,    ///< The return addresses that the driver saved.
  code,          ///< Worked out from the instructions.
  unwind_table,  ///< Call frame information.
  frame_pointer,
  stack_scan,
  interpreter,
};

struct Frame {
  std::string function;        ///< Demangled and whole. Empty if unknown.
  std::string short_function;  ///< Without parameters, and with long template arguments cut.
  std::string file;            ///< Empty if unknown.
  std::optional<std::uint32_t> line;
  std::optional<Address> pc;
  std::optional<std::uint64_t> offset;  ///< Of `pc` in its function's code.
  std::string module;                   ///< A host frame's program or library.
  FrameOrigin origin = FrameOrigin::program_counter;
  bool is_library = false;  ///< In CUDA's, CUB's, Thrust's or the like's code rather than the user's.
  std::vector<Variable> variables;
};

}  // namespace gpucore
