// Recognises a native stack that was unwound before, without unwinding it.
//
// An unwinder's result is a function of the stack pointer and of the stack slots that it reads. The offsets of those
// slots are the stack's shape. If the slots hold the same values again, the stack is the same; and they can be read in
// parallel, whereas each step of an unwinder waits for the one before.
#pragma once

#include <array>
#include <span>

#include "recorder/stacks/python_stacks.hpp"
#include "recorder/support/containers.hpp"

namespace gpucore::recorder {

class StackShapeCache {
 public:
  static constexpr std::size_t slot_group_size = 4;

  /// `word_count` is the number of words between `stack_pointer` and the end of the thread's stack.
  CapturedStack* find_stack(const std::uintptr_t* stack_pointer, std::size_t word_count) {
    ShapeSet* const shapes = shapes_by_stack_pointer_.find(reinterpret_cast<std::uintptr_t>(stack_pointer));
    if (shapes == nullptr) [[unlikely]] {
      return nullptr;
    }
    if (CapturedStack* stack = find_with_shape(stack_pointer, word_count, shapes->front())) [[likely]] {
      return stack;
    }
    return find_with_other_shapes(stack_pointer, word_count, *shapes);
  }

  /// `offsets` are in words from `stack_pointer`. Their count is a positive multiple of `slot_group_size`.
  void add_stack(const std::uintptr_t* stack_pointer, std::span<const std::uint16_t> offsets, CapturedStack stack);

  void clear();

 private:
  struct Shape {
    std::uint32_t first_index;  ///< In `offsets_`. It identifies the shape and its stack pointer.
    std::uint16_t slot_count, max_offset;
  };
  using ShapeSet = std::array<Shape, 7>;  // With its key, one cache line. The shape that was used last is first.

  std::span<const std::uint16_t> get_offsets(const Shape& shape) const {
    return {offsets_.begin() + shape.first_index, shape.slot_count};
  }

  CapturedStack* find_with_shape(const std::uintptr_t* stack_pointer, std::size_t word_count,
                                 const Shape& shape) const {
    if (shape.slot_count == 0 || shape.max_offset >= word_count) [[unlikely]] {
      return nullptr;
    }
    return stacks_by_hash_.find(hash_slots(stack_pointer, shape));
  }

  CapturedStack* find_with_other_shapes(const std::uintptr_t* stack_pointer, std::size_t word_count, ShapeSet& shapes);

  /// The sum of the slots' values, each with an odd coefficient of its own. That takes half the instructions of
  /// `combine_hash`, and its multiplications do not wait for each other.
  std::uint64_t hash_slots(const std::uintptr_t* stack_pointer, const Shape& shape) const {
    static_assert(slot_group_size == 4);
    std::uint64_t first = shape.first_index, second = 0, third = 0, fourth = 0;
    const std::span<const std::uint16_t> offsets = get_offsets(shape);
    for (auto group = offsets.begin(); group != offsets.end(); group += slot_group_size) {
      first = first * hash_multiplier + stack_pointer[group[0]];
      second = second * hash_multiplier + stack_pointer[group[1]];
      third = third * hash_multiplier + stack_pointer[group[2]];
      fourth = fourth * hash_multiplier + stack_pointer[group[3]];
    }
    return first + second * 0xbf58476d1ce4e5b9 + third * 0x94d049bb133111eb + fourth * 0xd6e8feb86659fd93;
  }

  HashMap<ShapeSet, HugePageMemory> shapes_by_stack_pointer_;
  HashMap<CapturedStack, HugePageMemory> stacks_by_hash_;
  Vector<std::uint16_t> offsets_;
  std::size_t stack_count_ = 0;
};

}  // namespace gpucore::recorder
