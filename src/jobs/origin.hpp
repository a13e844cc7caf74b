// Where a dump comes from. The dump itself does not say, so this is pieced together from what lies around it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace gpucore::jobs {

/// What is unknown is empty or unset.
struct Origin {
  std::string host;
  std::string job;
  std::optional<std::uint32_t> rank;
  std::optional<std::uint32_t> job_size;
  std::optional<std::uint32_t> process_id;

  auto operator<=>(const Origin&) const = default;

  /// Takes from `other` only what is unknown here.
  void fill_from(const Origin& other) {
    if (host.empty()) host = other.host;
    if (job.empty()) job = other.job;
    if (!rank) rank = other.rank;
    if (!job_size) job_size = other.job_size;
    if (!process_id) process_id = other.process_id;
  }
};

}  // namespace gpucore::jobs
