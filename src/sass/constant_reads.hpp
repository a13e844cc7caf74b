// Which bytes of its parameters a kernel's code refers to.
#pragma once

#include <vector>

#include "sass/instruction.hpp"
#include "symbols/code_map.hpp"
#include "symbols/function_info.hpp"

namespace gpucore {

/// One instruction of `function` for each distinct way in which its code may read constant bank 0.
std::vector<sass::Instruction> decode_constant_readers(const Cubin& cubin, const Function& function);

enum class ConstantRead : std::uint8_t {
  none,
  possible,  ///< An indexed load or an undecoded instruction can reach the byte.
  certain,   ///< An instruction has its offset.
};

/// For each byte of constant bank 0, up to the end of the parameters, how the code of `kernel` reads it. An indexed
/// load can read the rest of the parameter at its offset, or any parameter if its offset is in none. Every read is
/// possible if the code is missing.
std::vector<ConstantRead> find_constant_reads(const CodeLocation& kernel, const ParameterLayout& layout);

}  // namespace gpucore
