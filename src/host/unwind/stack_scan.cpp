#include "host/unwind/stack_scan.hpp"

#include "host/unwind/call_site.hpp"
#include "host/unwind/stack_steps.hpp"
#include "host/unwind/unwind_table.hpp"

namespace gpucore::host {
namespace {

using core_format::word_size;

constexpr std::size_t max_scanned_bytes = 256 << 10;
constexpr std::size_t links_required = 3;
constexpr std::size_t max_links_followed = 64;
constexpr std::size_t max_driver_frames = 128;

// A stale chain of frame records looks just like a live one, so where no code is at hand to tell them apart, a chain is
// taken only if little has been passed over. The driver's, which must be whole, can be trusted from further away.
constexpr std::size_t max_bytes_below_chain = 512;
constexpr std::size_t max_bytes_below_driver = 4096;

/// A callee saves the frame pointer among the first registers that it pushes.
constexpr std::size_t max_pushed_registers = 6;

struct Candidate {
  NativeFrame frame;

  /// Set if the frames do not hold together at the one that starts here. Either the candidate is stale, and a better
  /// one lies below this; or there was a tail call, or a register is lost.
  std::optional<Address> doubted_until;
};

/// A symbol is slow to find, so without `by_symbol` only the modules are compared.
bool calls_other_function(const ProcessImage& image, const NativeFrame& caller, const NativeFrame& callee,
                          bool by_symbol) {
  const auto target = call_site_before(image, caller.pc).target;
  if (!target) return false;
  const Address inside = callee.code_address();
  const LoadedModule* module = image.module_at(inside);
  if (module == nullptr || module != image.module_at(*target)) return true;
  if (!by_symbol) return false;
  const FunctionSymbol function = module->functions_at({&inside, 1}).front();
  return function.name.empty() ? *target > inside : *target != function.start;
}

/// A stale frame of the driver would pass the thread off as being in a CUDA call. But its chain of frame records
/// never breaks before it leaves the driver.
bool chain_leaves_driver(const ProcessImage& image, NativeFrame frame) {
  for (std::size_t links = 0; links < max_driver_frames; ++links) {
    const auto caller = caller_by_frame_pointer(image, frame);
    if (!caller || !image.is_in(caller->pc, ModuleKind::driver)) return caller.has_value();
    frame = *caller;
  }
  return false;
}

/// Follows the frames out from a supposed one: a few by frame pointer, and as many as have unwind tables. They may lead
/// back into code that has neither after `links_needed`.
std::optional<Candidate> confirm(const ProcessImage& image, const NativeFrame& first, std::size_t links_needed) {
  Candidate candidate{first};
  const auto doubt = [&](const NativeFrame& frame) {
    candidate.doubted_until = candidate.doubted_until.value_or(frame.stack_floor);
  };
  NativeFrame frame = first;
  for (std::size_t links = 0; links < max_links_followed; ++links) {
    const bool is_enough = links >= links_required;
    Step step = step_by_unwind_table(image, frame);
    if (step.is_outermost) return links > 0 ? std::optional(candidate) : std::nullopt;
    if (!step.caller && UnwindRules::at(image, frame.code_address())) {
      doubt(frame);
      return is_enough && !frame.frame_address ? std::optional(candidate) : std::nullopt;
    }
    if (!step.caller && !is_enough) step.caller = caller_by_frame_pointer(image, frame);
    if (!step.caller) return links >= links_needed ? std::optional(candidate) : std::nullopt;
    if (step.caller->pc_is_return_address && !is_return_address(image, step.caller->pc)) return std::nullopt;
    if (calls_other_function(image, *step.caller, frame, !is_enough)) doubt(*step.caller);
    frame = *step.caller;
  }
  return candidate;
}

/// What the frame pointer of the caller at `slot` may have been: never touched, or saved just below the slot.
std::vector<std::optional<Address>> possible_frame_pointers(const ProcessImage& image, const NativeFrame& callee,
                                                            Address slot) {
  const Core& core = image.core();
  if (image.machine().link_register) return {core.word(slot - word_size)};
  std::vector<std::optional<Address>> values = {callee.registers[image.machine().frame_pointer]};
  for (std::size_t pushed = 1; pushed <= max_pushed_registers; ++pushed) {
    values.push_back(core.word(slot - pushed * word_size));
  }
  std::erase_if(values, [&](std::optional<Address> value) { return !value || !is_on_stack(core, *value, slot); });
  // No value comes first, so that a guess is made only where the frames further out bear it out.
  values.insert(values.begin(), std::nullopt);
  return values;
}

/// A chain of frame records in code that is not at hand.
std::optional<Candidate> chain_at(const ProcessImage& image, const NativeFrame& callee, Address slot) {
  const NativeFrame first = caller_at_slot(image, slot, image.core().word(slot - word_size), FrameOrigin::stack_scan);
  const std::size_t passed = slot - callee.stack_floor;
  if (!image.is_in(first.pc, ModuleKind::driver)) {
    return passed <= max_bytes_below_chain ? confirm(image, first, links_required) : std::nullopt;
  }
  const bool is_called_by_driver =
      image.is_in(callee.pc, ModuleKind::system) || image.is_in(callee.pc, ModuleKind::driver);
  if (!is_called_by_driver || passed > max_bytes_below_driver || !chain_leaves_driver(image, first))
    return std::nullopt;
  return confirm(image, first, 1);
}

/// Whether a call of `target` can have led to `callee` through nothing but code that cannot be unwound. Most stale
/// calls are of the C library, which seldom calls out again.
bool may_lead_to(const ProcessImage& image, Address target, const NativeFrame& callee) {
  if (UnwindRules::at(image, target)) return false;
  return !image.is_in(target, ModuleKind::system) || image.is_in(callee.pc, ModuleKind::system);
}

std::optional<Candidate> candidate_at(const ProcessImage& image, const NativeFrame& callee, Address slot, Address pc) {
  const CallSite site = call_site_before(image, pc);
  if (site.kind == CallSite::Kind::not_a_call) return std::nullopt;
  if (!UnwindRules::at(image, pc - 1)) return chain_at(image, callee, slot);
  if (site.target && !may_lead_to(image, *site.target, callee)) return std::nullopt;
  const std::size_t links_needed = site.target ? 1 : links_required;
  std::optional<Candidate> doubted;
  for (const auto frame_pointer : possible_frame_pointers(image, callee, slot)) {
    auto candidate = confirm(image, caller_at_slot(image, slot, frame_pointer, FrameOrigin::stack_scan), links_needed);
    if (candidate && !candidate->doubted_until) return candidate;
    if (!doubted) doubted = candidate;
  }
  return doubted;
}

template <class Filter>
std::optional<NativeFrame> scan(const ProcessImage& image, const NativeFrame& frame, Address limit, Filter accepts) {
  std::optional<Candidate> doubted;
  for (Address slot = frame.stack_floor; slot < limit && slot - frame.stack_floor < max_scanned_bytes;
       slot += word_size) {
    const auto word = image.core().word(slot);
    if (!word || !is_on_stack(image.core(), slot, frame.stack_floor)) break;
    const Address pc = *word & image.machine().code_address_mask;
    if (!image.is_code(pc) || !accepts(pc)) continue;
    const auto candidate = candidate_at(image, frame, slot, pc);
    if (candidate && !candidate->doubted_until) return candidate->frame;
    if (candidate && !doubted) {
      doubted = candidate;
      limit = std::min(limit, *doubted->doubted_until);
    }
  }
  return doubted ? std::optional(doubted->frame) : std::nullopt;
}

}  // namespace

std::optional<NativeFrame> scan_for_caller(const ProcessImage& image, const NativeFrame& frame, Address limit) {
  return scan(image, frame, limit, [](Address) { return true; });
}

std::optional<NativeFrame> scan_for_passed_caller(const ProcessImage& image, const NativeFrame& frame, Address limit) {
  const LoadedModule* module = image.module_at(frame.code_address());
  return scan(image, frame, limit, [&](Address pc) {
    const auto target = call_site_before(image, pc).target;
    return target && image.module_at(*target) == module;
  });
}

}  // namespace gpucore::host
