// Kernel arguments whose layout nothing describes.
#pragma once

#include "sass/constant_reads.hpp"
#include "values/argument_types/argument_builder.hpp"

namespace gpucore {

bool is_likely_device_pointer(Address word, const Dump& dump, const Grid& grid);

/// The type of an argument of at most 8 bytes that is shown as one word. It is marked if it looks like a pointer.
const Type& make_word_type(const RawArgument& argument);

/// What happens to a word that may be padding, because no instruction has its offset. A word that an indexed load can
/// reach and that looks like a pointer is always listed, since it is usually an element of a pointer table.
enum class PaddingPolicy : std::uint8_t { mark, omit };

/// The argument's bytes as words named by offset ("+8"), with the pointers marked. `reads` has an element for each
/// byte, which is unset if the byte is decoded and so is not to be listed.
std::vector<Member> list_words(const RawArgument& argument, std::span<const std::optional<ConstantRead>> reads,
                               PaddingPolicy padding);

}  // namespace gpucore
