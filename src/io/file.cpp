#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "io/ignored_signal.hpp"
#include "io/input_tracker.hpp"

namespace gpucore {
namespace {

struct stat status_of(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) throw_system_error("cannot read it");
  return status;
}

/// Calls `read_more(done)` until `out` is full or the file ends.
template <class Read>
std::size_t read_until_full(MutableBytes out, const Read& read_more) {
  std::size_t done = 0;
  while (done < out.size()) {
    const ssize_t count = read_more(done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("cannot read it");
    if (count > 0) done += count;
  }
  return done;
}

}  // namespace

void throw_system_error(std::string_view action) {
  throw Error(ErrorKind::unreadable, format_text("{}: {}", action, std::generic_category().message(errno)));
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open(const std::string& path) {
  File file = open_candidate(path);
  record_input(path);
  return file;
}

File File::open_candidate(const std::string& path) {
  File file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor_ < 0 && errno == ENOENT)
    throw Error(ErrorKind::unreadable, "there is no such file; check the path");
  if (file.descriptor_ < 0 && errno == EACCES) {
    throw Error(ErrorKind::unreadable, "permission denied; ask its owner to make it readable");
  }
  if (file.descriptor_ < 0) throw_system_error("cannot open it");
  if (S_ISDIR(status_of(file.descriptor_).st_mode)) {
    throw Error(ErrorKind::unreadable, "it is a directory; name one file in it", Remedy::triage_inputs);
  }
  return file;
}

File File::temporary() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string directory = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = directory + "/gpucore-XXXXXX";
  File file(mkostemp(name.data(), O_CLOEXEC));
  if (file.descriptor_ < 0)
    throw_system_error(format_text("cannot make a temporary file in {} (set TMPDIR)", directory));
  unlink(name.c_str());
  return file;
}

bool File::is_regular() const { return S_ISREG(status_of(descriptor_).st_mode); }

std::uint64_t File::size() const { return status_of(descriptor_).st_size; }

std::size_t File::read_at(std::uint64_t offset, MutableBytes out) const {
  return read_until_full(out, [&](std::size_t done) {
    return pread(descriptor_, out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
  });
}

std::size_t File::read_next(MutableBytes out) const {
  return read_until_full(out,
                         [&](std::size_t done) { return read(descriptor_, out.data() + done, out.size() - done); });
}

void File::write_at(std::uint64_t offset, Bytes bytes) const {
  const IgnoredSignal size_limit(SIGXFSZ);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) throw_system_error("cannot write");
    if (count > 0) done += count;
  }
}

std::string resolve_path(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) != nullptr ? resolved : "";
}

}  // namespace gpucore
