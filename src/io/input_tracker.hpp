// Records the files that a command reads, so that OutputFile neither replaces one nor exposes its contents.
#pragma once

#include <sys/types.h>

#include <string>

namespace gpucore {

/// Inputs are recorded only during its lifetime, so a long-lived client of the library accumulates no state. At most
/// one exists at a time. The functions below are thread-safe.
class InputTracker {
 public:
  InputTracker();
  ~InputTracker();
  InputTracker(const InputTracker&) = delete;
  InputTracker& operator=(const InputTracker&) = delete;
};

/// "-" is standard input. File::open() calls this.
void record_input(const std::string& path);

bool is_recorded_input(dev_t device, ino_t inode);

/// `mode` without the group's and others' permissions that any recorded input denies. `group` is the output's group.
mode_t restrict_to_input_permissions(mode_t mode, gid_t group);

}  // namespace gpucore
