// The arguments of a call to the assert routine, from the constants that its basic block loads.
#pragma once

#include "sass/cfg/function_flow.hpp"
#include "sass/cfg/grid_program.hpp"

namespace gpucore {

/// Each is unset unless every path to the call gives it the same value.
struct AssertCall {
  std::optional<Address> expression;
  std::optional<Address> file;
  std::optional<std::uint32_t> line;
  std::optional<Address> function;
};

/// Finds the asserts of one function.
class AssertCallFinder {
 public:
  /// `location` must have a function.
  AssertCallFinder(const GridCode& code, const CodeLocation& location);

  /// Unset unless the instruction at `pc` calls the assert routine.
  std::optional<AssertCall> find_assert_call(Address pc) const;

 private:
  CodeLocation location_;
  sass::GridProgram program_;
  sass::FunctionFlow flow_;
};

}  // namespace gpucore
