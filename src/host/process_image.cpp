#include "host/process_image.hpp"

#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore::host {
namespace {

constexpr std::size_t first_page_size = 4096;
constexpr std::size_t max_note_size = 4096;
constexpr std::size_t max_vdso_size = 1 << 20;
constexpr std::size_t min_build_id_size = 2;

/// The ELF file whose first `size` bytes lie at `start`, or null.
std::unique_ptr<ElfFile> elf_in_memory(const Core& core, Address start, std::size_t size) {
  auto bytes = core.copy(start, size);
  if (!bytes || !as_text(*bytes).starts_with(ELFMAG)) return nullptr;
  try {
    return std::make_unique<ElfFile>(Blob(std::move(*bytes)));
  } catch (const Error&) {
    return nullptr;
  }
}

/// Read from memory, not from the first page: patchelf, which every Python wheel has been through, moves the notes.
std::string build_id_in_memory(const Core& core, const ModuleImage& image) {
  for (const Elf64_Phdr& segment : image.segments) {
    if (segment.p_type != PT_NOTE || segment.p_filesz > max_note_size) continue;
    const auto bytes = core.copy(image.bias + segment.p_vaddr, segment.p_filesz);
    if (!bytes) continue;
    for (const Note& note : parse_notes(*bytes, segment.p_align)) {
      const bool is_id = note.owner == ELF_NOTE_GNU && note.type == NT_GNU_BUILD_ID;
      if (is_id && note.data.size() >= min_build_id_size) return build_id_text(note.data);
    }
  }
  return {};
}

/// Its `end` is that of its last segment, or unbounded if the core lacks its header.
ModuleImage read_image(const Core& core, Address start, std::string path) {
  constexpr std::string_view deleted = " (deleted)";
  if (path.ends_with(deleted)) path.resize(path.size() - deleted.size());
  ModuleImage image{.identity = {std::move(path)}, .start = start, .end = ~Address{0}, .bias = start};
  const auto header = elf_in_memory(core, start, first_page_size);
  if (!header) return image;
  for (const Elf64_Phdr& segment : header->segments()) {
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_offset < first_page_size && image.segments.empty()) {
      image.bias = start - (segment.p_vaddr - segment.p_offset);
      image.segments = header->segments();
    }
    image.end = image.bias + segment.p_vaddr + segment.p_memsz;
  }
  image.identity.build_id = build_id_in_memory(core, image);
  if (image.identity.build_id.empty()) image.identity.first_page.assign(header->image().begin(), header->image().end());
  return image;
}

}  // namespace

ProcessImage::ProcessImage(const Core& core, SearchPaths paths) : core_(core), finder_(std::move(paths)) {
  add_mapped_files();
  add_modules_without_files();
  std::ranges::sort(modules_, {}, &LoadedModule::start);
}

void ProcessImage::add_mapped_files() {
  const std::vector<FileMapping>& files = core_.notes().files;
  for (auto next = files.begin(); next != files.end();) {
    const FileMapping& first = *next++;
    if (first.offset != 0) continue;
    ModuleImage image = read_image(core_, first.start, first.path);
    const auto may_be_code = [&](const FileMapping& mapping) {
      const Segment* segment = core_.segment_at(mapping.start);
      return segment != nullptr ? segment->executable : !image.segments.empty();
    };
    bool has_code = may_be_code(first);
    for (; next != files.end() && next->path == first.path && next->start < image.end; ++next) {
      has_code = has_code || may_be_code(*next);
    }
    image.end = (next - 1)->end;
    if (has_code) modules_.emplace_back(std::move(image), finder_);
  }
}

/// The vDSO; and every module, if the core lacks its list of files, which the kernel drops when that is very long.
void ProcessImage::add_modules_without_files() {
  for (const Segment& segment : core_.segments()) {
    if (segment.start == core_.notes().auxiliary(AT_SYSINFO_EHDR) && segment.saved <= max_vdso_size) {
      ModuleImage image = read_image(core_, segment.start, "[vdso]");
      image.end = segment.end;
      modules_.emplace_back(std::move(image), finder_, elf_in_memory(core_, segment.start, segment.saved));
    } else if (core_.notes().files.empty() && !segment.writable) {
      ModuleImage image = read_image(core_, segment.start, format_text("[{}]", hex(segment.start)));
      if (!image.segments.empty()) modules_.emplace_back(std::move(image), finder_);
    }
  }
}

bool ProcessImage::is_in(Address address, ModuleKind kind) const {
  const LoadedModule* module = module_at(address);
  return module != nullptr && module->kind() == kind;
}

bool ProcessImage::is_code(Address address) const {
  if (const Segment* segment = core_.segment_at(address)) return segment->executable;
  const LoadedModule* module = module_at(address);
  const Elf64_Phdr* segment = module != nullptr ? module->segment_at(address) : nullptr;
  return segment != nullptr && (segment->p_flags & PF_X) != 0;
}

bool ProcessImage::read(Address address, MutableBytes out) const {
  if (core_.read(address, out)) return true;
  const LoadedModule* module = module_at(address);
  if (module == nullptr || module->file() == nullptr) return false;
  const Bytes bytes = module->file()->constant_bytes(address - module->bias);
  if (bytes.size() < out.size()) return false;
  std::copy_n(bytes.begin(), out.size(), out.begin());
  return true;
}

}  // namespace gpucore::host
