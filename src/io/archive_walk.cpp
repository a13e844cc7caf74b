#include "io/archive_walk.hpp"

#include <algorithm>

#include "io/archive.hpp"

namespace gpucore {
namespace {

std::unique_ptr<PeekableStream> remove_compression(std::shared_ptr<Stream> stream) {
  auto peekable = std::make_unique<PeekableStream>(std::move(stream));
  for (unsigned depth = 0; depth < max_nesting && is_compressed(peekable->get_header()); ++depth) {
    peekable = std::make_unique<PeekableStream>(decompressed(std::move(peekable)));
  }
  return peekable;
}

bool visit_nested_files(VisitedFile file, const FileVisitor& visit, unsigned depth) {
  if (depth == max_nesting || archive_format(file.stream->get_header()) == ArchiveFormat::none) return visit(file);
  const auto archive = std::make_shared<Archive>(std::move(file.stream));
  while (const std::optional<ArchiveMember> member = archive->next_member()) {
    VisitedFile nested{.path = member_path(file.path, member->name),
                       .link_target = member->link_target.empty() ? "" : member_path(file.path, member->link_target),
                       .stream = remove_compression(archive)};
    if (!visit_nested_files(std::move(nested), visit, depth + 1)) return false;
  }
  return true;
}

}  // namespace

PeekableStream::PeekableStream(std::shared_ptr<Stream> stream)
    : remainder_(std::move(stream)), header_(archive_sample_size) {
  header_.resize(remainder_->read(header_));
}

std::size_t PeekableStream::read(MutableBytes out) {
  const std::size_t count = std::min(out.size(), header_.size() - header_offset_);
  std::ranges::copy(get_header().subspan(header_offset_, count), out.begin());
  header_offset_ += count;
  return count == out.size() ? count : count + remainder_->read(out.subspan(count));
}

bool visit_files(std::shared_ptr<Stream> stream, const std::string& path, const FileVisitor& visit) {
  return visit_nested_files({.path = path, .stream = remove_compression(std::move(stream))}, visit, 0);
}

}  // namespace gpucore
