#include "values/stack_values.hpp"

#include <algorithm>

#include "values/arguments.hpp"
#include "values/assignment.hpp"
#include "values/describe.hpp"
#include "values/gpu_frame.hpp"
#include "values/untyped_words.hpp"

namespace gpucore {

class StackValues::Frames {
 public:
  struct SourceFrameRef {
    std::size_t real = 0;
    std::size_t level = 0;  ///< Among the source frames at that PC.
  };

  Frames(const DebugIndex& index, const Thread& thread, std::vector<Address> pcs, RegisterAtFault at_fault,
         RelativeIteration stop_iteration)
      : index_(index), memory_(thread), stop_(index, thread), pcs_(std::move(pcs)), at_fault_(std::move(at_fault)) {
    if (stop_iteration == RelativeIteration::unknown) at_fault_ = {};
    match_frames(stop_iteration != RelativeIteration::same);
    for (std::size_t real = 0; real < matches_.size(); ++real) {
      for (std::size_t level = 0; level < matches_[real].plan->variables.size(); ++level)
        frames_.push_back({real, level});
    }
  }

  const std::vector<SourceFrameRef>& all() const { return frames_; }
  const ThreadMemory& memory() const { return memory_; }
  Address pc(std::size_t frame) const { return pcs_[frames_.at(frame).real]; }
  GpuFrame target(std::size_t frame) const { return {memory_.thread(), stop_, matches_[frames_.at(frame).real]}; }

  const std::vector<PlannedVariable>& planned(std::size_t frame) const {
    return matches_[frames_.at(frame).real].plan->variables[frames_[frame].level];
  }

  Value value(std::size_t frame, const PlannedVariable& variable) const {
    const Declaration& declaration = variable.declaration;
    Value value = target(frame).value_of(variable);
    // A register is assigned once, so a kernel's parameter that has only ever had one is still its argument.
    const bool is_argument = is_kernel(frame) && declaration.is_parameter && !declaration.location.from_list &&
                             ptx_register_of(declaration.location);
    if (value.gaps.empty() || !is_argument) return value;
    for (const NamedValue& argument :
         read_arguments(index_, memory_.thread().grid(), std::nullopt, PaddingPolicy::mark)) {
      if (argument.name == declaration.name) return argument.value;
    }
    return value;
  }

  bool is_kernel(std::size_t frame) const {
    const Function* function = matches_[frames_.at(frame).real].plan->function;
    return frame + 1 == frames_.size() && function != nullptr && function->contains(memory_.thread().grid().entry);
  }

 private:
  /// From the kernel inwards, the two stacks are the same up to one frame that has moved on. Those inside it are gone.
  void match_frames(bool has_looped) {
    const Grid& grid = memory_.thread().grid();
    matches_.resize(pcs_.size());
    bool is_same_so_far = true;
    for (std::size_t depth = 0; depth < pcs_.size(); ++depth) {
      const std::size_t real = pcs_.size() - 1 - depth;
      const Address pc = real == 0 ? pcs_[real] : pcs_[real] - 1;
      FrameMatch& match = matches_[real];
      match.plan = &index_.plan(grid, pc);
      if (real == 0 && at_fault_) match.at_fault = &at_fault_;
      match.loss = has_looped ? absent::looped : absent::returned;
      if (!is_same_so_far || depth >= stop_.size()) continue;
      const std::size_t stop_frame = stop_.size() - 1 - depth;
      const Address stop_pc = stop_.pc(stop_frame);
      is_same_so_far = stop_pc == pc && !has_looped;  // after a loop, only the kernel is surely in the same call
      const Function* function = match.plan->function;
      if (function == nullptr || !function->contains(stop_pc)) continue;
      match.stop_frame = stop_frame;
      if (!is_same_so_far && match.plan->has_dwarf()) match.movement = &index_.movement(grid, pc, stop_pc, has_looped);
      match.has_moved = !is_same_so_far;
    }
  }

  const DebugIndex& index_;
  ThreadMemory memory_;
  UnwoundStack stop_;
  std::vector<Address> pcs_;
  RegisterAtFault at_fault_;
  std::vector<FrameMatch> matches_;
  std::vector<SourceFrameRef> frames_;
};

StackValues::StackValues(const DebugIndex& index, const Thread& thread, std::vector<Address> pcs,
                         RegisterAtFault at_fault, RelativeIteration stop_iteration)
    : frames_(std::make_unique<Frames>(index, thread, std::move(pcs), std::move(at_fault), stop_iteration)) {}

StackValues::~StackValues() = default;

std::size_t StackValues::frame_count() const { return frames_->all().size(); }

std::vector<Variable> StackValues::variables(std::size_t frame) const {
  std::vector<Variable> variables;
  variables.reserve(frames_->planned(frame).size());
  for (const PlannedVariable& variable : frames_->planned(frame)) {
    variables.push_back(describe(variable.declaration.name, frames_->value(frame, variable), memory()));
    variables.back().is_parameter = variable.declaration.is_parameter;
  }
  return variables;
}

std::vector<NamedValue> StackValues::values(std::size_t frame) const {
  std::vector<NamedValue> values;
  for (const PlannedVariable& variable : frames_->planned(frame)) {
    values.push_back({variable.declaration.name, frames_->value(frame, variable)});
  }
  return values;
}

std::optional<Value> StackValues::find_value(std::size_t frame, std::string_view name) const {
  const std::vector<PlannedVariable>& variables = frames_->planned(frame);
  const auto found = std::find_if(variables.rbegin(), variables.rend(),
                                  [&](const PlannedVariable& variable) { return variable.declaration.name == name; });
  return found != variables.rend() ? std::optional(frames_->value(frame, *found)) : std::nullopt;
}

std::optional<std::uint32_t> StackValues::general_register(std::size_t frame, unsigned number) const {
  return frames_->target(frame).general_register(number);
}

Address StackValues::pc(std::size_t frame) const { return frames_->pc(frame); }

bool StackValues::is_innermost(std::size_t frame) const { return frames_->all().at(frame).real == 0; }

bool StackValues::is_kernel(std::size_t frame) const { return frames_->is_kernel(frame); }

const Target& StackValues::memory() const { return frames_->memory(); }

std::vector<Address> pcs_at_stop(const Thread& thread) {
  std::vector<Address> pcs = {thread.lane.pc};
  pcs.insert(pcs.end(), thread.return_addresses.begin(), thread.return_addresses.end());
  return pcs;
}

}  // namespace gpucore
