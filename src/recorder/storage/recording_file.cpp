#include "recorder/storage/recording_file.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "formats/recording_environment.hpp"
#include "recorder/support/system.hpp"

namespace gpucore::recorder {
namespace {

constexpr std::uint64_t header_capacity = 64 << 10;
constexpr std::uint64_t definitions_capacity = 16 << 20;
constexpr std::uint64_t retained_capacity =
    format::max_file_size - header_capacity - definitions_capacity - format::default_ring_size;

unsigned long long read_pid_namespace() {
  std::array<char, 64> link{};
  return readlink("/proc/self/ns/pid", link.data(), link.size() - 1) > 0 ? parse_first_number(link.data()) : 0;
}

unsigned long long read_start_ticks() {
  constexpr int name_field = 2, start_time_field = 22;
  const auto status = read_file_prefix("/proc/self/stat");
  const char* field = std::strrchr(status.data(), ')');
  for (int index = name_field; index < start_time_field && field != nullptr; ++index)
    field = std::strchr(field + 1, ' ');
  return field != nullptr ? parse_first_number(field) : 0;
}

std::uint64_t get_ring_capacity() {
  const char* text = std::getenv(format::ring_size_variable);
  if (text == nullptr) return format::default_ring_size;
  return align_record_size(
      std::clamp<std::uint64_t>(parse_first_number(text), format::min_ring_size, format::default_ring_size));
}

/// Allocates every block first, since a store to a sparse mapping raises SIGBUS when the file system is full.
void* allocate_and_map(int file, std::uint64_t size) {
  if (const int error = posix_fallocate(file, 0, static_cast<off_t>(size))) {
    errno = error;
    return MAP_FAILED;
  }
  flock(file, LOCK_EX | LOCK_NB);  // The mapping keeps the lock after the descriptor is closed.
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

void* create_mapping(const char* path, std::uint64_t size) {
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
    errno = EFBIG;  // Exceeding the limit would raise SIGXFSZ.
    return MAP_FAILED;
  }
  if (const char* directory = std::getenv(format::directory_variable)) mkdir(directory, S_IRWXU);
  unlink(path);  // The recording of the program that this one replaced by exec.
  const int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return MAP_FAILED;
  void* const mapping = allocate_and_map(file, size);
  const int error = errno;
  close(file);
  if (mapping == MAP_FAILED) unlink(path);
  errno = error;
  return mapping;
}

}  // namespace

bool format_recording_path(PathBuffer& path) {
  const char* directory = std::getenv(format::directory_variable);
  if (directory == nullptr || *directory == '\0') return false;
  std::array<char, HOST_NAME_MAX + 1> host_name{};
  gethostname(host_name.data(), host_name.size() - 1);
  std::ranges::replace(host_name, '/', '_');
  const int length = std::snprintf(path.data(), path.size(), "%s/%s.%llu.%d.%llu%s", directory, host_name.data(),
                                   read_pid_namespace(), getpid(), read_start_ticks(), format::file_suffix);
  return length > 0 && static_cast<std::size_t>(length) < path.size();
}

format::Header* create_recording_file(const PathBuffer& path) {
  const std::uint64_t ring_capacity = get_ring_capacity();
  const std::uint64_t retained_offset = header_capacity + definitions_capacity;
  const std::uint64_t ring_offset = retained_offset + retained_capacity;
  const std::uint64_t size = ring_offset + ring_capacity;
  void* mapping = create_mapping(path.data(), size);
  if (mapping == MAP_FAILED) {
    dprintf(STDERR_FILENO, "gpucore: this process is not recorded: cannot create %s: %m\n", path.data());
    mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  }
  if (mapping == MAP_FAILED) return nullptr;

  // Each small page of the ring costs a TLB miss in every lap. A file system without large folios ignores this.
  madvise(static_cast<std::byte*>(mapping) + ring_offset, ring_capacity, MADV_HUGEPAGE);

  auto& header = *static_cast<format::Header*>(mapping);
  header.version = format::version;
  header.process_id = getpid();
#if defined(__x86_64__)
  header.machine = EM_X86_64;
#else
  header.machine = EM_AARCH64;
#endif
  header.start_time_ns = read_coarse_time_ns();
  header.definitions = {.offset = header_capacity, .capacity = definitions_capacity};
  header.retained = {.offset = retained_offset, .capacity = retained_capacity};
  header.ring = {.offset = ring_offset, .capacity = ring_capacity};
  gethostname(header.host_name.data(), header.host_name.size() - 1);
  if (readlink("/proc/self/exe", header.executable_path.data(), header.executable_path.size() - 1) < 0) {
    header.executable_path = {};
  }
  publish(*reinterpret_cast<std::uint64_t*>(&header.magic), std::bit_cast<std::uint64_t>(format::magic));
  return &header;
}

void unmap_recording_file(format::Header& header) { munmap(&header, header.ring.offset + header.ring.capacity); }

}  // namespace gpucore::recorder
