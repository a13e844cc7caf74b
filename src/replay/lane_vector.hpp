// Solves the lanes of a group together.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gpucore/gpu_state.hpp"
#include "replay/solution.hpp"

namespace gpucore::sass {

/// A vector of known bits, with one element for each lane, for every variable that depends on a lane's own facts.
/// A visit of a definition serves all lanes, and each lane reaches the fixed point that a Solution would.
class LaneVector {
 public:
  /// `common` is the state of a Solution with the facts that all lanes share. It must not change until
  /// propagate_constraints() returns. `lane_count` is at most lanes_per_warp.
  LaneVector(const ConstraintSystem& system, std::span<const KnownBits> common, std::size_t lane_count);

  /// Gives each lane the bits that `get_bits` returns for its index.
  void add_constraints(VariableId id, auto get_bits) {
    Row facts;
    for (std::size_t lane = 0; lane < get_width(); ++lane)
      facts.set_lane(lane, lane < lane_count_ ? get_bits(lane) : KnownBits{});
    add_facts(id, facts);
  }

  /// Call it once, after the last add_constraints().
  void propagate_constraints();

  /// Gives `solution` the values of one lane. It must be in the common state, or in that which an earlier call left.
  /// Returns false, and leaves it unchanged, if the lane's facts contradict each other.
  bool load_lane(std::size_t lane_index, Solution& solution) const;

 private:
  /// A 256-bit register holds the words of this many lanes.
  static constexpr std::size_t block_size = 4;
  static constexpr std::size_t rows_per_chunk = 16;

  using Words = std::array<std::uint64_t, lanes_per_warp>;

  /// Only the first get_width() elements are initialised.
  struct alignas(block_size * sizeof(std::uint64_t)) Row {
    Words masks;
    Words ones;

    KnownBits operator[](std::size_t lane) const { return {masks[lane], ones[lane]}; }
    void set_lane(std::size_t lane, KnownBits bits) {
      masks[lane] = bits.mask;
      ones[lane] = bits.ones;
    }
  };

  struct MergeResult {
    bool has_changed = false;
    bool has_other_bits = false;  ///< In some lane, the variable has known bits that the merged row lacks.
  };

  /// A variable that differs between the consistent lanes only in the values of its low 32 bits.
  struct NarrowVariable {
    std::uint64_t mask = 0;
    std::uint32_t high_word = 0;
    VariableId id = 0;
  };

  /// The lane count, rounded up to whole blocks. The additional lanes have only the common facts.
  std::size_t get_width() const { return (lane_count_ + block_size - 1) / block_size * block_size; }

  void add_facts(VariableId id, const Row& facts);
  void add_chunk();
  void fill_row(Row& row, auto get_bits) const;

  /// For a variable without a row, it fills and returns `buffer`.
  const Row& get_row(VariableId id, Row& buffer) const;

  MergeResult merge_row(VariableId id, const Row& source);
  void visit_definition(VariableId id);
  void store_lanes();
  void solve_lanes();
  void solve_lanes_with_avx2();
  bool has_consistent_lane() const;

  const ConstraintSystem& system_;
  std::span<const KnownBits> common_;
  std::size_t lane_count_;
  std::vector<std::unique_ptr<std::array<Row, rows_per_chunk>>> chunks_;
  std::vector<VariableId> row_ids_;  ///< In the order of `chunks_`.
  std::vector<Row*> rows_;           ///< By variable. Null if every lane has the common bits.
  Worklist pending_;
  Words conflicts_{};  ///< By lane: not 0 once two facts have contradicted each other.

  // The result, which replaces the rows.
  std::size_t stored_count_ = 0;                               ///< Of consistent lanes.
  std::array<std::uint8_t, lanes_per_warp> stored_indexes_{};  ///< By lane: its index among those.
  std::vector<NarrowVariable> narrow_variables_;
  std::vector<std::uint32_t> low_words_;  ///< By variable, and then by lane.
  std::vector<VariableId> wide_ids_;
  std::vector<KnownBits> wide_bits_;  ///< By variable, and then by consistent lane.
};

}  // namespace gpucore::sass
