// Our lines and inlining against those of NVIDIA's disassembler.

#include <sstream>

#include "io/byte_reader.hpp"
#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/opened_fixture.hpp"
#include "support/optional_tools.hpp"

namespace gpucore::test {
namespace {

std::optional<std::string> between(const std::string& line, std::string_view before, std::string_view after) {
  const std::size_t mark = line.find(before);
  if (mark == std::string::npos) return std::nullopt;
  const std::size_t start = mark + before.size();
  return line.substr(start, line.find(after, start) - start);
}

Address section_address(const Cubin& cubin, std::string_view name) {
  for (const CubinSection& section : cubin.sections()) {
    if (cubin.section_name(section.index) == name) return section.address;
  }
  return 0;
}

std::vector<std::string> places_at(const Cubin& cubin, Address pc) {
  std::vector<std::string> places;
  for (const SourceFrame& frame : cubin.frames_at(pc)) {
    places.push_back(format_text("{}:{}", frame.file != nullptr ? frame.file->path : "", frame.line));
  }
  return places;
}

}  // namespace

TEST_CASE("lines and inlining agree with nvdisasm", "[symbols][nvdisasm]") {
  if (!can_run("nvdisasm")) return;
  const OpenedFixture opened(GENERATE("chain.lineinfo.full", "thrust_gather.lineinfo.full"));
  const CodeLocation kernel = opened.kernel();
  const Extent original = kernel.module->original_cubin;
  const ScratchDirectory directory;
  const std::string path =
      directory.write("original.cubin", as_text(opened.dump.source().copy(original.offset, original.size)));

  // The listing gives the places only where the innermost one changes, so those are the instructions to compare.
  std::istringstream listing(run_shell("nvdisasm -gi -c " + shell_quoted(path)).out);
  Address section = 0;
  std::vector<std::string> places;
  std::size_t inlined = 0;
  for (std::string line; std::getline(listing, line);) {
    if (const auto name = between(line, ".section\t", ",")) {
      section = section_address(*kernel.cubin, *name);
    } else if (const auto file = between(line, "//## File \"", "\"")) {
      places.push_back(format_text("{}:{}", *file, between(line + " ", ", line ", " ").value()));
    } else if (const auto offset = between(line, "/*", "*/"); offset && !places.empty()) {
      if (section != 0) CHECK(places_at(*kernel.cubin, section + std::stoul(*offset, nullptr, 16)) == places);
      inlined += section != 0 && places.size() > 1 ? 1 : 0;
      places.clear();
    }
  }
  CHECK(inlined > 0);
}

}  // namespace gpucore::test
