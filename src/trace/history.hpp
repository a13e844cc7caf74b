// Lists recorded events: the last launches, or everything that concerns one address.
#pragma once

#include <optional>
#include <vector>

#include "gpucore/recording.hpp"
#include "trace/recording.hpp"

namespace gpucore::trace {

struct History {
  std::vector<RecordedEvent> events;  ///< Oldest first.
  std::uint64_t omitted_count = 0;    ///< Older events that the limit excluded.
  std::optional<Address> address;     ///< Unset for the list of launches.
  bool has_aged_out = false;          ///< Older events have left the recorder's ring.
  bool is_intact = true;
  bool is_minimised = false;
};

/// The last `limit` launches and graph replays.
History list_launches(const Recording& recording, std::size_t limit);

/// The last `limit` allocations and frees of `address`, and launches, copies and memsets that were given its buffer.
History list_address_events(const Recording& recording, Address address, std::size_t limit);

/// The last `limit` distinct calls before `sequence` that were given `buffer`, latest first.
std::vector<RecordedEvent> list_last_uses(const Recording& recording, const Lifetime& buffer, Sequence sequence,
                                          std::size_t limit);

/// The short name of a launch's kernel. Empty for other work.
std::string get_kernel_name(const Recording& recording, const Work& work);

}  // namespace gpucore::trace
