// The input is a cubin: its DWARF, register map, call frame information and PTX.
#include <algorithm>

#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "symbols/dwarf/call_frames.hpp"
#include "symbols/names/global_names.hpp"
#include "symbols/ptx/ptx_text.hpp"
#include "values/describe.hpp"
#include "values/frame_plan.hpp"
#include "values/location.hpp"

namespace {

using namespace gpucore;

constexpr std::size_t max_functions = 4;

class AllOnes : public Target {
 public:
  MemoryStatus read(SpaceAddress /*place*/, MutableBytes out) const override {
    std::ranges::fill(out, 1);
    return MemoryStatus::ok;
  }

  Reading read_register(std::uint64_t /*number*/, std::uint64_t /*size*/) const override {
    return {std::vector<std::uint8_t>(sizeof(Address), 1)};
  }

  std::optional<Address> frame_address() const override { return 1; }
};

void read_variables(const Cubin& cubin, const Function& function, const PtxFlow& flow) {
  const Address pc = function.address + function.size / 2;
  const PtxPlace place = flow.empty()
                             ? PtxPlace()
                             : PtxPlace{&flow, flow.statement_at(as_text(cubin.image()).substr(cubin.image().size()))};
  plan_movement({place.flow, 0}, place, true, false);
  DwarfTypes types;
  const AllOnes target;
  for (const SourceFrame& frame : cubin.frames_at(pc)) {
    const std::vector<Dwarf_Die> scopes = scope_dies(cubin, frame);
    for (const PlannedVariable& variable :
         plan_variables(declarations_in(scopes, pc, types), frame, function, pc,
                        [&](Address address) { return PtxPlace{place.flow, address == pc ? place.statement : 0}; })) {
      const Declaration& declaration = variable.declaration;
      describe("", locate(declaration.location, *declaration.type, frame_base_of(scopes.front(), pc), target), target);
    }
  }
  GlobalNames(cubin, function, types).find_enumerator("idle");
  std::vector<LiveRange> ranges = read_live_ranges(cubin.section_bytes(formats::register_map_section), function.name);
  correct_spills(ranges, cubin.code(function));
  live_at(ranges, pc - function.address);
  CallFrames(cubin.section_bytes(".debug_frame")).row_at(pc);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  try {
    const Cubin cubin(Blob({data, data + size}));
    const std::vector<Bytes> texts = ptx_sections(cubin);
    const std::string_view text = texts.empty() ? "" : as_text(texts.front());
    const PtxFlow flow(ptx_from_function(text, text.substr(text.size() / 2, 0)));
    std::size_t functions = 0;
    for (const Symbol& symbol : cubin.symbols()) {
      if (symbol.is_function && functions++ < max_functions) read_variables(cubin, symbol, flow);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
