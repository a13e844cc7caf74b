#include "io/input_tracker.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <set>
#include <utility>

namespace gpucore {
namespace {

struct TrackedInputs {
  std::atomic<bool> is_enabled = false;
  std::mutex mutex;
  std::set<std::pair<dev_t, ino_t>> files;
  std::set<std::pair<gid_t, mode_t>> permissions;
};

TrackedInputs& get_tracked_inputs() {
  static TrackedInputs inputs;
  return inputs;
}

/// With an access control list, the group bits are the list's mask, and may exceed the group's own permissions.
bool has_access_control_list(const std::string& path) {
  constexpr const char* name = "system.posix_acl_access";
  return (path == "-" ? fgetxattr(STDIN_FILENO, name, nullptr, 0) : getxattr(path.c_str(), name, nullptr, 0)) > 0;
}

}  // namespace

InputTracker::InputTracker() { get_tracked_inputs().is_enabled = true; }

InputTracker::~InputTracker() {
  TrackedInputs& inputs = get_tracked_inputs();
  inputs.is_enabled = false;
  const std::lock_guard lock(inputs.mutex);
  inputs.files.clear();
  inputs.permissions.clear();
}

void record_input(const std::string& path) {
  TrackedInputs& inputs = get_tracked_inputs();
  struct stat status{};
  if (!inputs.is_enabled || (path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0) return;
  if ((status.st_mode & S_IRWXG) != 0 && has_access_control_list(path)) status.st_mode &= S_IRWXU;
  const std::lock_guard lock(inputs.mutex);
  inputs.files.emplace(status.st_dev, status.st_ino);
  inputs.permissions.emplace(status.st_gid, status.st_mode);
}

bool is_recorded_input(dev_t device, ino_t inode) {
  TrackedInputs& inputs = get_tracked_inputs();
  const std::lock_guard lock(inputs.mutex);
  return inputs.files.contains({device, inode});
}

mode_t restrict_to_input_permissions(mode_t mode, gid_t group) {
  TrackedInputs& inputs = get_tracked_inputs();
  const std::lock_guard lock(inputs.mutex);
  for (const auto& [input_group, input_mode] : inputs.permissions) {
    // If the groups differ, a user of either class of the output may be in either class of the input.
    const mode_t common_bits = input_mode & (input_mode >> 3U) & S_IRWXO;
    mode &= S_IRWXU | (input_group == group ? input_mode : (common_bits << 3U) | common_bits);
  }
  return mode;
}

}  // namespace gpucore
