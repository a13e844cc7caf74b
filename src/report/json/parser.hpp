// Parses JSON text for a JsonMapper, so that a reader need not compile the JSON library.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "gpucore/error.hpp"
#include "io/stream.hpp"

namespace gpucore {

/// The longest text that parse_json() accepts.
inline constexpr std::uint64_t max_json_size = 1 << 30;

/// Its kind is `truncated` if the text ended early, and otherwise `corrupt`.
class JsonSyntaxError : public Error {
 public:
  JsonSyntaxError(ErrorKind kind, const std::string& message, std::uint64_t offset)
      : Error(kind, message), offset_(offset) {}

  std::uint64_t get_offset() const { return offset_; }

 private:
  std::uint64_t offset_;
};

/// `stream` must contain exactly one value. Reading stops at the first syntax error.
std::shared_ptr<const nlohmann::json> parse_json(Stream& stream);

}  // namespace gpucore
