// The records that device printf and assert have left in the driver's buffer.
#pragma once

#include <functional>
#include <string_view>

#include "gpucore/dump.hpp"

namespace gpucore {

/// One call's format and arguments. It is a view, valid only during the visit.
class PrintfRecord {
 public:
  /// `bytes` are the record's chunks, with the marks of all but the first taken out. Throws if they are too few.
  explicit PrintfRecord(Bytes bytes);

  bool is_assert() const { return is_assert_; }
  std::string_view get_format() const { return format_; }
  std::size_t get_argument_count() const { return arguments_.size() / sizeof(std::uint64_t); }
  std::uint64_t get_number(std::size_t argument) const;
  std::string_view get_text(std::size_t argument) const;

 private:
  Bytes bytes_;
  Bytes arguments_;
  std::string_view format_;
  bool is_assert_ = false;
};

/// Visits the complete records of the grid's context, newest first, for as long as `visit` returns true. There are none
/// in a dump without global memory.
void visit_printf_records(const Dump& dump, const Grid& grid, const std::function<bool(const PrintfRecord&)>& visit);

}  // namespace gpucore
