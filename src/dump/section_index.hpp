#pragma once

#include "dump/section.hpp"
#include "io/byte_source.hpp"

namespace gpucore {

class MinimisedDump;

/// A dump's sections, as a tree. The lanes' own are nineteen in twenty of a large dump's, so they are only located
/// here, and read when a warp is asked for.
class SectionIndex {
 public:
  /// Throws if the file is not a GPU core dump.
  explicit SectionIndex(const ByteSource& source);

  /// The sections that hang from no table.
  std::span<const Section> roots() const { return children(0, 0); }
  std::span<const Section> children(std::uint32_t table, std::uint32_t row) const;
  const Section* child(std::uint32_t table, std::uint32_t row, SectionType type) const;

  /// The registers, predicates, backtraces and local memory of the lanes of one table.
  std::vector<Section> lane_sections(const Section& lane_table) const;

  const std::optional<Truncation>& truncation() const { return list_.truncation; }
  const std::vector<Diagnostic>& get_notices() const { return list_.notices; }
  bool has_local_memory() const { return list_.has_local_memory; }

  /// False if a table of blocks hangs from its SM's row only for want of a better place.
  bool is_placed(const Section& block_table) const;

  /// Null unless the dump is a minimised one.
  const MinimisedDump* minimised() const { return minimised_.get(); }

  const std::string& strings() const { return list_.strings; }
  std::string string_at(dump_format::StringOffset offset) const;

  /// The rows of a table, whichever driver wrote them. Null gives none.
  template <class Row>
  std::vector<Row> rows(const Section* table) const {
    if (table == nullptr || table->extent.empty()) return {};
    const std::uint64_t stride = checked_stride(*table, Row::oldest_size);
    std::vector<Row> result(table->extent.size / stride);
    if (stride == sizeof(Row)) {
      source_.read(table->extent.offset, {reinterpret_cast<std::uint8_t*>(result.data()), table->extent.size});
      return result;
    }
    const std::vector<std::uint8_t> bytes = source_.copy(table->extent.offset, table->extent.size);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = to_row<Row>(Bytes(bytes).subspan(i * stride, stride));
    return result;
  }

 private:
  void sort_sections();
  void restore_memory_sections(Extent marker);
  static std::uint64_t checked_stride(const Section& table, std::size_t oldest_size);

  const ByteSource& source_;
  SectionList list_;  // its sections by parent and row, and its runs by lane table
  std::shared_ptr<const MinimisedDump> minimised_;
};

}  // namespace gpucore
