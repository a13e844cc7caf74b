// Exercises a recording that may be corrupt, for the fuzzer and the property test.
#pragma once

#include <algorithm>

#include "analysis/recording/crash_file_rule.hpp"
#include "analysis/recording/recording_rule.hpp"
#include "trace/allocations.hpp"
#include "trace/history.hpp"
#include "trace/stored_recording.hpp"

namespace gpucore::test {

/// The content of a stored section that holds `file` and no annotations.
inline std::vector<std::uint8_t> make_stored_content(const std::vector<std::uint8_t>& file) {
  std::vector<std::uint8_t> content;
  trace::append_struct(content, std::array<std::uint64_t, 2>{1, file.size()});
  trace::append_bytes(content, file);
  return content;
}

/// None of them may throw once the recording has been parsed. Returns the number of launches that were described.
inline std::size_t run_all_queries(const trace::Recording& recording) {
  constexpr std::size_t limit = 4;
  const std::vector<trace::Lifetime>& lifetimes = recording.get_lifetimes();
  const trace::MappedRanges ranges(recording);
  std::size_t launch_count = 0;
  trace::list_launches(recording, limit);
  for (std::size_t i = 0; i < std::min(lifetimes.size(), limit); ++i) {
    const Address base = lifetimes[i].address;
    trace::list_address_events(recording, base, limit);
    for (const Address address : {base, base + lifetimes[i].size}) {
      ranges.is_unmapped(address);
      const AccessFacts access{.address = address, .base = i % 2 == 0 ? std::optional(base) : std::nullopt};
      const std::vector<trace::Execution> executions =
          match_crash_note(recording, {.mmu_fault = CrashNote::MmuFault{address}});
      if (diagnose_with_recording(recording, executions, access, IndexLoad{base, 4}).launch) ++launch_count;
    }
  }
  trace::match_kernel(recording, {.mangled_name = "decode", .parameters = std::vector<std::uint8_t>(16), .grid_id = 1});
  trace::parse_stored_recording(trace::minimise_recording(recording));
  return launch_count;
}

}  // namespace gpucore::test
