// The categories of types, and the encodings of floating-point values.
#pragma once

namespace gpucore {

enum class TypeKind {
  opaque,  ///< void, a function, or a type that is only declared.
  boolean,
  integer,
  character,  ///< Plain char and the wide ones. Signed and unsigned char are integers.
  floating,
  enumeration,
  pointer,
  reference,
  array,
  structure,
  word,  ///< Bytes of a known size and no known type. It has a `target` if it is taken for a pointer.
};

enum class FloatFormat { ieee, bfloat16, fp8_e4m3, fp8_e5m2 };

}  // namespace gpucore
