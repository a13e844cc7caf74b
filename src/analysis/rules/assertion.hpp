// The text of a failed assert, from the driver's assert buffer or from the code that calls it.
#pragma once

#include "gpucore/report.hpp"
#include "symbols/code_map.hpp"

namespace gpucore {

struct FailedAssertion {
  Assertion assertion;

  /// Every thread that the assert buffer lists with this same assert, in CUDA's order. It can hold threads that are no
  /// longer resident, and loses the earliest when it fills. Empty in a dump without global memory.
  std::vector<BlockThreads> threads;

  std::optional<Address> call;  ///< The PC of the call to the assert routine.
};

/// The assert that is raised by the call instruction at `call`, from the code alone. Unset if it is no assert's call.
std::optional<Assertion> find_assertion(const CodeMap& code, const Grid& grid, Address call);

/// Likewise, all the asserts of the function that holds `pc`, by the addresses of their calls.
std::vector<Assertion> find_function_assertions(const CodeMap& code, const Grid& grid, Address pc);

/// The assert that stopped a thread. Its call is found from the thread's PC and stack. What cannot be recovered for
/// certain is left empty.
FailedAssertion recover_assertion(const CodeMap& code, const Thread& thread);

}  // namespace gpucore
