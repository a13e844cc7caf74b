#include "io/read_ahead.hpp"

#include <algorithm>

namespace gpucore {
namespace {

constexpr std::size_t min_window_size = 2 << 10;
constexpr std::size_t max_window_size = 128 << 10;

/// A system call costs about as much as copying this much.
constexpr std::size_t max_gap = 16 << 10;

}  // namespace

bool ReadAhead::read(const File& file, std::uint64_t offset, MutableBytes out) {
  if (out.size() > max_gap) return file.read_at(offset, out) == out.size();
  const auto is_near = [&](const Window& window) { return offset - window.offset < window.size + max_gap; };
  const auto holds = [&](const Window& window) {
    return offset >= window.offset && offset + out.size() <= window.offset + window.size;
  };
  if (!holds(windows_[0]) && (holds(windows_[1]) || !is_near(windows_[0]))) std::swap(windows_[0], windows_[1]);

  Window& window = windows_[0];
  if (!holds(window)) {
    const std::size_t requested_size =
        std::clamp(is_near(window) ? 2 * window.size : 0, std::max(min_window_size, out.size()), max_window_size);
    if (window.bytes.size() < requested_size) window.bytes.resize(requested_size);
    window.offset = offset;
    window.size = 0;  // in case the read throws
    window.size = file.read_at(offset, MutableBytes(window.bytes).first(requested_size));
    if (window.size < out.size()) return false;
  }
  std::copy_n(window.bytes.data() + (offset - window.offset), out.size(), out.data());
  return true;
}

}  // namespace gpucore
