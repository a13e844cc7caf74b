#include <array>

#include "gpucore/error.hpp"
#include "io/archive.hpp"
#include "triage/content_kind.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace gpucore;
  const File file = File::temporary();
  file.write_at(0, {data, size});
  try {
    Archive archive(file);
    std::array<std::uint8_t, triage::content_header_size> start{};
    while (archive.next_member()) triage::classify_content(Bytes(start).first(archive.read(start)));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
