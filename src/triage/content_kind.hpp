// Classifies a file by its first bytes.
#pragma once

#include "gpucore/basics.hpp"

namespace gpucore::triage {

/// `json` is any text that starts with a brace, which includes some logs.
enum class ContentKind { empty, gpu_dump, cpu_core, program, compressed, tar, zip, json, text, binary };

/// The number of bytes that classify_content() needs.
inline constexpr std::size_t content_header_size = 512;

ContentKind classify_content(Bytes header);

}  // namespace gpucore::triage
