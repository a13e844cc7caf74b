#include "values/argument_types/inferred_type.hpp"

#include <algorithm>

#include "values/argument_types/known_layouts.hpp"
#include "values/argument_types/tensor_map_members.hpp"

namespace gpucore {

void infer_argument_type(const RawArgument& argument, const GetConstantReads& get_reads, PaddingPolicy padding,
                         Value& value) {
  const std::uint64_t size = argument.bytes.size();
  // An empty class has one byte. A type of 2 to 4 bytes is an enumeration or wraps a number.
  if (argument.type_name.empty() ? size <= sizeof(Address) : size > 1 && size <= sizeof(std::uint32_t)) {
    value.type = &make_word_type(argument);
    return;
  }
  if (const Type* array = find_array_type(argument)) {
    value.type = array;
    return;
  }
  const std::optional<DecodedMembers> layout = decode_known_layout(argument);
  std::vector<NamedValue> decoded;
  std::vector<std::optional<ConstantRead>> reads(size, ConstantRead::certain);
  for (const auto& [range, members] : layout ? std::vector{*layout} : decode_tensor_maps(argument)) {
    decoded.insert(decoded.end(), members.begin(), members.end());
    std::ranges::fill(std::span(reads).subspan(range.start, range.end - range.start), std::nullopt);
  }
  const bool is_fully_decoded = std::ranges::count(reads, ConstantRead::certain) == 0;
  if (!is_fully_decoded) {
    const std::vector<ConstantRead>& bank_reads = get_reads();
    for (std::uint64_t offset = 0; offset < size && argument.bank_offset + offset < bank_reads.size(); ++offset) {
      if (reads[offset]) reads[offset] = bank_reads[argument.bank_offset + offset];
    }
  }
  std::vector<Member> words = list_words(argument, reads, padding);
  if (words.empty() && decoded.empty()) {
    value = missing_value(*value.type, absent::unread);
  } else if (size == 1) {
    value.type = reads.front() == ConstantRead::certain ? &make_word_type(argument) : words.front().type;
  } else {
    const bool is_unnamed_map =
        argument.type_name.empty() && !decoded.empty() && !decoded.front().name.starts_with('+');
    set_struct_type(value, is_unnamed_map ? std::string(recognised_tensor_map_name) : argument.type_name, decoded,
                    std::move(words), argument.store);
  }
}

}  // namespace gpucore
