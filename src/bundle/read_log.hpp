#pragma once

#include <map>
#include <vector>

#include "gpucore/gpu_state.hpp"
#include "io/byte_source.hpp"

namespace gpucore {

/// Passes reads on to another source, which must outlive it, and remembers which bytes they were of.
class ReadLog : public ByteSource {
 public:
  explicit ReadLog(const ByteSource& source) : source_(source) {}

  std::uint64_t size() const override { return source_.size(); }
  std::uint64_t size_up_to(std::uint64_t limit) const override { return source_.size_up_to(limit); }
  void require_unchanged() const override { source_.require_unchanged(); }
  const StreamedSource* streamed() const override { return source_.streamed(); }
  void set_scanning(bool is_scanning) const override { is_scanning_ = is_scanning; }
  void read(std::uint64_t offset, MutableBytes out) const override;
  Blob map(std::uint64_t offset, std::uint64_t size) const override;

  /// Discards the reads so far.
  void clear() { runs_.clear(); }

  /// Later reads are passed on, and not remembered.
  void stop() { stopped_ = true; }

  /// The parts of `section` that were read, ascending and apart.
  std::vector<Extent> runs_within(Extent section) const;

 private:
  void note(std::uint64_t offset, std::uint64_t size) const;

  const ByteSource& source_;
  bool stopped_ = false;
  mutable bool is_scanning_ = false;
  mutable std::map<std::uint64_t, std::uint64_t> runs_;  // the start of each run, by its end
};

}  // namespace gpucore
