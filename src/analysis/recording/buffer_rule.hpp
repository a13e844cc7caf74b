// Explains an invalid global access from the allocation history of its address and of its base pointer.
#pragma once

#include <algorithm>
#include <functional>

#include "analysis/rules/fault_diagnosis.hpp"
#include "symbols/cubin.hpp"
#include "trace/launch_match.hpp"

namespace gpucore {

/// Of a vector of four words.
inline constexpr std::uint64_t max_element_size = 16;

/// A load whose value went into an address or a bounds check.
struct IndexLoad {
  Address address = 0;
  std::optional<std::uint64_t> size;
  std::optional<std::int64_t> value;  ///< Unset unless its memory was saved.
  bool is_from_argument = false;      ///< The address is an offset from a pointer among the kernel's arguments.
  bool is_from_search = false;        ///< It was found by its value, and not by data flow.
  std::optional<Symbol> variable;     ///< The __device__ variable that holds it.
};

inline std::uint64_t compute_magnitude(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return std::min(bits, 0 - bits);
}

/// What the dump alone shows of the access.
struct AccessFacts {
  std::optional<Address> address;
  std::optional<Address> base;
  bool is_misaligned = false;
  bool depends_on_load = false;        ///< A loaded value went into the address.
  std::vector<IndexLoad> loads;        ///< Those whose address is known.
  std::vector<RootCause> root_causes;  ///< Without the recording.

  std::vector<Symbol> variables;  ///< Of the kernel's module. They can hold its pointers.

  /// Reads 8 bytes of device memory, if they were saved. May be empty.
  std::function<std::optional<std::uint64_t>(Address)> read_word;

  /// Searches the saved buffers of a launch for the index that leads from a buffer to `address`. May be empty.
  std::function<std::optional<IndexLoad>(const trace::Execution&, const Allocation&)> search_index;

  bool has_root_cause(RootCause cause) const { return std::ranges::find(root_causes, cause) != root_causes.end(); }
};

struct BufferDiagnosis {
  const trace::Lifetime* buffer = nullptr;  ///< Null if the recording does not show which one was meant.
  bool is_freed = false;                    ///< Its free is part of the fault.

  /// Without root causes or without a cause, those of the dump alone still hold.
  Explanation explanation;
};

BufferDiagnosis diagnose_buffer(const trace::Recording& recording, const trace::Execution& execution,
                                const AccessFacts& access);

}  // namespace gpucore
