// Reads a dump's host, job and rank from its path.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/origin.hpp"

namespace gpucore::jobs {

bool has_any_suffix(std::string_view path, std::span<const std::string_view> suffixes);

/// "core.xz" gives "core".
std::string_view remove_compressor_suffix(std::string_view path);

/// A file name, which may start with directories, in which {host}, {job}, {rank}, {size}, {pid}, {time} and * stand for
/// what varies. The driver's %h, %p and %t do too. None of them spans a slash, and each takes as little as it can.
class NamePattern {
 public:
  enum class Field { literal, anything, host, job, rank, size, pid, time };

  struct Part {
    Field field = Field::literal;
    std::string text;
  };

  /// Throws a usage Error.
  explicit NamePattern(std::string_view pattern);

  /// Matches the end of `path`, with or without the suffix of a compressor.
  std::optional<Origin> match(std::string_view path) const;

 private:
  std::vector<Part> parts_;
  std::size_t directory_count_ = 0;
};

/// The user's patterns, and after them the names that `run`, the driver, vLLM and SGLang give.
class DumpNames {
 public:
  explicit DumpNames(const std::vector<std::string>& patterns = {});

  /// An earlier pattern wins, and later ones fill in what it leaves unknown.
  Origin origin_of(std::string_view path) const;

  bool matches_user_pattern(std::string_view path) const;

  /// Whether a file of this name was meant to be a dump, whatever it holds.
  bool suggests_dump(std::string_view path) const;

 private:
  std::vector<NamePattern> given_;
  std::vector<NamePattern> usual_;
};

}  // namespace gpucore::jobs
