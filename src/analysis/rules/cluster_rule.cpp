// The rule for an access to the shared memory of a block that has exited. The exception has no error PC.
#include <algorithm>

#include "analysis/attribution/thresholds.hpp"
#include "analysis/rules/rules.hpp"
#include "dump/coordinates.hpp"
#include "formats/address_spaces.hpp"
#include "messages/catalog/fault.hpp"

namespace gpucore {
namespace {

/// mapa compiles to a PRMT with this selector, which replaces the top byte of a shared address by a block's rank.
constexpr std::int64_t map_rank_selector = 0x654;

bool is_rank_mapping(const sass::Instruction& permute) {
  return permute.sources.size() > 1 && permute.sources[1].kind == sass::OperandKind::immediate &&
         permute.sources[1].value == map_rank_selector;
}

/// The memory accesses whose addresses are computed from the result of `mapping`, in program order.
std::vector<Address> find_mapped_accesses(const GridCode& code, const sass::Instruction& mapping) {
  std::vector<Address> accesses;
  auto derived = mapping.written().general;
  for (std::size_t i = 1; i <= thresholds::max_block_scan_length && derived.any(); ++i) {
    const sass::Instruction instruction = code.decode_instruction(mapping.pc + i * sass::instruction_size);
    const bool is_mapped = std::ranges::any_of(instruction.accesses, [&](const sass::MemoryAccess& access) {
      return access.base.kind == sass::OperandKind::general_register && derived[access.base.number];
    });
    if (is_mapped) accesses.push_back(instruction.pc);
    const bool propagates = instruction.accesses.empty() && (instruction.read().general & derived).any();
    derived = propagates ? derived | instruction.written().general : derived & ~instruction.written().general;
  }
  return accesses;
}

/// The instruction that accesses other blocks' shared memory, if the kernel provably has only one.
std::optional<Address> find_only_remote_access(const GridCode& code) {
  const Address entry = code.get_grid().entry;
  const auto is_multicast = [](const sass::Instruction& copy) { return copy.modifiers.multicast; };
  if (!code.find_calls(entry).empty() ||
      std::ranges::any_of(code.find_instructions(entry, sass::Operation::tensor_copy), is_multicast) ||
      std::ranges::any_of(code.find_instructions(entry, sass::Operation::bulk_copy), is_multicast)) {
    return std::nullopt;
  }
  std::optional<Address> only;
  for (const sass::Instruction& permute : code.find_instructions(entry, sass::Operation::permute)) {
    if (!is_rank_mapping(permute)) continue;
    const std::vector<Address> accesses = find_mapped_accesses(code, permute);
    if (accesses.size() != 1 || (only && only != accesses[0])) return std::nullopt;
    only = accesses[0];
  }
  return only;
}

/// The ranks of the blocks of the cluster of `block` that are not resident. Empty if the dump cannot tell.
std::vector<std::uint64_t> find_absent_ranks(const Block& block) {
  const std::uint64_t rank_count = block.cluster_size.value_or(Dim3{}).volume();
  if (rank_count > lanes_per_warp) return {};
  std::vector<bool> is_resident(rank_count);
  for (const Sm& sm : block.sm->device->sms) {
    if (!sm.has_all_warps) return {};
    for (const Block& other : sm.blocks) {
      if (other.grid == block.grid && other.cluster_index == block.cluster_index &&
          rank_in_cluster(other) < rank_count) {
        is_resident[rank_in_cluster(other)] = true;
      }
    }
  }
  std::vector<std::uint64_t> ranks;
  for (std::uint64_t rank = 0; rank < rank_count; ++rank) {
    if (!is_resident[rank]) ranks.push_back(rank);
  }
  return ranks;
}

/// The lanes of one flagged warp that executed the instruction at `pc` with the rank of an absent block.
std::optional<FaultDiagnosis> attribute_remote_access(const FaultContext& context, Address pc,
                                                      const std::vector<std::uint64_t>& absent_ranks) {
  sass::Replayer replayer(context.code.get_code_map(), *context.warp, pc, sass::ReplayMode::operands);
  for (const FaultingWarp& faulting : context.site.warps) {
    if (faulting.warp->block != context.warp->block) break;
    FaultSite site = context.site;
    site.warps = {faulting};
    const FaultContext warp_context(context.evidence, site);
    const sass::WarpReplay replay = replayer.replay_warp(warp_context.threads);
    const auto targets_absent_block = [&](std::size_t i) {
      const sass::LaneReplay& lane = replay.lanes[i];
      if (lane.participation != sass::Participation::certain || lane.accesses.empty()) return false;
      constexpr std::uint64_t rank_mask = 0xff;
      const sass::KnownBits rank =
          (lane.accesses[0].address >> address_format::window_bits) & sass::KnownBits::make_constant(rank_mask);
      if (!rank.is_known()) return absent_ranks.size() + 1 == context.warp->block->cluster_size->volume();
      return std::ranges::find(absent_ranks, rank.ones) != absent_ranks.end();
    };
    if (auto diagnosis = attribute_to_lanes(warp_context, Certainty::likely, messages::executed_remote_access(),
                                            targets_absent_block)) {
      return diagnosis;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<FaultDiagnosis> diagnose_absent_cluster_block(const FaultContext& context) {
  if (context.cause != Cause::cluster_error) return std::nullopt;
  const std::vector<std::uint64_t> absent_ranks = find_absent_ranks(*context.warp->block);
  const std::optional<Address> pc = context.site.pc ? std::nullopt : find_only_remote_access(context.code);
  std::optional<FaultDiagnosis> diagnosis =
      pc && !absent_ranks.empty() ? attribute_remote_access(context, *pc, absent_ranks) : std::nullopt;
  if (!diagnosis) diagnosis = attribute_by_participation(context);
  diagnosis->explanation.root_causes = {RootCause::missing_synchronization};
  if (pc) {
    diagnosis->inferred_pc = pc;
    diagnosis->diagnostics.push_back(messages::only_remote_access());
  }
  if (absent_ranks.size() == 1)
    diagnosis->explanation.diagnostics.push_back(messages::cluster_rank_absent({absent_ranks[0]}));
  return diagnosis;
}

}  // namespace gpucore
