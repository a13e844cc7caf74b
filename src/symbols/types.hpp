// The types of a program's values, whether they come from DWARF, a mangled name or a cast.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/type_kinds.hpp"
#include "gpucore/basics.hpp"

namespace gpucore {

struct Type;

struct Member {
  std::string name;  ///< Empty for a base class and for an anonymous struct or union.
  const Type* type = nullptr;
  std::uint64_t offset = 0;
  std::uint32_t first_bit = 0;  ///< Of a bit field, from the lowest bit of the byte at `offset`.
  std::uint32_t bit_count = 0;  ///< 0 unless it is a bit field.
};

struct Enumerator {
  std::string name;
  std::uint64_t value = 0;
};

struct TypeParts {
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;
};

struct Type {
  TypeKind kind = TypeKind::opaque;
  std::string name;
  std::uint64_t size = 0;
  bool is_signed = false;
  bool is_union = false;
  FloatFormat format = FloatFormat::ieee;
  const Type* target = nullptr;                ///< What a pointer or reference leads to; an array's element.
  std::uint64_t count = 0;                     ///< Of an array's elements.
  AddressSpace space = AddressSpace::generic;  ///< Of a pointer's target.

  /// Parts are read on demand: following every member's type would read most of a large program's DWARF.
  std::function<const TypeParts&()> parts;

  std::span<const Member> members() const;
  std::span<const Enumerator> enumerators() const;

  bool is_integral() const;
  bool is_number() const { return is_integral() || kind == TypeKind::floating; }
};

/// The type names of the words of a kernel argument that may be padding: no instruction reads them, or only an indexed
/// load can.
inline constexpr std::string_view unread_word_name = "unread";
inline constexpr std::string_view possibly_unread_word_name = "possibly unread";

/// Owns types, which stay where they are.
class TypeStore {
 public:
  const Type& add(Type type) { return types_.emplace_back(std::move(type)); }
  const Type& pointer_to(const Type& target, AddressSpace space = AddressSpace::generic);
  const Type& array_of(const Type& element, std::uint64_t count);
  const Type& renamed(Type type, std::string name);

 private:
  std::deque<Type> types_;
  std::map<std::pair<const Type*, AddressSpace>, const Type*> pointers_;
  std::map<std::pair<const Type*, std::uint64_t>, const Type*> arrays_;
};

/// A type that needs no declaration, such as "unsigned long", "int32_t", "__half" or "float4". Null for any other.
const Type* builtin_type(std::string_view name);

/// The same, for a name that is known to be one.
const Type& known_type(std::string_view name);

/// The format of a small float that libraries wrap in a struct, such as "__half" or "BFloat16". Null for other names.
const Type* wrapped_float(std::string_view struct_name);

}  // namespace gpucore
