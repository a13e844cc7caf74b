// How compressed files start, as little-endian words.
#pragma once

#include <cstdint>

namespace gpucore::compression_format {

inline constexpr std::uint32_t gzip_magic = 0x088b1f;
inline constexpr std::uint32_t gzip_magic_mask = 0xffffff;
inline constexpr std::uint32_t xz_magic = 0x587a37fd;
inline constexpr std::uint32_t zstd_magic = 0xfd2fb528;
inline constexpr std::uint32_t lz4_magic = 0x184d2204;
inline constexpr std::uint32_t bzip2_magic = 0x30685a42;  ///< "BZh" and a digit.
inline constexpr std::uint32_t bzip2_magic_mask = 0xf0ffffff;

/// `lz4 -l`: the magic, then blocks, each after its compressed size. There is no checksum and no end mark.
inline constexpr std::uint32_t lz4_legacy_magic = 0x184c2102;
inline constexpr std::uint32_t lz4_legacy_block_size = 8 << 20;

/// A .lzma file has no magic number. It starts with a properties byte, which is this in every preset, a 32-bit
/// dictionary size of 2^n or 3 * 2^n, a 64-bit uncompressed size or all ones, and a zero byte.
inline constexpr std::uint8_t lzma_properties = 0x5d;
inline constexpr std::uint32_t lzma_min_dictionary_size = 4096;
inline constexpr std::uint32_t lzma_header_size = 14;

/// A frame for the decoder to pass over. pzstd starts its files with one.
inline constexpr std::uint32_t skippable_magic = 0x184d2a50;
inline constexpr std::uint32_t skippable_magic_mask = 0xfffffff0;

}  // namespace gpucore::compression_format
