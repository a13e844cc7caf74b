// The types that can be named without a declaration: in a mangled name, in a cast, or after `memory --type`.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/type_kinds.hpp"

namespace gpucore::formats {

struct ScalarType {
  std::string_view names;  ///< Between bars.
  TypeKind kind;
  std::uint8_t size;
  bool is_signed = false;
  FloatFormat format = FloatFormat::ieee;
};

inline constexpr ScalarType scalar_types[] = {
    {"|void|", TypeKind::opaque, 0},
    {"|bool|", TypeKind::boolean, 1},
    {"|char|", TypeKind::character, 1, true},
    {"|signed char|int8_t|int8|", TypeKind::integer, 1, true},
    {"|unsigned char|uint8_t|uint8|", TypeKind::integer, 1},
    {"|short|short int|int16_t|int16|", TypeKind::integer, 2, true},
    {"|unsigned short|unsigned short int|uint16_t|uint16|char16_t|", TypeKind::integer, 2},
    {"|int|signed|signed int|int32_t|int32|wchar_t|", TypeKind::integer, 4, true},
    {"|unsigned int|unsigned|uint32_t|uint32|char32_t|", TypeKind::integer, 4},
    {"|long|long int|long long|long long int|int64_t|int64|ptrdiff_t|intptr_t|", TypeKind::integer, 8, true},
    {"|unsigned long|unsigned long int|unsigned long long|uint64_t|uint64|size_t|uintptr_t|", TypeKind::integer, 8},
    {"|__int128|", TypeKind::integer, 16, true},
    {"|unsigned __int128|", TypeKind::integer, 16},
    {"|float|float32|", TypeKind::floating, 4, true},
    {"|double|float64|", TypeKind::floating, 8, true},
    {"|half|float16|_Float16|__half|c10::Half|cutlass::half_t|", TypeKind::floating, 2, true},
    {"|bfloat16|__bf16|__nv_bfloat16|c10::BFloat16|cutlass::bfloat16_t|", TypeKind::floating, 2, true,
     FloatFormat::bfloat16},
    {"|fp8_e4m3|__nv_fp8_e4m3|c10::Float8_e4m3fn|cutlass::float_e4m3_t|", TypeKind::floating, 1, true,
     FloatFormat::fp8_e4m3},
    {"|fp8_e5m2|__nv_fp8_e5m2|c10::Float8_e5m2|cutlass::float_e5m2_t|", TypeKind::floating, 1, true,
     FloatFormat::fp8_e5m2},
};

/// The libraries whose small floats are structs. DWARF names those without the namespace.
inline constexpr std::string_view float_wrapper_prefixes[] = {"c10::", "cutlass::"};

/// CUDA's vectors: a stem followed by 1 to 4 has that many of x, y, z and w.
struct VectorStem {
  std::string_view stem;
  std::string_view element;
};

inline constexpr VectorStem vector_stems[] = {
    {"char", "signed char"}, {"uchar", "unsigned char"},
    {"short", "short"},      {"ushort", "unsigned short"},
    {"int", "int"},          {"uint", "unsigned int"},
    {"long", "long"},        {"ulong", "unsigned long"},
    {"longlong", "long"},    {"ulonglong", "unsigned long"},
    {"float", "float"},      {"double", "double"},
    {"half", "half"},        {"__half", "half"},
    {"dim", "unsigned int"}, {"__nv_bfloat16", "bfloat16"},
};

}  // namespace gpucore::formats
