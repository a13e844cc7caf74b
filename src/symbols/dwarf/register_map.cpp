#include "symbols/dwarf/register_map.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "io/byte_reader.hpp"

namespace gpucore {
namespace {

LiveRange read_range(ByteReader& reader) {
  LiveRange range;
  range.piece = reader.u32();
  range.ptx_register = formats::ptx_register_number(reader.c_string());
  range.home.code = reader.u32();
  range.start = reader.u32();
  range.end = reader.u32();
  return range;
}

void skip_range(ByteReader& reader) {
  reader.skip(sizeof(LiveRange::piece));
  reader.c_string();
  reader.skip(sizeof(formats::MachineRegister::code) + sizeof(LiveRange::start) + sizeof(LiveRange::end));
}

bool is_spill(const LiveRange& range) { return range.home.kind() == formats::RegisterClass::spill; }

/// `together` are all the spills that start where `range` does.
std::optional<formats::MachineRegister> slot_stored_to(const LiveRange& range,
                                                       std::span<const LiveRange* const> together, Bytes code) {
  if (std::uint64_t{range.start} + sizeof(formats::SpillInstruction) > code.size()) return std::nullopt;
  const auto store = ByteReader(code, "the code").seek(range.start).read<formats::SpillInstruction>();
  if (!store.is_one() || store.base() != range.home.spill_base() || together.size() != store.words())
    return std::nullopt;
  if (std::ranges::any_of(together, [&](const LiveRange* other) { return other->ptx_register != range.ptx_register; }))
    return std::nullopt;
  const std::uint32_t offset = store.offset() + range.piece % store.words() * sizeof(std::uint32_t);
  const formats::MachineRegister slot = formats::spill_slot(store.base(), offset);
  return slot.spill_offset() == offset ? std::optional(slot) : std::nullopt;
}

}  // namespace

std::vector<LiveRange> read_live_ranges(Bytes section, std::string_view function) {
  std::vector<LiveRange> ranges;
  ByteReader reader(section, "the register map");
  for (bool found = false; !found && !reader.at_end();) {
    found = reader.c_string() == function;
    for (std::uint32_t left = reader.u32(); left > 0; --left) {
      found ? ranges.push_back(read_range(reader)) : skip_range(reader);
    }
  }
  return ranges;
}

void correct_spills(std::span<LiveRange> ranges, Bytes code) {
  std::map<std::uint32_t, std::vector<const LiveRange*>> by_start;
  for (const LiveRange& range : ranges) {
    if (is_spill(range)) by_start[range.start].push_back(&range);
  }
  // A range that resumes after a gap has no store of its own, but the same stale offset as the one that has.
  const auto key = [](const LiveRange& range) { return std::tuple(range.ptx_register, range.piece, range.home.code); };
  std::map<decltype(key({})), formats::MachineRegister> slots;
  for (const auto& [start, together] : by_start) {
    for (const LiveRange* range : together) {
      const auto slot = slot_stored_to(*range, together, code);
      if (!slot) continue;
      const auto [entry, is_new] = slots.try_emplace(key(*range), *slot);
      if (entry->second != *slot) entry->second = {};
    }
  }
  for (LiveRange& range : ranges) {
    if (is_spill(range)) range.home = slots[key(range)];
  }
}

std::vector<LiveRange> live_at(std::span<const LiveRange> ranges, std::uint64_t offset) {
  std::vector<LiveRange> live;
  for (const LiveRange& range : ranges) {
    if (range.start < offset && offset <= range.end) live.push_back(range);
  }
  std::ranges::sort(live, {},
                    [](const LiveRange& range) { return std::tuple(range.ptx_register, range.piece, ~range.start); });
  return live;
}

const LiveRange* find_piece(std::span<const LiveRange> live, std::uint64_t ptx_register, std::uint32_t piece) {
  const auto key = [](const LiveRange& range) { return std::pair(range.ptx_register, range.piece); };
  const auto found = std::ranges::lower_bound(live, std::pair(ptx_register, piece), {}, key);
  return found != live.end() && key(*found) == std::pair(ptx_register, piece) ? &*found : nullptr;
}

}  // namespace gpucore
