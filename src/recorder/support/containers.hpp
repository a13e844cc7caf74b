// Containers of trivially copyable values that report a failed allocation by their result. The standard containers
// throw instead, and need libstdc++ at run time.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "recorder/support/table_memory.hpp"

namespace gpucore::recorder {

inline constexpr std::uint64_t hash_multiplier = 0x9e3779b97f4a7c15;

inline std::uint64_t combine_hash(std::uint64_t hash, std::uint64_t value) {
#if defined(__x86_64__)
  // In a large function, GCC 12 passes a 128-bit product through the stack.
  std::uint64_t low = hash ^ value, high = 0;
  asm("mulq %2" : "+a"(low), "=d"(high) : "r"(hash_multiplier) : "cc");
  return low ^ high;
#else
  const auto product = static_cast<__uint128_t>(hash ^ value) * hash_multiplier;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
#endif
}

inline std::uint64_t hash_bytes(std::uint64_t hash, const void* data, std::size_t size) {
  hash = combine_hash(hash, size);
  for (std::size_t offset = 0; offset < size; offset += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + offset,
                size - offset < sizeof word ? size - offset : sizeof word);
    hash = combine_hash(hash, word);
  }
  return hash;
}

template <class Value>
class Vector {
 public:
  Vector() = default;
  Vector(const Vector&) = delete;
  Vector& operator=(const Vector&) = delete;
  ~Vector() { std::free(static_cast<void*>(values_)); }

  [[nodiscard]] bool push_back(const Value& value) {
    if (size_ == capacity_) {
      const std::size_t capacity = capacity_ == 0 ? 64 : 2 * capacity_;
      void* values = std::realloc(static_cast<void*>(values_), capacity * sizeof(Value));
      if (values == nullptr) return false;
      values_ = static_cast<Value*>(values);
      capacity_ = capacity;
    }
    values_[size_++] = value;
    return true;
  }

  void truncate(const Value* new_end) { size_ = new_end - values_; }
  Value* begin() const { return values_; }
  Value* end() const { return values_ + size_; }

 private:
  Value* values_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

/// A map from nonzero 64-bit keys, with linear probing. Insertion and erasure invalidate pointers to its values.
template <class Value, class Memory = HeapMemory>
class HashMap {
 public:
  HashMap() = default;
  HashMap(const HashMap&) = delete;
  HashMap& operator=(const HashMap&) = delete;
  ~HashMap() { Memory::release(slots_); }

  Value* find(std::uint64_t key) const {
    if (slots_ == nullptr) [[unlikely]] {
      return nullptr;
    }
    Slot& slot = probe(key);
    if (slot.key == 0) [[unlikely]] {
      return nullptr;
    }
    return &slot.value;
  }

  /// Replaces any value of `key`. Returns null if memory is exhausted.
  Value* insert(std::uint64_t key, const Value& value) {
    // A second probe is a mispredicted branch, so the small tables, which each event reads, are kept sparser.
    if ((capacity_ < max_sparse_capacity ? 4 : 2) * size_ >= capacity_ && !grow()) return nullptr;
    Slot& slot = probe(key);
    if (slot.key == 0 && key != 0) ++size_;
    slot = {key, value};
    return &slot.value;
  }

  void erase(std::uint64_t key) {
    if (find(key) != nullptr) erase_slot(&probe(key) - slots_);
  }

  /// `predicate(key, value)` may be called twice for an entry that it keeps.
  template <class Predicate>
  void erase_if(Predicate predicate) {
    for (std::size_t index = 0; index < capacity_; ++index) {
      while (slots_[index].key != 0 && predicate(slots_[index].key, slots_[index].value)) erase_slot(index);
    }
  }

  template <class Visitor>
  void for_each(Visitor visitor) const {
    for (std::size_t index = 0; index < capacity_; ++index) {
      if (slots_[index].key != 0) visitor(slots_[index].value);
    }
  }

  void clear() {
    if (size_ != 0) std::memset(static_cast<void*>(slots_), 0, capacity_ * sizeof(Slot));
    size_ = 0;
  }

 private:
  static constexpr std::size_t max_sparse_capacity = 4096;

  struct Slot {
    std::uint64_t key;
    Value value;
  };

  std::size_t get_home_index(std::uint64_t key) const { return key * hash_multiplier >> shift_; }
  std::size_t get_next_index(std::size_t index) const { return (index + 1) & (capacity_ - 1); }

  Slot& probe(std::uint64_t key) const {
    std::size_t index = get_home_index(key);
    while (slots_[index].key != key) [[unlikely]] {
      if (slots_[index].key == 0) break;
      index = get_next_index(index);
    }
    return slots_[index];
  }

  /// Shifts the rest of the probe sequence back, so that no tombstone is needed.
  void erase_slot(std::size_t hole) {
    const std::size_t mask = capacity_ - 1;
    for (std::size_t index = get_next_index(hole); slots_[index].key != 0; index = get_next_index(index)) {
      if (((index - get_home_index(slots_[index].key)) & mask) < ((index - hole) & mask)) continue;
      slots_[hole] = slots_[index];
      hole = index;
    }
    slots_[hole].key = 0;
    --size_;
  }

  [[gnu::noinline]] bool grow() {
    Slot* const old_slots = slots_;
    const std::size_t old_capacity = capacity_, capacity = old_capacity == 0 ? 64 : 2 * old_capacity;
    auto* const slots = static_cast<Slot*>(Memory::allocate(capacity * sizeof(Slot)));
    if (slots == nullptr) return false;
    slots_ = slots;
    capacity_ = capacity;
    shift_ = 64 - __builtin_ctzll(capacity);
    for (std::size_t index = 0; index < old_capacity; ++index) {
      if (old_slots[index].key != 0) probe(old_slots[index].key) = old_slots[index];
    }
    Memory::release(old_slots);
    return true;
  }

  Slot* slots_ = nullptr;
  std::uint32_t size_ = 0, capacity_ = 0;
  unsigned shift_ = 0;
};

}  // namespace gpucore::recorder
