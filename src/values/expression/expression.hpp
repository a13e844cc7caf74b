// C expressions as trees. docs/expressions.md gives the language.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpucore/error.hpp"

namespace gpucore {

/// Of operators, brackets and casts, one inside another.
inline constexpr unsigned max_expression_depth = 64;

struct TextSpan {
  std::size_t start = 0;
  std::size_t end = 0;
};

/// A mistake at one place in an expression.
class ExpressionError : public Error {
 public:
  ExpressionError(TextSpan span, const std::string& problem) : Error(ErrorKind::usage, problem), span_(span) {}

  /// The error for the user, which quotes the expression with the place marked: "in[>>indx<<]: there is no...".
  Error pointing_into(std::string_view expression) const;

 private:
  TextSpan span_;
};

struct Expression {
  enum class Kind {
    name,
    machine_register,  ///< Its text is without the $.
    literal,
    member,  ///< Its text is the member's name. "." and "->" mean the same.
    index,
    unary,
    binary,
    conditional,
    cast,     ///< Its text is the type's name.
    size_of,  ///< Of its operand, or with none, of the type in its text.
  };

  Kind kind = Kind::name;
  std::string text;
  TextSpan span;  ///< Of `text`.
  std::vector<Expression> operands;
  unsigned depth = 1;
};

/// Throws an ExpressionError.
Expression parse_expression(std::string_view text);

/// For an error message: "did you mean 'index'? " if one of `names` is that close to `typed`, and otherwise nothing.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

/// For an error message: "a, b, c", cut after a few dozen.
std::string name_list(std::vector<std::string> names);

}  // namespace gpucore
