// The part of Dump that reads below a warp.
#include "dump/coordinates.hpp"
#include "dump/limits.hpp"
#include "dump/section_index.hpp"
#include "gpucore/dump.hpp"
#include "gpucore/error.hpp"
#include "messages/catalog/dump.hpp"

namespace gpucore {
namespace {

constexpr std::uint64_t max_register_bytes = 1024;

LaneState to_lane_state(std::uint32_t code) {
  switch (code) {
    case 0: return LaneState::exited;
    case 1:
    case 5: return LaneState::ready;
    case 2: return LaneState::yielded;
    case 3:
    case 4: return LaneState::sleeping;
    default: return code <= 24 ? LaneState::awaiting_reconvergence : LaneState::unknown;
  }
}

std::vector<std::uint32_t> read_words(const Dump& dump, const Section* section) {
  if (section == nullptr) return {};
  std::vector<std::uint32_t> words(std::min(section->extent.size, max_register_bytes) / 4);
  if (!dump.read(section->extent, 0, {reinterpret_cast<std::uint8_t*>(words.data()), words.size() * 4})) words.clear();
  return words;
}

std::vector<Address> read_return_addresses(const Dump& dump, const Section& backtrace) {
  using dump_format::BacktraceRow;
  std::vector<Address> addresses;
  try {
    std::vector<BacktraceRow> rows = dump.sections().rows<BacktraceRow>(&backtrace);
    if (rows.size() > dump_limits::call_depth) throw Error(ErrorKind::corrupt, "it is deeper than a stack can be");
    if (!std::ranges::is_sorted(rows, {}, &BacktraceRow::level))
      std::ranges::stable_sort(rows, {}, &BacktraceRow::level);
    addresses.reserve(rows.size());
    for (const BacktraceRow& row : rows) addresses.push_back(row.return_address);
  } catch (const Error& error) {
    dump.add_notice(messages::dump_call_stack_skipped({error.what()}));
  }
  return addresses;
}

/// What hangs from the first `lane_count` lanes of a warp.
std::vector<Section> sections_below(const Dump& dump, const Warp& warp, std::size_t lane_count) {
  const Section* table = dump.sections().child(warp.table, warp.row, SectionType::lanes);
  if (table == nullptr) return {};
  try {
    std::vector<Section> sections = dump.sections().lane_sections(*table);
    std::erase_if(sections, [&](const Section& section) { return section.parent_row >= lane_count; });
    return sections;
  } catch (const Error& error) {
    dump.add_notice(messages::dump_registers_skipped({warp.id}, warp.block->index, {error.what()}));
    return {};
  }
}

std::vector<Lane> read_lanes(const SectionIndex& sections, const Warp& warp) {
  const auto rows = sections.rows<dump_format::LaneRow>(sections.child(warp.table, warp.row, SectionType::lanes));
  if (rows.empty() && warp.valid_lanes != 0) throw Error(ErrorKind::corrupt, "their table is missing");
  const Dim3 block_size = warp.block->grid->block_size;
  std::vector<Lane> lanes(std::min<std::size_t>(rows.size(), lanes_per_warp));
  LaneMask seen = 0;
  auto lane = lanes.begin();
  for (const auto& row : rows) {
    if (row.id >= lanes_per_warp || has_lane(seen, row.id) || !is_within(to_dim3(row.thread_index), block_size)) {
      throw Error(ErrorKind::corrupt, "one of them is a lane that it cannot have");
    }
    seen |= 1U << row.id;
    *lane++ = {row.id,
               to_dim3(row.thread_index),
               row.pc,
               row.exception,
               row.call_depth,
               row.syscall_depth,
               to_lane_state(row.scheduling_state)};
  }
  return lanes;
}

}  // namespace

std::vector<Lane> Dump::lanes(const Warp& warp) const {
  try {
    return read_lanes(*sections_, warp);
  } catch (const Error& error) {
    add_notice(messages::dump_lanes_skipped({warp.id}, warp.block->index, {error.what()}));
    return {};
  }
}

std::vector<std::vector<Address>> Dump::call_stacks(const Warp& warp, std::span<const Lane> lanes) const {
  std::vector<std::vector<Address>> stacks(lanes.size());
  if (std::ranges::all_of(lanes, [](const Lane& lane) { return lane.call_depth == 0; })) return stacks;
  for (const Section& section : sections_below(*this, warp, lanes.size())) {
    if (section.type == SectionType::backtrace) stacks[section.parent_row] = read_return_addresses(*this, section);
  }
  return stacks;
}

std::vector<LaneMask> Dump::convergence_barriers(const Warp& warp) const {
  return read_words(*this, sections_->child(warp.table, warp.row, SectionType::convergence_barriers));
}

std::vector<Thread> Dump::threads(const Warp& warp) const {
  const auto child = [&](SectionType type) { return sections_->child(warp.table, warp.row, type); };
  Thread common{.dump = this,
                .warp = &warp,
                .uniform_registers = read_words(*this, child(SectionType::uniform_registers)),
                .uniform_predicates = read_words(*this, child(SectionType::uniform_predicates))};
  std::vector<Thread> threads;
  for (const Lane& lane : lanes(warp)) {
    common.lane = lane;
    threads.push_back(common);
  }
  if (threads.empty()) return threads;

  for (const Section& section : sections_below(*this, warp, threads.size())) {
    Thread& thread = threads[section.parent_row];
    switch (section.type) {
      case SectionType::registers: thread.registers = read_words(*this, &section); break;
      case SectionType::predicates: thread.predicates = read_words(*this, &section); break;
      case SectionType::backtrace: thread.return_addresses = read_return_addresses(*this, section); break;
      default: thread.local_memory = {section.address, section.extent};
    }
  }
  return threads;
}

}  // namespace gpucore
