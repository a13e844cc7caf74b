#include "jobs/shard.hpp"

#include <sys/utsname.h>
#include <zlib.h>

#include <cstdlib>
#include <optional>

#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "io/text.hpp"

namespace gpucore::jobs {
namespace {

constexpr std::uint64_t max_shards = 1 << 20;

[[noreturn]] void refuse(const std::string& problem) { throw Error(ErrorKind::usage, "--shard " + problem); }

std::optional<std::uint32_t> number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? parse_decimal<std::uint32_t>(value) : std::nullopt;
}

Shard checked(std::uint64_t index, std::uint64_t count) {
  if (index >= count || count > max_shards)
    refuse(format_text("has no task {} among {}; they count from 0", index, count));
  return {static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(count)};
}

std::optional<Shard> step_shard() {
  const auto index = number_in("SLURM_PROCID");
  const auto count = number_in("SLURM_STEP_NUM_TASKS");
  return index && count ? std::optional(checked(*index, *count)) : std::nullopt;
}

std::optional<Shard> array_shard() {
  const auto id = number_in("SLURM_ARRAY_TASK_ID");
  const auto count = number_in("SLURM_ARRAY_TASK_COUNT");
  if (!id || !count) return std::nullopt;
  const std::uint64_t first = number_in("SLURM_ARRAY_TASK_MIN").value_or(0);
  const std::uint64_t step = number_in("SLURM_ARRAY_TASK_STEP").value_or(1);
  const std::uint64_t last = first + step * (*count - 1);
  if (step == 0 || number_in("SLURM_ARRAY_TASK_MAX").value_or(last) != last) {
    refuse("slurm needs a job array without gaps, such as --array=0-7; or give --shard K/N");
  }
  return checked((*id - first) / step, *count);
}

Shard slurm_shard() {
  const std::optional<Shard> array = array_shard();
  const std::optional<Shard> step = step_shard();
  if (!array && !step) refuse("slurm works under srun or in a job array; elsewhere give --shard K/N");
  const Shard outer = array.value_or(Shard{});
  const Shard inner = step.value_or(Shard{});
  return checked(std::uint64_t{outer.index} * inner.count + inner.index, std::uint64_t{outer.count} * inner.count);
}

Shard node_shard() {
  Shard shard = step_shard().value_or(Shard{});
  utsname system{};
  uname(&system);
  const char* node = std::getenv("SLURMD_NODENAME");
  shard.node = node != nullptr && *node != '\0' ? node : system.nodename;
  shard.is_first_on_node = number_in("SLURM_LOCALID").value_or(0) == 0;
  return shard;
}

}  // namespace

bool Shard::includes_path(std::string_view real_path) const {
  if (!node.empty()) return is_first_on_node;
  return crc32_z(0, as_bytes(real_path).data(), real_path.size()) % count == index;
}

std::string Shard::name() const { return node.empty() ? std::to_string(index) : format_text("{}-{}", node, index); }

Shard parse_shard(std::string_view text) {
  if (text == "slurm") return slurm_shard();
  if (text == "node") return node_shard();
  const std::size_t slash = text.find('/');
  const auto index = parse_decimal<std::uint32_t>(text.substr(0, slash));
  const auto count =
      slash != std::string_view::npos ? parse_decimal<std::uint32_t>(text.substr(slash + 1)) : std::nullopt;
  if (!index || !count) refuse(format_text("takes slurm, node or K/N, such as 0/8, not '{}'", text));
  return checked(*index, *count);
}

}  // namespace gpucore::jobs
