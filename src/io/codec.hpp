// The compression libraries behind one call. docs/dump-format.md says why libarchive's filters do not serve.
#pragma once

#include <memory>

#include "gpucore/basics.hpp"

namespace gpucore {

/// Decodes one frame: a gzip member, an xz, lzma or bzip2 stream, or a zstd or lz4 frame.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  /// Decodes what it can, and drops from both spans what it has used. True at the end of the frame, once its checksum
  /// has passed; the next call starts another. `input` is empty only at the end of the file.
  virtual bool decode(Bytes& input, MutableBytes& output) = 0;
};

/// Null if a file that starts with these bytes is not compressed.
std::unique_ptr<Codec> codec_for(Bytes start);

}  // namespace gpucore
