#include "values/describe.hpp"

#include <algorithm>
#include <array>

#include "io/format.hpp"
#include "io/text.hpp"
#include "values/scalar_text.hpp"

namespace gpucore {
namespace {

constexpr unsigned max_depth = 12;

/// An aggregate up to this size is fetched in one read.
constexpr std::uint64_t max_prefetch_size = 256;
constexpr std::uint64_t string_chunk_size = 16;
constexpr std::size_t max_types_searched = 1024;
constexpr std::size_t max_extra_pointers = 3;

bool is_plain_char(const Type& type) { return type.kind == TypeKind::character && type.size == 1; }

bool is_text_unit(const Type& type) {
  return type.kind == TypeKind::character || (type.kind == TypeKind::integer && type.size == 1);
}

/// Whether text may lie in a type's own bytes. If the type is too large to search, it may.
bool may_hold_text(const Type& type) {
  std::vector<const Type*> types = {&type};
  for (std::size_t next = 0; next < types.size(); ++next) {
    const Type& inner = *types[next];
    if (is_text_unit(inner) || types.size() > max_types_searched) return true;
    if (inner.kind == TypeKind::array) types.push_back(inner.target);
    for (const Member& member : inner.members()) types.push_back(member.type);
  }
  return false;
}

/// A union shows its text through its other members too: a short std::string through its capacity.
bool shares_bytes_with_text(const Type& type, const Member& member, const std::vector<Member>& members) {
  if (type.is_union) return may_hold_text(type);
  return std::ranges::any_of(members, [&](const Member& other) {
    const bool overlaps =
        other.offset < member.offset + member.type->size && member.offset < other.offset + other.type->size;
    return &other != &member && overlaps && may_hold_text(*other.type);
  });
}

class Describer {
 public:
  Describer(const Target& target, const ValueLimits& limits)
      : target_(target), limits_(limits), members_left_(limits.members), may_follow_(limits.follows_pointers) {}

  Variable describe(std::string name, const Value& value, unsigned depth) {
    Variable variable{.name = std::move(name), .type = value.type->name};
    fill(variable, value, depth);
    return variable;
  }

 private:
  void fill(Variable& variable, const Value& value, unsigned depth) {
    const Type& type = *value.type;
    const bool is_empty_class = type.kind == TypeKind::structure && type.members().empty();
    variable.reason = is_empty_class ? "" : reason_for_whole(value);
    if (is_text_unit(type) && !target_.shows_text()) variable.reason = absent::withheld;
    if (!variable.reason.empty()) return;
    if (depth > max_depth) {
      variable.value = "...";
      return;
    }
    switch (type.kind) {
      case TypeKind::opaque: variable.reason = absent::unknown_type; break;
      case TypeKind::reference: fill(variable, pointee_of(value, target_), depth + 1); break;
      case TypeKind::array: fill_array(variable, prefetched(value), depth); break;
      case TypeKind::structure: fill_structure(variable, prefetched(value), depth); break;
      default: fill_scalar(variable, value, depth);
    }
  }

  Value prefetched(Value value) const {
    if (!value.bytes.empty() || !value.place || value.type->size > max_prefetch_size) return value;
    value.bytes = read_value(value_at(*value.type, *value.place), target_).bytes;
    return value;
  }

  void fill_scalar(Variable& variable, const Value& value, unsigned depth) {
    const Reading reading = read_value(value, target_);
    variable.reason = reading.reason;
    if (!reading) return;
    if (value.type->kind == TypeKind::pointer && limits_.number_format == NumberFormat::natural) {
      fill_pointer(variable, *value.type->target, {value.type->space, unsigned_of(reading.bytes)}, depth);
    } else {
      variable.value = format_number(reading.bytes, *value.type, limits_.number_format);
    }
  }

  void fill_pointer(Variable& variable, const Type& pointee, SpaceAddress place, unsigned depth) {
    variable.value = hex(place.address);
    const AddressSpace space = target_.resolve(place).space;
    if (space == AddressSpace::shared) *variable.value += " (shared)";
    if (space == AddressSpace::local) *variable.value += " (local)";
    const bool is_null = place.address == 0 && place.space == AddressSpace::generic;
    if (is_null || pointee.kind == TypeKind::opaque || !may_follow_) return;
    if (is_plain_char(pointee) && target_.shows_text()) return fill_string(variable, pointee, place);
    may_follow_ = false;
    variable.members.push_back(describe("*", value_at(pointee, place), depth + 1));
    may_follow_ = true;
  }

  void fill_string(Variable& variable, const Type& character, SpaceAddress place) const {
    std::vector<std::uint8_t> text;
    MemoryStatus status = MemoryStatus::ok;
    bool is_whole = false;
    while (!is_whole && text.size() < limits_.characters) {
      std::array<std::uint8_t, string_chunk_size> buffer{};
      const SpaceAddress next = {place.space, place.address + text.size()};
      MutableBytes chunk = MutableBytes(buffer).subspan(next.address % string_chunk_size);
      status = target_.read(next, chunk);
      if (status != MemoryStatus::ok) status = target_.read(next, chunk = chunk.first(1));
      if (status != MemoryStatus::ok) break;
      const auto end = std::ranges::find(chunk, 0);
      text.insert(text.end(), chunk.begin(), end);
      is_whole = end != chunk.end();
    }
    if (text.empty() && !is_whole) {
      const std::string_view reason = reason_for(status, target_.resolve(place).space);
      variable.members.push_back({.name = "*", .type = character.name, .reason = std::string(reason)});
      return;
    }
    const auto is_text = [](std::uint8_t byte) { return is_printable(byte) || byte == '\n' || byte == '\t'; };
    if (!limits_.shows_binary_strings && !std::ranges::all_of(text, is_text)) return;
    *variable.value += format_text(" {}{}", quoted_text(text), is_whole ? "" : "...");
  }

  /// False if the array is not all there, and is better shown by its elements.
  bool fill_text(Variable& variable, const Value& value) const {
    const Type shown{.size = std::min(value.type->count, limits_.characters)};
    const Reading reading = read_value(part_of(value, 0, shown), target_);
    if (!reading) return false;
    const auto end = std::ranges::find(reading.bytes, 0);
    const bool is_whole = end != reading.bytes.end() || shown.size == value.type->count;
    variable.value = quoted_text({reading.bytes.begin(), end}) + (is_whole ? "" : "...");
    return true;
  }

  void fill_array(Variable& variable, const Value& value, unsigned depth) {
    const Type& type = *value.type;
    if (is_text_unit(*type.target) && !target_.shows_text()) variable.reason = absent::withheld;
    if (type.count == 0) variable.reason = "its length is not known";
    const bool is_string = is_plain_char(*type.target) && limits_.number_format == NumberFormat::natural;
    if (!variable.reason.empty() || (is_string && fill_text(variable, value))) return;
    for (std::uint64_t i = 0; i < std::min(type.count, limits_.elements) && take_member(); ++i) {
      const Value element = part_of(value, i * type.target->size, *type.target);
      variable.members.push_back(describe(format_text("[{}]", i), element, depth + 1));
    }
    summarise(variable, type.count);
  }

  void fill_structure(Variable& variable, const Value& value, unsigned depth) {
    const std::vector<Member> members = flat_members(*value.type);
    variable.members.reserve(std::min<std::uint64_t>(members.size(), members_left_));
    for (const Member& member : members) {
      if (!take_member()) break;
      const bool is_hidden = !target_.shows_text() && shares_bytes_with_text(*value.type, member, members);
      const Value part = is_hidden ? missing_value(*member.type, absent::withheld) : member_of(value, member, target_);
      variable.members.push_back(describe(member.name, part, depth + 1));
    }
    summarise(variable, members.size());
  }

  bool take_member() {
    if (members_left_ == 0) return false;
    --members_left_;
    return true;
  }

  void summarise(Variable& variable, std::uint64_t member_count) const {
    std::vector<Variable>& members = variable.members;
    if (!members.empty() &&
        std::ranges::none_of(members, [](const Variable& member) { return member.value.has_value(); })) {
      variable.reason = members.front().reason;
      members.clear();
      return;
    }
    variable.value = summary_of(members, members.size() == member_count, limits_.summary_width);
  }

  static std::string summary_of(const std::vector<Variable>& members, bool is_complete, std::size_t width) {
    std::string text = "{";
    std::size_t marked_left = max_extra_pointers;
    bool is_cut = false;
    for (const Variable& member : members) {
      const std::size_t start = text.size();
      if (start > 1) text += ", ";
      if (!member.name.starts_with('[')) text.append(member.name).append(" = ");
      text += member.value ? std::string_view(*member.value) : "?";
      if (!is_cut && (start == 1 || text.size() <= width)) continue;
      is_cut = true;
      // Among untyped words, it is the pointers that a diagnosis names.
      if (member.name.starts_with('+') && member.type.ends_with("pointer") && marked_left > 0) {
        --marked_left;
      } else {
        text.erase(start);
        is_complete = false;
      }
    }
    if (!is_complete) text += members.empty() ? "..." : ", ...";
    return text + "}";
  }

  const Target& target_;
  const ValueLimits& limits_;
  std::uint64_t members_left_;
  bool may_follow_;
};

}  // namespace

Variable describe(std::string name, const Value& value, const Target& target, const ValueLimits& limits) {
  Variable variable = Describer(target, limits).describe(std::move(name), value, 0);
  if (variable.value && !value.remark.empty()) *variable.value += format_text(" ({})", value.remark);
  return variable;
}

}  // namespace gpucore
