#include "io/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <map>
#include <mutex>
#include <new>

namespace gpucore {
namespace {

constexpr int private_access = PROT_READ | PROT_WRITE;

std::size_t system_page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

/// The live mappings. The signal handler may take the lock: the signal goes to the thread that touched the page, which
/// cannot be holding it.
class Mappings {
 public:
  static Mappings& all() {
    static Mappings mappings;
    return mappings;
  }

  void add(MutableBytes bytes, std::shared_ptr<std::atomic<bool>> has_unavailable_pages) {
    const std::lock_guard lock(mutex_);
    by_end_[bytes.data() + bytes.size()] = {bytes.data(), std::move(has_unavailable_pages)};
  }

  void remove(MutableBytes bytes) {
    const std::lock_guard lock(mutex_);
    by_end_.erase(bytes.data() + bytes.size());
    munmap(bytes.data(), bytes.size());
  }

 private:
  struct Mapping {
    std::uint8_t* start = nullptr;
    std::shared_ptr<std::atomic<bool>> has_unavailable_pages;
  };

  Mappings() {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
      if (all().fill_with_zeroes(static_cast<std::uint8_t*>(info->si_addr))) return;
      sigaction(signal, &all().earlier_action_, nullptr);
      raise(signal);
    };
    sigaction(SIGBUS, &action, &earlier_action_);
  }

  bool fill_with_zeroes(std::uint8_t* address) {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || address < found->second.start) return false;
    *found->second.has_unavailable_pages = true;
    std::uint8_t* page = address - (address - found->second.start) % system_page_size();
    return mmap(page, found->first - page, private_access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1,
                0) != MAP_FAILED;
  }

  std::mutex mutex_;
  std::map<std::uint8_t*, Mapping> by_end_;
  struct sigaction earlier_action_{};
};

}  // namespace

Blob map_file(const File& file, std::uint64_t offset, std::uint64_t size,
              const std::shared_ptr<std::atomic<bool>>& has_unavailable_pages) {
  if (size == 0) return {};
  const std::uint64_t lead = offset % system_page_size();
  void* start = mmap(nullptr, lead + size, private_access, MAP_PRIVATE | MAP_NORESERVE, file.descriptor(),
                     static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED && errno == ENOMEM) throw std::bad_alloc();
  if (start == MAP_FAILED) throw_system_error("cannot map it");
  const MutableBytes mapped(static_cast<std::uint8_t*>(start), lead + size);
  Mappings::all().add(mapped, has_unavailable_pages);
  return {std::shared_ptr<void>(start, [mapped](void*) { Mappings::all().remove(mapped); }), mapped.subspan(lead)};
}

}  // namespace gpucore
