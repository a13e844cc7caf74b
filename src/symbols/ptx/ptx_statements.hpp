// Splits a function's PTX text into statements. It never fails: what it does not understand is passed over.
#pragma once

#include <string_view>
#include <vector>

namespace gpucore {

/// Its parts are views of the text.
struct PtxStatement {
  std::vector<std::string_view> labels;
  bool is_guarded = false;
  std::string_view opcode;  ///< "st.local.v2.u32"
  std::vector<std::string_view> operands;
  const char* end = nullptr;

  /// Whether the opcode is `name`, whatever its suffixes.
  bool is(std::string_view name) const { return opcode.substr(0, opcode.find('.')) == name; }
};

/// The text from the header of the function that holds `line`, which is a view into `text`, to the end of all.
std::string_view ptx_from_function(std::string_view text, std::string_view line);

/// The instructions of the first body in the text.
std::vector<PtxStatement> parse_ptx_body(std::string_view text);

/// The registers that an operand names: "%r1" and "%r2" of "{%r1, %r2}", or "%SP" of "[%SP+8]".
std::vector<std::string_view> registers_in(std::string_view operand);

}  // namespace gpucore
