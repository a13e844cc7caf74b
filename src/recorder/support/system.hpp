// Clocks, environment variables and /proc.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace gpucore::recorder {

inline void sleep_microseconds(long duration) {
  const timespec interval{duration / 1'000'000, duration % 1'000'000 * 1000};
  nanosleep(&interval, nullptr);
}

inline std::uint64_t read_coarse_time_ns() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec;
}

/// Returns the first decimal number in `text`, or 0.
inline unsigned long long parse_first_number(const char* text) {
  text += std::strcspn(text, "0123456789");
  unsigned long long number = 0;
  std::from_chars(text, text + std::strlen(text), number);
  return number;
}

/// Returns the start of a file, NUL-terminated. It is empty if the file cannot be read.
inline std::array<char, 1024> read_file_prefix(const char* path) {
  std::array<char, 1024> text{};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  if (read(file, text.data(), text.size() - 1) < 0) text = {};
  close(file);
  return text;
}

/// Whether `variable` is set to something other than "" and "0".
inline bool is_variable_enabled(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
}

/// Whether the driver writes a dump at an exception. CUDA_COREDUMP_FILE alone enables that.
inline bool are_dumps_enabled() {
  return is_variable_enabled("CUDA_ENABLE_COREDUMP_ON_EXCEPTION") || is_variable_enabled("CUDA_COREDUMP_FILE");
}

}  // namespace gpucore::recorder
