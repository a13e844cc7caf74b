#include "values/debug_index.hpp"

#include "gpucore/analyze.hpp"
#include "gpucore/error.hpp"
#include "io/byte_reader.hpp"
#include "sass/constant_reads.hpp"
#include "symbols/dwarf/call_frames.hpp"
#include "symbols/ptx/ptx_text.hpp"
#include "values/arguments.hpp"
#include "values/frame_plan.hpp"
#include "values/untyped_words.hpp"

namespace gpucore {
namespace {

/// The PCs of two devices can be equal.
using Place = std::pair<const Context*, Address>;

/// The entry for a key, made on first use. If making it fails, it is empty and the cubin has a problem.
template <class Map, class Make>
const typename Map::mapped_type& remembered(Map& map, const typename Map::key_type& key, const Cubin* cubin,
                                            Make make) {
  const auto [entry, is_new] = map.try_emplace(key);
  try {
    if (is_new && cubin != nullptr) entry->second = make();
  } catch (const Error& error) {
    cubin->add_problem(error.what());
  }
  return entry->second;
}

std::string_view ptx_text_holding(const Cubin& cubin, std::string_view line) {
  for (const Bytes section : ptx_sections(cubin)) {
    const std::string_view text = as_text(section);
    if (line.data() >= text.data() && line.data() < text.data() + text.size()) return text;
  }
  return {};
}

}  // namespace

struct DebugIndex::Caches {
  DwarfTypes dwarf_types;
  TypeStore types;
  std::optional<SourceOptions> source_options = SourceOptions();
  std::map<std::pair<const Context*, std::int64_t>, std::vector<NamedValue>> arguments;
  std::map<Place, std::vector<ConstantRead>> constant_reads;
  std::map<Place, FramePlan> plans;
  std::map<Place, std::optional<UnwindRow>> rows;
  std::map<std::tuple<Place, Address, bool>, Movement> movements;
  std::map<const Cubin*, std::optional<CallFrames>> call_frames;
  std::map<const Function*, std::vector<LiveRange>> live_ranges;
  std::map<const Function*, std::optional<PtxFlow>> flows;

  std::vector<LiveRange> live(const CodeLocation& code, Address pc) {
    const auto& ranges = remembered(live_ranges, code.function, code.cubin, [&] {
      std::vector<LiveRange> found =
          read_live_ranges(code.cubin->section_bytes(formats::register_map_section), code.function->name);
      correct_spills(found, code.cubin->code(*code.function));
      return found;
    });
    return live_at(ranges, pc - code.function->address);
  }

  PtxPlace ptx_place(const CodeLocation& code, Address pc) {
    const std::optional<PtxLine> line = code.cubin->ptx_line_at(pc);
    const std::string_view text = line ? ptx_text_holding(*code.cubin, line->text) : std::string_view();
    if (text.empty()) return {};
    const auto& flow =
        remembered(flows, code.function, code.cubin, [&] { return PtxFlow(ptx_from_function(text, line->text)); });
    return flow && !flow->empty() ? PtxPlace{&*flow, flow->statement_at(line->text)} : PtxPlace();
  }

  FramePlan make_plan(const CodeLocation& code, Address pc) {
    const std::vector<SourceFrame>& frames = code.cubin->frames_at(pc);
    FramePlan plan{.function = code.function};
    plan.variables.resize(std::max<std::size_t>(frames.size(), 1));
    if (frames.empty() || frames.back().scopes.empty()) return plan;
    plan.live = live(code, pc);
    const PtxPlacer place_of = [&](Address address) { return ptx_place(code, address); };
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const std::vector<Dwarf_Die> scopes = scope_dies(*code.cubin, frames[i]);
      plan.variables[i] =
          plan_variables(declarations_in(scopes, pc, dwarf_types), frames[i], *code.function, pc, place_of);
      if (!frames[i].inlined && !scopes.empty()) plan.frame_base = frame_base_of(scopes.front(), pc);
    }
    return plan;
  }
};

DebugIndex::DebugIndex(const CodeMap& code) : code_(code), caches_(std::make_unique<Caches>()) {}

DebugIndex::~DebugIndex() = default;

DwarfTypes& DebugIndex::dwarf_types() const { return caches_->dwarf_types; }

TypeStore& DebugIndex::types() const { return caches_->types; }

void DebugIndex::set_source_options(const SourceOptions* options) {
  caches_->arguments.clear();
  caches_->source_options = options != nullptr ? std::optional(*options) : std::nullopt;
}

const SourceOptions* DebugIndex::get_source_options() const {
  return caches_->source_options ? &*caches_->source_options : nullptr;
}

const std::vector<NamedValue>& DebugIndex::get_arguments(const Grid& grid) const {
  const std::pair key(grid.context, grid.id);
  if (!caches_->arguments.contains(key))
    caches_->arguments.emplace(key, read_arguments(*this, grid, std::nullopt, PaddingPolicy::omit));
  return caches_->arguments.at(key);
}

const std::vector<ConstantRead>& DebugIndex::get_constant_reads(const Grid& grid, const ParameterLayout& layout) const {
  std::vector<ConstantRead>& reads = caches_->constant_reads[{grid.context, grid.entry}];
  if (reads.empty()) reads = find_constant_reads(code_.kernel(grid), layout);
  return reads;
}

const FramePlan& DebugIndex::plan(const Grid& grid, Address pc) const {
  if (const auto known = caches_->plans.find({grid.context, pc}); known != caches_->plans.end()) return known->second;
  const CodeLocation code = code_.locate(grid, pc);
  return remembered(caches_->plans, {grid.context, pc}, code.cubin, [&] { return caches_->make_plan(code, pc); });
}

const UnwindRow* DebugIndex::unwind_row(const Grid& grid, Address pc) const {
  const Place place = {grid.context, pc};
  const Cubin* cubin = caches_->rows.contains(place) ? nullptr : code_.locate(grid, pc).cubin;
  const auto& row = remembered(caches_->rows, place, cubin, [&] {
    const auto& frames = remembered(caches_->call_frames, cubin, cubin,
                                    [&] { return CallFrames(cubin->section_bytes(".debug_frame")); });
    return frames ? frames->row_at(pc) : std::nullopt;
  });
  return row ? &*row : nullptr;
}

const Movement& DebugIndex::movement(const Grid& grid, Address from, Address to, bool has_looped) const {
  const CodeLocation code = code_.locate(grid, from);
  return remembered(caches_->movements, {{grid.context, from}, to, has_looped}, code.cubin, [&] {
    const PtxPlace end = caches_->ptx_place(code, to);
    const bool has_begun = caches_->ptx_place(code, to - 1).statement == end.statement;
    Movement movement = plan_movement(caches_->ptx_place(code, from), end, has_begun, has_looped);
    movement.live_after = caches_->live(code, to);
    return movement;
  });
}

}  // namespace gpucore
