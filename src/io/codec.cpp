#include "io/codec.hpp"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <new>
#include <vector>

#include "formats/compression.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "io/format.hpp"

namespace gpucore {
namespace {

/// 2 GiB, which covers zstd --long=31. A window takes resident memory only as the output fills it.
constexpr unsigned max_window_bits = 31;

[[noreturn]] void fail_as_corrupt(std::string_view format, std::string_view reason) {
  throw Error(ErrorKind::corrupt, format_text("its {} data is corrupt ({}); copy the file again", format, reason));
}

[[noreturn]] void fail_as_too_large(std::string_view format) {
  throw Error(ErrorKind::too_large, format_text("its {} window is past the limit of {}; decompress it first", format,
                                                byte_size(std::uint64_t{1} << max_window_bits)));
}

class Gzip final : public Codec {
 public:
  Gzip() {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&state_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&state_); }

  bool decode(Bytes& input, MutableBytes& output) override {
    state_.next_in = input.data();
    state_.avail_in = static_cast<uInt>(input.size());
    state_.next_out = output.data();
    state_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&state_, Z_NO_FLUSH);
    input = input.last(state_.avail_in);
    output = output.last(state_.avail_out);
    if (status == Z_STREAM_END) return inflateReset(&state_) == Z_OK;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_BUF_ERROR) {
      fail_as_corrupt("gzip", state_.msg != nullptr ? state_.msg : zError(status));
    }
    return false;
  }

 private:
  z_stream state_{};
};

/// Decodes the xz and lzma formats.
class Xz final : public Codec {
 public:
  explicit Xz(std::string_view format) : format_(format) { start_frame(); }
  ~Xz() override { lzma_end(&state_); }

  bool decode(Bytes& input, MutableBytes& output) override {
    state_.next_in = input.data();
    state_.avail_in = input.size();
    state_.next_out = output.data();
    state_.avail_out = output.size();
    const lzma_ret status = lzma_code(&state_, LZMA_RUN);
    input = input.last(state_.avail_in);
    output = output.last(state_.avail_out);
    switch (status) {
      case LZMA_STREAM_END: start_frame(); return true;
      case LZMA_OK:
      case LZMA_BUF_ERROR: return false;
      case LZMA_MEMLIMIT_ERROR: fail_as_too_large(format_);
      case LZMA_MEM_ERROR: throw std::bad_alloc();
      default: fail_as_corrupt(format_, "it does not decode");
    }
  }

 private:
  void start_frame() {
    constexpr std::uint64_t decoder_size = 1 << 20;
    const std::uint64_t memory_limit = (std::uint64_t{1} << max_window_bits) + decoder_size;
    if (lzma_auto_decoder(&state_, memory_limit, 0) != LZMA_OK) throw std::bad_alloc();
  }

  std::string_view format_;
  lzma_stream state_ = LZMA_STREAM_INIT;
};

class Zstd final : public Codec {
 public:
  Zstd() {
    if (state_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, max_window_bits);
  }
  ~Zstd() override { ZSTD_freeDCtx(state_); }

  bool decode(Bytes& input, MutableBytes& output) override {
    ZSTD_inBuffer in = {input.data(), input.size(), 0};
    ZSTD_outBuffer out = {output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state_, &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) fail_as_too_large("zstd");
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(status) != 0) fail_as_corrupt("zstd", ZSTD_getErrorName(status));
    input = input.subspan(in.pos);
    output = output.subspan(out.pos);
    return status == 0;
  }

 private:
  ZSTD_DCtx* state_ = ZSTD_createDCtx();
};

class Lz4 final : public Codec {
 public:
  Lz4() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&state_, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  }
  ~Lz4() override { LZ4F_freeDecompressionContext(state_); }

  bool decode(Bytes& input, MutableBytes& output) override {
    std::size_t taken = input.size();
    std::size_t given = output.size();
    const std::size_t status = LZ4F_decompress(state_, output.data(), &given, input.data(), &taken, nullptr);
    if (LZ4F_isError(status) != 0) fail_as_corrupt("lz4", LZ4F_getErrorName(status));
    input = input.subspan(taken);
    output = output.subspan(given);
    return status == 0;
  }

 private:
  LZ4F_dctx* state_ = nullptr;
};

/// liblz4 decodes this format's blocks, but not its framing.
class LegacyLz4 final : public Codec {
 public:
  bool decode(Bytes& input, MutableBytes& output) override {
    if (pending_output_.empty()) read_block(input);
    const std::size_t count = std::min(output.size(), pending_output_.size());
    std::copy_n(pending_output_.begin(), count, output.begin());
    pending_output_ = pending_output_.subspan(count);
    output = output.subspan(count);
    return false;
  }

 private:
  static constexpr int block_capacity = compression_format::lz4_legacy_block_size;

  void read_block(Bytes& input) {
    const bool is_end_of_file = input.empty();
    const std::size_t expected_size = block_size_ != 0 ? block_size_ : sizeof block_size_;
    const Bytes part = input.first(std::min(input.size(), expected_size - buffer_.size()));
    buffer_.insert(buffer_.end(), part.begin(), part.end());
    input = input.subspan(part.size());
    if (buffer_.size() < expected_size && !(is_end_of_file && block_size_ != 0)) return;

    if (block_size_ != 0) {
      decode_block();
      block_size_ = 0;
    } else if (const std::uint32_t word = ByteReader(buffer_, "an lz4 block size").u32();
               word != compression_format::lz4_legacy_magic) {
      if (word > LZ4_COMPRESSBOUND(block_capacity)) fail_as_corrupt("lz4", "a block size is out of range");
      block_size_ = word;
    }
    buffer_.clear();
  }

  void decode_block() {
    if (!decoded_) decoded_ = std::make_unique_for_overwrite<char[]>(block_capacity);
    const char* block = as_text(buffer_).data();
    const int size = static_cast<int>(buffer_.size());
    const bool is_truncated = buffer_.size() < block_size_;
    const int count = is_truncated
                          ? LZ4_decompress_safe_partial(block, decoded_.get(), size, block_capacity, block_capacity)
                          : LZ4_decompress_safe(block, decoded_.get(), size, block_capacity);
    if (count < 0 && !is_truncated) fail_as_corrupt("lz4", "a block does not decode");
    pending_output_ = as_bytes(std::string_view(decoded_.get(), std::max(count, 0)));
  }

  std::uint32_t block_size_ = 0;  // 0 while buffer_ collects the next block's size
  std::vector<std::uint8_t> buffer_;
  std::unique_ptr<char[]> decoded_;
  Bytes pending_output_;
};

class Bzip2 final : public Codec {
 public:
  Bzip2() { start_frame(); }
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

  bool decode(Bytes& input, MutableBytes& output) override {
    state_.next_in = const_cast<char*>(as_text(input).data());
    state_.avail_in = static_cast<unsigned>(input.size());
    state_.next_out = reinterpret_cast<char*>(output.data());
    state_.avail_out = static_cast<unsigned>(output.size());
    const int status = BZ2_bzDecompress(&state_);
    input = input.last(state_.avail_in);
    output = output.last(state_.avail_out);
    if (status == BZ_OK) return false;
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status != BZ_STREAM_END) fail_as_corrupt("bzip2", "it does not decode");
    BZ2_bzDecompressEnd(&state_);
    start_frame();
    return true;
  }

 private:
  void start_frame() {
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  bz_stream state_{};
};

bool is_lzma_header(Bytes start) {
  using namespace compression_format;
  constexpr std::uint64_t max_plausible_size = std::uint64_t{1} << 42U;
  if (start.size() < lzma_header_size || start.front() != lzma_properties) return false;
  ByteReader reader(start.subspan(1), "the lzma header");
  const std::uint32_t dictionary_size = reader.u32();
  const std::uint64_t size = reader.u64();
  return dictionary_size >= lzma_min_dictionary_size && dictionary_size >> std::countr_zero(dictionary_size) <= 3 &&
         (size == UINT64_MAX || (size > 0 && size < max_plausible_size)) && start[lzma_header_size - 1] == 0;
}

}  // namespace

std::unique_ptr<Codec> codec_for(Bytes start) {
  using namespace compression_format;
  if (start.size() < sizeof(std::uint32_t)) return nullptr;
  const std::uint32_t magic = ByteReader(start, "the file").u32();
  if ((magic & gzip_magic_mask) == gzip_magic) return std::make_unique<Gzip>();
  if (magic == xz_magic) return std::make_unique<Xz>("xz");
  if (magic == zstd_magic || (magic & skippable_magic_mask) == skippable_magic) return std::make_unique<Zstd>();
  if (magic == lz4_magic) return std::make_unique<Lz4>();
  if (magic == lz4_legacy_magic) return std::make_unique<LegacyLz4>();
  if ((magic & bzip2_magic_mask) == bzip2_magic) return std::make_unique<Bzip2>();
  if (is_lzma_header(start)) return std::make_unique<Xz>("lzma");
  return nullptr;
}

}  // namespace gpucore
