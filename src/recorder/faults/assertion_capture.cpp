#include "recorder/faults/assertion_capture.hpp"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "recorder/support/loaded_modules.hpp"

namespace gpucore::recorder {
namespace {

using MessageBuffer = decltype(format::Header::assertion_message);

/// The line that the driver is printing to stderr, which may take several calls.
constinit MessageBuffer pending_line{};
constinit std::size_t pending_line_length = 0;

void observe_error_output(std::string_view text) {
  Recorder* const recorder = active_recorder;
  if (recorder == nullptr) return;
  const LockGuard guard(recorder->lock);
  MessageBuffer& message = recorder->header.assertion_message;
  for (const char character : text) {
    if (message[0] != '\0') return;
    if (character != '\n') {
      if (pending_line_length < pending_line.size() - 1) pending_line[pending_line_length++] = character;
      continue;
    }
    const std::string_view line(pending_line.data(), std::exchange(pending_line_length, 0));
    if (line.find("] Assertion `") != std::string_view::npos) std::ranges::copy(line, message.begin());
  }
}

int print_formatted_list(std::FILE* stream, const char* format_text, std::va_list arguments) {
  if (stream == stderr) {
    MessageBuffer text{};
    std::va_list copy;
    va_copy(copy, arguments);
    std::vsnprintf(text.data(), text.size(), format_text, copy);
    va_end(copy);
    observe_error_output(text.data());
  }
  return std::vfprintf(stream, format_text, arguments);
}

int print_formatted(std::FILE* stream, const char* format_text, ...) {
  std::va_list arguments;
  va_start(arguments, format_text);
  const int result = print_formatted_list(stream, format_text, arguments);
  va_end(arguments);
  return result;
}

}  // namespace

void capture_assertion_messages(const Driver& driver) {
  const auto replace = [&](const char* name, auto* function) {
    replace_import(reinterpret_cast<const void*>(driver.get_version.address), name, reinterpret_cast<void*>(function));
  };
  replace("fprintf", print_formatted);
  replace("vfprintf", print_formatted_list);
}

}  // namespace gpucore::recorder
