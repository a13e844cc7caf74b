// What the cubins say about values, worked out once for each PC and shared by all the threads that are there.
#pragma once

#include <memory>

#include "symbols/code_map.hpp"

namespace gpucore {

class DwarfTypes;
class TypeStore;
enum class ConstantRead : std::uint8_t;
struct FramePlan;
struct Movement;
struct NamedValue;
struct ParameterLayout;
struct SourceOptions;
struct UnwindRow;

/// Making one costs nothing. Damage becomes a problem of the dump.
class DebugIndex {
 public:
  explicit DebugIndex(const CodeMap& code);
  ~DebugIndex();

  const CodeMap& code() const { return code_; }
  DwarfTypes& dwarf_types() const;

  /// For the types that have no DWARF.
  TypeStore& types() const;

  /// Where to find the source that names a Triton kernel's parameters. With null, no source is read.
  void set_source_options(const SourceOptions* options);
  const SourceOptions* get_source_options() const;

  /// read_arguments() of the grid's own parameter bytes, without the words that may be padding.
  const std::vector<NamedValue>& get_arguments(const Grid& grid) const;

  /// For each byte of constant bank 0, how the grid's kernel, whose parameters have `layout`, reads it.
  const std::vector<ConstantRead>& get_constant_reads(const Grid& grid, const ParameterLayout& layout) const;

  /// For a return address, ask for `pc - 1`.
  const FramePlan& plan(const Grid& grid, Address pc) const;

  /// Null if no call frame information covers the PC.
  const UnwindRow* unwind_row(const Grid& grid, Address pc) const;

  /// What a function may have written on its way from one of its PCs to another: straight there, or round its loops.
  const Movement& movement(const Grid& grid, Address from, Address to, bool has_looped) const;

 private:
  struct Caches;

  const CodeMap& code_;
  std::unique_ptr<Caches> caches_;
};

}  // namespace gpucore
