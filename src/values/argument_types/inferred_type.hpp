// Gives a type to a kernel argument that has no DWARF, and whose type name is no built-in one.
#pragma once

#include <functional>

#include "sass/constant_reads.hpp"
#include "values/untyped_words.hpp"

namespace gpucore {

/// Returns DebugIndex::get_constant_reads(), which scans the kernel.
using GetConstantReads = std::function<const std::vector<ConstantRead>&()>;

/// Sets the type of `value`, whose bytes are `argument.bytes`. If it has no word to show, it becomes absent.
void infer_argument_type(const RawArgument& argument, const GetConstantReads& get_reads, PaddingPolicy padding,
                         Value& value);

}  // namespace gpucore
