#include "dump/input.hpp"

#include "dump/file_kind.hpp"
#include "gpucore/error.hpp"
#include "io/archive.hpp"
#include "io/archive_walk.hpp"
#include "io/format.hpp"
#include "io/streamed_source.hpp"

namespace gpucore {
namespace {

/// Reads a source from its start. A pipe's bytes can be had twice only so.
class SourceStream final : public Stream {
 public:
  explicit SourceStream(std::shared_ptr<const ByteSource> source) : source_(std::move(source)) {}

  std::size_t read(MutableBytes out) override {
    const std::size_t count = source_->size_up_to(offset_ + out.size()) - offset_;
    source_->read(offset_, out.first(count));
    offset_ += count;
    return count;
  }

 private:
  std::shared_ptr<const ByteSource> source_;
  std::uint64_t offset_ = 0;
};

std::string only_member(const StreamOpener& open, const std::string& path) {
  std::vector<std::string> dumps;
  std::vector<std::string> cores;
  try {
    visit_files(open(), path, [&](const VisitedFile& file) {
      const FileKind kind = file_kind(file.stream->get_header());
      if (kind == FileKind::gpu_dump) dumps.push_back(file.path);
      if (kind == FileKind::cpu_core) cores.push_back(file.path);
      return true;
    });
  } catch (const Error& error) {
    // What is left of a dump in a cut archive is still worth a report.
    if (error.kind() != ErrorKind::truncated || dumps.empty()) throw;
  }
  const std::vector<std::string>& found = dumps.empty() ? cores : dumps;
  if (found.empty()) throw Error(ErrorKind::foreign, "there is no GPU core dump in it; check what was packed");
  if (found.size() == 1) return found.front();
  throw Error(ErrorKind::foreign,
              format_text("it holds {}; name one, as in '{}'",
                          counted(found.size(), dumps.empty() ? "CPU core" : "dump"), found.front()),
              Remedy::triage_inputs);
}

std::unique_ptr<Stream> open_member(const StreamOpener& open, const std::string& path, std::string member) {
  // Each hard link on the way to the member costs one more pass.
  for (unsigned link_count = 0; link_count <= max_nesting; ++link_count) {
    std::unique_ptr<Stream> found;
    const bool is_missing = visit_files(open(), path, [&](VisitedFile& file) {
      if (file.link_target.empty()) {
        if (file.path == member) found = std::move(file.stream);
        return found == nullptr;
      }
      if (!is_at_or_inside(member, file.path)) return true;
      member.replace(0, file.path.size(), file.link_target);
      return false;
    });
    if (found) return found;
    if (is_missing) break;
  }
  throw Error(ErrorKind::unreadable, "the archive has no such member; check the path");
}

}  // namespace

std::shared_ptr<ByteSource> open_input(const std::string& path) {
  const std::string stored = stored_file(path);
  File file = File::open(stored);
  const bool is_regular = stored != "-" && file.is_regular();
  std::shared_ptr<ByteSource> source = open_source(std::move(file));
  const std::vector<std::uint8_t> start = source->start(archive_sample_size);
  if (stored == path && !is_compressed(start) && archive_format(start) == ArchiveFormat::none) return source;

  // A file is read anew for each pass, since its source would keep all that it decompressed.
  const StreamOpener open = [=]() -> std::unique_ptr<Stream> {
    if (is_regular) return file_stream(std::make_shared<const File>(File::open(stored)));
    return std::make_unique<SourceStream>(source);
  };
  const std::string member = stored == path ? only_member(open, path) : path;
  const StreamOpener reopen = [=] { return open_member(open, stored, member); };
  return std::make_shared<StreamedSource>(reopen(), reopen);
}

}  // namespace gpucore
