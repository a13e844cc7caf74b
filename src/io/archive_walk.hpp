// Visits the files inside any nesting of archives and compression, in one pass and without temporary files.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/stream.hpp"

namespace gpucore {

/// A stream whose first `archive_sample_size` bytes can be inspected before it is read.
class PeekableStream final : public Stream {
 public:
  explicit PeekableStream(std::shared_ptr<Stream> stream);

  Bytes get_header() const { return header_; }
  std::size_t read(MutableBytes out) override;

 private:
  std::shared_ptr<Stream> remainder_;
  std::vector<std::uint8_t> header_;
  std::size_t header_offset_ = 0;
};

struct VisitedFile {
  std::string path;                        ///< "ARCHIVE!/MEMBER"
  std::string link_target;                 ///< For a hard link, the path of the earlier member that has the data.
  std::unique_ptr<PeekableStream> stream;  ///< Decompressed. The visitor may move it away, and must then stop.
};

/// Returns false to stop.
using FileVisitor = std::function<bool(VisitedFile& file)>;

/// Visits `stream` if it is not an archive, and otherwise each file in it. Returns false if `visit` stopped the walk.
bool visit_files(std::shared_ptr<Stream> stream, const std::string& path, const FileVisitor& visit);

}  // namespace gpucore
