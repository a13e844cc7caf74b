#include "analysis/threads/call_stack.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "sass/cfg/function_flow.hpp"

namespace gpucore {
namespace {

using sass::instruction_size;

constexpr std::size_t max_searched_functions = 2000;
constexpr std::size_t max_call_paths = 8;
constexpr std::size_t max_call_path_length = 32;

bool is_return_address(const GridCode& code, Address return_address) {
  const sass::Instruction call = code.decode_previous_instruction(return_address);
  if (call.known()) return call.operation == sass::Operation::call;
  const Function* function = code.find_function(return_address - instruction_size);
  return function != nullptr && function->contains(return_address);
}

/// The results of merge_with_returned_calls() for one grid, by its arguments. Most lanes have the same.
struct MergedStackCache {
  using Levels = std::vector<std::pair<std::optional<Address>, FrameOrigin>>;
  using Key = std::tuple<Levels, Address, std::optional<std::size_t>>;

  std::map<Key, CallStack> stacks;
};

/// Finds the chains of direct calls that lead to one function.
class CallPathFinder {
 public:
  CallPathFinder(const GridCode& code, const Function* target) : code_(code), target_(target) {}

  /// The paths from `call` to the target, each as return addresses, innermost first.
  std::vector<CallStack> find_paths_through(const sass::Instruction& call) {
    const Function* callee = is_indirect_call(call) || !call.target ? nullptr : code_.find_function(*call.target);
    if (callee == nullptr) return {};
    std::vector<CallStack> paths = callee == target_ ? std::vector<CallStack>(1) : find_paths_from(*callee);
    for (CallStack& path : paths) path.push_back({call.pc + instruction_size, FrameOrigin::code});
    return paths;
  }

  /// False if the search hit a limit or a recursion, so that other paths may exist.
  bool is_complete() const { return is_complete_; }

 private:
  std::vector<CallStack> find_paths_from(const Function& function) {
    if (const auto known = paths_.find(&function); known != paths_.end()) {
      is_complete_ &= known->second.has_value();
      return known->second.value_or(std::vector<CallStack>{});
    }
    if (paths_.size() >= max_searched_functions || depth_ >= max_call_path_length) {
      is_complete_ = false;
      return {};
    }
    paths_.emplace(&function, std::nullopt);
    ++depth_;
    std::vector<CallStack> found;
    for (const sass::Instruction& call : code_.find_calls(function.address)) {
      for (CallStack& path : find_paths_through(call)) found.push_back(std::move(path));
    }
    --depth_;
    if (found.size() > max_call_paths) found = {merge_stacks(found)};
    paths_[&function] = found;
    return found;
  }

  const GridCode& code_;
  const Function* target_;
  std::map<const Function*, std::optional<std::vector<CallStack>>> paths_;  // empty while it is being searched
  std::size_t depth_ = 0;
  bool is_complete_ = true;
};

/// The return address of the only call site of the function at `pc`, if there is exactly one.
std::optional<Address> find_only_caller(const GridCode& code, Address pc) {
  CallPathFinder finder(code, code.find_function(pc));
  std::vector<CallStack> paths;
  for (const sass::Instruction& call : code.find_calls(code.get_grid().entry)) {
    for (CallStack& path : finder.find_paths_through(call)) paths.push_back(std::move(path));
  }
  if (paths.empty() || !finder.is_complete()) return std::nullopt;
  return merge_stacks(paths).front().pc;
}

CallStack append_outer_levels(CallStack inner, const CallStack& stop, std::size_t level) {
  inner.insert(inner.end(), stop.begin() + static_cast<std::ptrdiff_t>(level) + 1, stop.end());
  return inner;
}

CallStack search_returned_calls(const GridCode& code, const CallStack& stop, Address error_pc,
                                std::vector<CallStack> stacks) {
  CallPathFinder finder(code, code.find_function(error_pc));
  for (std::size_t level = 0; level < stop.size(); ++level) {
    const std::optional<Address>& pc = stop[level].pc;
    if (!pc || (level > 0 && pc == stop[level - 1].pc)) continue;
    const sass::FunctionFlow flow(code, *pc);
    for (const sass::Instruction& call : code.find_calls(*pc)) {
      // The call in progress counts only if a loop can reach it again.
      const Address position = level == 0 ? *pc : *pc - instruction_size;
      std::vector<CallStack> paths = finder.find_paths_through(call);
      if (paths.empty() || !flow.can_reach(call.pc + instruction_size, position)) continue;
      for (CallStack& path : paths) {
        path.insert(path.begin(), {error_pc});
        stacks.push_back(append_outer_levels(std::move(path), stop, level));
      }
    }
    if (stacks.size() > max_call_paths) stacks = {merge_stacks(stacks)};
  }
  if (stacks.empty() || !finder.is_complete()) stacks.push_back({{error_pc}, {std::nullopt, FrameOrigin::code}});
  return merge_stacks(stacks);
}

/// Merges each call of the faulting function that the thread may have made and returned from before the stop, and the
/// call in progress at `current_level`.
CallStack merge_with_returned_calls(const GridCode& code, const CallStack& stop, Address error_pc,
                                    std::optional<std::size_t> current_level) {
  MergedStackCache::Key key(MergedStackCache::Levels(), error_pc, current_level);
  for (const StackLevel& level : stop) std::get<0>(key).emplace_back(level.pc, level.origin);
  CallStack& merged = code.get_code_map().get_grid_cache<MergedStackCache>(code.get_grid()).stacks[key];
  if (merged.empty()) {
    std::vector<CallStack> stacks;
    if (current_level) stacks.push_back(append_outer_levels({{error_pc}}, stop, *current_level));
    merged = search_returned_calls(code, stop, error_pc, std::move(stacks));
  }
  return merged;
}

}  // namespace

CallStack compute_stop_stack(const GridCode& code, Address pc, std::span<const Address> return_addresses) {
  CallStack stack = {{pc}};
  const Address entry = code.get_grid().entry;
  for (std::size_t i = 0; i < return_addresses.size(); ++i) {
    const Address saved = return_addresses[i];
    const std::optional<Address> callee = stack.back().pc;
    if (i > 0 && saved == return_addresses[i - 1] && stack.back().origin == FrameOrigin::call_table) {
      stack.push_back(stack.back());
    } else if (is_return_address(code, saved)) {
      stack.push_back({saved, FrameOrigin::call_table});
    } else if (is_return_address(code, entry + saved)) {
      stack.push_back({entry + saved, FrameOrigin::call_table});
    } else if (callee) {
      stack.push_back({find_only_caller(code, *callee), FrameOrigin::code});
    }
  }
  return stack;
}

CallStack rewind_stack_to_fault(const GridCode& code, const CallStack& stop, Address error_pc, Execution execution) {
  const Function* faulting = code.find_function(error_pc);
  if (faulting == nullptr) return stop.size() > 1 ? append_outer_levels({{error_pc}}, stop, 0) : CallStack{{error_pc}};
  if (faulting->is_kernel) return {{error_pc}};
  for (std::size_t level = 0; level < stop.size(); ++level) {
    const std::optional<Address>& pc = stop[level].pc;
    if (!pc || !sass::FunctionFlow(code, error_pc).can_reach(error_pc, *pc)) continue;
    return execution == Execution::last ? append_outer_levels({{error_pc}}, stop, level)
                                        : merge_with_returned_calls(code, stop, error_pc, level);
  }
  return merge_with_returned_calls(code, stop, error_pc, std::nullopt);
}

CallStack merge_stacks(const std::vector<CallStack>& stacks) {
  const auto has_same_pc = [](const StackLevel& a, const StackLevel& b) { return a.pc == b.pc; };
  const auto is_same_call = [](const StackLevel& a, const StackLevel& b) { return a.pc && a.pc == b.pc; };
  CallStack common = stacks.front();
  for (const CallStack& other : stacks) {
    if (std::ranges::equal(common, other, has_same_pc)) continue;
    const auto inner = std::ranges::mismatch(common, other, is_same_call);
    const auto outer = std::mismatch(common.rbegin(), std::make_reverse_iterator(inner.in1), other.rbegin(),
                                     std::make_reverse_iterator(inner.in2), is_same_call);
    common.insert(common.erase(inner.in1, outer.first.base()), {std::nullopt, FrameOrigin::code});
  }
  return common;
}

std::vector<Frame> symbolize_stack(const GridCode& code, const CallStack& stack) {
  std::vector<Frame> frames;
  for (const StackLevel& level : stack) {
    if (!level.pc) {
      frames.push_back({.origin = FrameOrigin::code});
      continue;
    }
    const bool is_caller = level.origin != FrameOrigin::program_counter;
    for (Frame& frame :
         code.get_code_map().frames(code.get_grid(), *level.pc, is_caller ? FrameOrigin::call_table : level.origin)) {
      if (frame.origin != FrameOrigin::inlined) frame.origin = level.origin;
      frames.push_back(std::move(frame));
    }
  }
  return frames;
}

std::vector<const SourceFrame*> find_source_frames(const GridCode& code, const CallStack& stack) {
  std::vector<const SourceFrame*> frames;
  for (const StackLevel& level : stack) {
    const Address pc = level.pc.value_or(0) - (level.origin != FrameOrigin::program_counter ? 1 : 0);
    if (const CodeLocation location = level.pc ? code.get_code_map().locate(code.get_grid(), pc) : CodeLocation{}) {
      for (const SourceFrame& frame : location.cubin->frames_at(pc)) frames.push_back(&frame);
    } else {
      frames.push_back(nullptr);
    }
  }
  return frames;
}

}  // namespace gpucore
