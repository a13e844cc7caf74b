#include "triage/content_kind.hpp"

#include <elf.h>

#include "dump/file_kind.hpp"
#include "io/archive.hpp"
#include "io/byte_reader.hpp"
#include "io/stream.hpp"
#include "io/text.hpp"

namespace gpucore::triage {

ContentKind classify_content(Bytes header) {
  std::string_view text = as_text(header);
  switch (file_kind(header)) {
    case FileKind::empty: return ContentKind::empty;
    case FileKind::gpu_dump: return ContentKind::gpu_dump;
    case FileKind::cpu_core: return ContentKind::cpu_core;
    case FileKind::cubin:
    case FileKind::other_elf: return ContentKind::program;
    case FileKind::other: break;
  }
  if (is_compressed(header)) return ContentKind::compressed;
  if (const ArchiveFormat format = archive_format(header); format != ArchiveFormat::none) {
    return format == ArchiveFormat::zip ? ContentKind::zip : ContentKind::tar;
  }
  if (text.find('\0') != std::string_view::npos || text.starts_with(ELFMAG)) return ContentKind::binary;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{' ? ContentKind::json : ContentKind::text;
}

}  // namespace gpucore::triage
