// C's arithmetic, with its promotions and its wrapping. What C leaves undefined is a missing value.
#pragma once

#include "values/value.hpp"

namespace gpucore {

/// A scalar that has been read. Its type is a number or a pointer, of at most eight bytes.
struct Number {
  const Type* type = nullptr;
  std::uint64_t bits = 0;  ///< Of an integer or a pointer, with its sign extended.
  double real = 0;         ///< Of a floating type.

  bool is_floating() const { return type->kind == TypeKind::floating; }
  bool is_true() const { return is_floating() ? real != 0 : bits != 0; }

  /// Exactly, where long double has 64 bits of precision or more.
  long double widened() const;
};

bool fits_number(const Type& type);

Number number_of(Bytes bytes, const Type& type);

/// A C literal such as "42u", "0xff", "1e-3f" or "'a'". Unset if it is malformed or too large.
std::optional<Value> literal_value(std::string_view text);

Value truth_value(bool truth);

/// The type in which C computes with two numbers.
const Type& common_type(const Type& a, const Type& b);

/// To a type for which fits_number() holds. An untyped word is taken as the bits of a float of its own size.
Value converted(const Number& number, const Type& type);

bool is_comparison(std::string_view operation);
bool needs_integers(std::string_view operation);

const Type& result_type(std::string_view operation, const Type& a, const Type& b);

/// Any of C's binary operators on numbers, but for && and ||.
Value calculate(std::string_view operation, const Number& a, const Number& b);

}  // namespace gpucore
