// Random access to an input's bytes, however it is stored.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpucore/basics.hpp"
#include "io/file.hpp"

namespace gpucore {

/// A private copy-on-write view of a run of bytes. Only the pages that are touched cost anything.
class Blob {
 public:
  Blob() = default;
  Blob(std::shared_ptr<void> owner, MutableBytes bytes) : owner_(std::move(owner)), bytes_(bytes) {}
  explicit Blob(std::vector<std::uint8_t> bytes);

  /// Writable because libelf wants it so; the input itself never changes.
  MutableBytes bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> owner_;
  MutableBytes bytes_;
};

class StreamedSource;

/// Reads past the end throw a truncated Error. One source is for one thread at a time.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// A compressed file is decompressed to its end for this; size_up_to() and start() go only as far as they must.
  virtual std::uint64_t size() const = 0;
  virtual std::uint64_t size_up_to(std::uint64_t limit) const;

  virtual void read(std::uint64_t offset, MutableBytes out) const = 0;

  /// As read(), but several threads may call it at once, unless streamed().
  virtual void read_concurrently(std::uint64_t offset, MutableBytes out) const { read(offset, out); }

  /// For large runs of which little is needed, such as cubins.
  virtual Blob map(std::uint64_t offset, std::uint64_t size) const;

  std::vector<std::uint8_t> copy(std::uint64_t offset, std::uint64_t size) const;

  /// The first `count` bytes, or all of a shorter file.
  std::vector<std::uint8_t> start(std::uint64_t count) const { return copy(0, size_up_to(count)); }

  /// Throws if the file has shrunk since it was opened. Call it before trusting what was made of mapped bytes.
  virtual void require_unchanged() const {}

  /// While set, reads belong to a search and do not count as uses of their bytes: see dump/memory_scan.hpp.
  virtual void set_scanning(bool /*is_scanning*/) const {}

  /// Null if the bytes can be read in any order at the same cost.
  virtual const StreamedSource* streamed() const { return nullptr; }

 protected:
  void require(std::uint64_t offset, std::uint64_t size) const;
  [[noreturn]] static void fail_as_shrunk();
};

/// The bytes of a regular file, as they are.
std::shared_ptr<ByteSource> file_source(File file);

std::shared_ptr<ByteSource> memory_source(std::vector<std::uint8_t> bytes);

/// The bytes of a path or "-", decompressed if they are compressed. Opening reads almost nothing.
std::shared_ptr<ByteSource> open_source(const std::string& path);
std::shared_ptr<ByteSource> open_source(File file);

}  // namespace gpucore
