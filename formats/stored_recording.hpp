// The form in which a dump holds a recording: the section SectionType::recording. docs/recordings.md describes it.
//
// The section is one zstd frame with a content size and a checksum. Its content is a StoredHeader, a recording in the
// layout of recording.hpp whose ring holds every event, and annotations up to the end. Each annotation starts with an
// AnnotationHeader, and a reader skips the kinds that it does not know.
#pragma once

#include <cstdint>

namespace gpucore::recording_format {

inline constexpr std::uint32_t stored_version = 1;
inline constexpr std::uint64_t max_stored_content_size = std::uint64_t{128} << 20;

struct StoredHeader {
  std::uint32_t version;
  std::uint32_t flags;
  std::uint64_t recording_size;
};

// StoredHeader::flags
/// `gpucore report` kept only the events that its report used.
inline constexpr std::uint32_t is_minimised = 1 << 0;

enum class AnnotationKind : std::uint32_t {
  /// A NativeFrameAnnotation, then three NUL-terminated strings: the function, the source file and the module's file
  /// name. The frames of one address are consecutive, innermost first; all but the last are inlined.
  native_frame = 1,
  /// A 32-bit line number, then two NUL-terminated strings: the source file and the text of that line.
  source_line = 2,
};

struct AnnotationHeader {
  AnnotationKind kind;
  std::uint32_t size;  ///< Of what follows this header.
};

struct NativeFrameAnnotation {
  std::uint64_t return_address;
  std::uint64_t function_offset;  ///< Of `return_address` in its function, or 0 if unknown.
  std::uint32_t module;           ///< The DefinitionId of its ModuleDefinition.
  std::uint32_t line;             ///< 0 if unknown.
  std::uint32_t is_library;
  std::uint32_t reserved;
};

static_assert(sizeof(StoredHeader) == 16 && sizeof(AnnotationHeader) == 8 && sizeof(NativeFrameAnnotation) == 32);

}  // namespace gpucore::recording_format
