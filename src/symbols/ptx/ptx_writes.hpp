// What each statement of a PTX function writes: registers, and bytes of the function's own frame.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "symbols/ptx/ptx_statements.hpp"

namespace gpucore {

struct RegisterWrite {
  std::uint64_t ptx_register = 0;  ///< As DW_OP_regx numbers it.
  std::uint32_t statement = 0;
  std::uint64_t copied_register = 0;  ///< Set if the statement only copies that one, which may itself hold nothing.
};

struct FrameWrite {
  enum class Kind {
    exact,
    indexed,  ///< To some part of the variable that holds `offset`.
    escape,   ///< The address is handed on, so the variable that holds `offset` may be written from here on.
  };

  Kind kind = Kind::exact;
  std::uint64_t offset = 0;  ///< In the function's depot, which is the part of its frame that PTX lays out.
  std::uint64_t size = 0;    ///< 1 unless it is exact.
  std::uint32_t statement = 0;
};

struct PtxWrites {
  std::vector<RegisterWrite> registers;  ///< By register.
  std::vector<FrameWrite> frame;

  std::span<const RegisterWrite> of_register(std::uint64_t ptx_register) const;
};

PtxWrites find_writes(std::span<const PtxStatement> statements);

}  // namespace gpucore
