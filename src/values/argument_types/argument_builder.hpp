// Assembles the value of a struct argument from decoded members and raw words.
#pragma once

#include "gpucore/dump.hpp"
#include "values/value.hpp"

namespace gpucore {

/// One kernel argument whose layout no DWARF describes.
struct RawArgument {
  const Dump& dump;
  const Grid& grid;
  TypeStore& store;
  std::string type_name;  ///< Empty if the kernel's name is not mangled.
  Bytes bytes;
  std::uint32_t bank_offset = 0;  ///< Of its first byte, in constant bank 0.
};

struct ByteRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// The members that a decoder derived from `range` of an argument's bytes.
struct DecodedMembers {
  ByteRange range;
  std::vector<NamedValue> members;
};

/// These values have no address. `elements` must not be empty, and must have one type.
Value make_array_value(const std::vector<Value>& elements, TypeStore& store);
Value make_struct_value(const std::string& type_name, const std::vector<NamedValue>& members, TypeStore& store);

/// Gives `value` a struct type of its own size, with the `decoded` members and then the `words`. The bytes of the
/// decoded members are appended to those of `value`.
void set_struct_type(Value& value, const std::string& type_name, const std::vector<NamedValue>& decoded,
                     std::vector<Member> words, TypeStore& store);

/// Whether set_struct_type() appended any member to `value`.
inline bool has_decoded_members(const Value& value) { return value.bytes.size() > value.type->size; }

}  // namespace gpucore
