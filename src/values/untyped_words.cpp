#include "values/untyped_words.hpp"

#include <array>
#include <bit>

#include "io/format.hpp"
#include "io/numeric.hpp"

namespace gpucore {
namespace {

constexpr std::uint64_t word_size = 4;
constexpr std::uint32_t allocation_alignment = 256;  // of cudaMalloc

/// The driver maps code and data side by side, so device pointers lie within this of the kernel's entry.
constexpr Address neighbourhood = Address{1} << 40U;

/// Where Linux puts a program and its heap on x86-64.
constexpr Address host_heap_start = 0x5500'0000'0000;
constexpr Address host_heap_end = 0x6600'0000'0000;

/// Two small integers side by side can look like a pointer, and so can one with padding that once held a pointer.
constexpr std::uint32_t small_integer_limit = 1 << 16;

enum class WordClass : std::uint8_t { number, mapped_pointer, likely_device_pointer, likely_host_pointer };

/// Indexed by WordClass.
constexpr std::array<std::string_view, 4> word_labels = {"", "pointer", "likely a pointer", "likely a host pointer"};

WordClass classify_word(Address word, const Dump& dump, const Grid& grid) {
  if (dump.region_at(word) != nullptr) return WordClass::mapped_pointer;
  const auto lower_half = static_cast<std::uint32_t>(word);
  const bool is_near = compute_absolute_difference(word, grid.entry) < neighbourhood &&
                       std::bit_width(word) == std::bit_width(grid.entry);
  const bool is_aligned = lower_half % allocation_alignment == 0;
  if (is_near && (is_aligned || lower_half >= small_integer_limit)) return WordClass::likely_device_pointer;
  const bool is_in_heap = word >= host_heap_start && word < host_heap_end;
  return is_in_heap && lower_half >= small_integer_limit && lower_half % word_size == 0 ? WordClass::likely_host_pointer
                                                                                        : WordClass::number;
}

/// Null unless the word at `offset` looks like a pointer.
const Type* find_pointer_type(const RawArgument& argument, std::uint64_t offset) {
  if (offset % sizeof(Address) != 0 || argument.bytes.size() - offset < sizeof(Address)) return nullptr;
  const WordClass word_class = classify_word(unsigned_of(argument.bytes.subspan(offset)), argument.dump, argument.grid);
  if (word_class == WordClass::number) return nullptr;
  const std::string label(word_labels.at(static_cast<std::size_t>(word_class)));
  return &argument.store.add(
      {.kind = TypeKind::word, .name = label, .size = sizeof(Address), .target = &known_type("void")});
}

}  // namespace

bool is_likely_device_pointer(Address word, const Dump& dump, const Grid& grid) {
  const WordClass word_class = classify_word(word, dump, grid);
  return word_class == WordClass::mapped_pointer || word_class == WordClass::likely_device_pointer;
}

const Type& make_word_type(const RawArgument& argument) {
  const Type* pointer = find_pointer_type(argument, 0);
  if (pointer != nullptr) return *pointer;
  return argument.store.add({.kind = TypeKind::word, .name = argument.type_name, .size = argument.bytes.size()});
}

std::vector<Member> list_words(const RawArgument& argument, std::span<const std::optional<ConstantRead>> reads,
                               PaddingPolicy padding) {
  std::vector<Member> words;
  for (std::uint64_t offset = 0; offset < reads.size();) {
    const std::optional<ConstantRead> read = reads[offset];
    std::uint64_t run_size = 1;
    while (run_size < sizeof(Address) && offset + run_size < reads.size() && reads[offset + run_size] == read)
      ++run_size;
    const Type* type =
        read > ConstantRead::none && run_size == sizeof(Address) ? find_pointer_type(argument, offset) : nullptr;
    const std::uint64_t size = type != nullptr ? type->size : std::min(word_size - offset % word_size, run_size);
    if (type == nullptr && (read == ConstantRead::certain || (read && padding == PaddingPolicy::mark))) {
      const std::string_view name = read == ConstantRead::none       ? unread_word_name
                                    : read == ConstantRead::possible ? possibly_unread_word_name
                                                                     : "";
      type = &argument.store.add({.kind = TypeKind::word, .name = std::string(name), .size = size});
    }
    if (type != nullptr) words.push_back({format_text("+{}", offset), type, offset});
    offset += size;
  }
  return words;
}

}  // namespace gpucore
