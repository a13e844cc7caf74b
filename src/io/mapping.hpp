#pragma once

#include <atomic>
#include <memory>

#include "io/byte_source.hpp"

namespace gpucore {

/// Maps part of a file. Touching a page that the file has since lost would kill the process with SIGBUS; here the page
/// reads as zeroes instead, and `has_unavailable_pages` is set, so that the owner can refuse what was made of them.
Blob map_file(const File& file, std::uint64_t offset, std::uint64_t size,
              const std::shared_ptr<std::atomic<bool>>& has_unavailable_pages);

}  // namespace gpucore
