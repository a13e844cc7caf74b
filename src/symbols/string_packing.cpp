#include "symbols/string_packing.hpp"

#include "formats/code_names.hpp"
#include "symbols/names/name_syntax.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_packings = 1024;

/// The order in which the assembler's merge sort leaves equal items: it deals a list onto two piles, and on a tie
/// takes from the first. The list is `count` items from `first`, `step` apart, and so is each pile, read from its top.
void append_in_tie_order(std::int64_t first, std::int64_t step, std::int64_t count, std::vector<std::uint32_t>& order) {
  if (count == 1) order.push_back(first);
  if (count <= 1) return;
  for (std::int64_t pile = 0; pile < 2; ++pile) {
    const std::int64_t dealt = (count + 1 - pile) / 2;
    const std::int64_t top = first + step * (pile + 2 * (dealt - 1));
    append_in_tie_order(top, -2 * step, dealt, order);
  }
}

/// The part of a packing that has been worked out, from the end of the section back to `start`.
struct Packing {
  std::uint64_t start = 0;
  std::uint64_t requested_offset = 0;

  auto operator<=>(const Packing&) const = default;
};

template <class T>
void keep_distinct(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

std::vector<Symbol> in_packing_order(std::span<const Symbol> variables) {
  std::vector<std::uint32_t> order;
  append_in_tie_order(0, 1, std::ssize(variables), order);
  std::vector<std::pair<std::uint64_t, std::size_t>> size_and_rank;
  size_and_rank.reserve(order.size());
  for (const std::uint32_t index : order) size_and_rank.emplace_back(variables[index].size, size_and_rank.size());
  std::ranges::sort(size_and_rank);
  std::vector<Symbol> packed;
  packed.reserve(order.size());
  for (const auto& [size, rank] : size_and_rank) packed.push_back(variables[order[rank]]);
  return packed;
}

std::vector<std::string> strings_by_packing(Bytes values, std::span<const Symbol> variables, std::size_t requested) {
  std::vector<Packing> packings = {{values.size()}};
  std::vector<Packing> longer;
  for (std::size_t index = variables.size(); index-- > 0;) {
    const Symbol& variable = variables[index];
    const bool is_string = index == requested || starts_with_any(variable.name, code_names::string_symbols);
    longer.clear();
    for (const Packing& packing : packings) {
      // Any other variable may be aligned, which no symbol records, and then it lies before all the strings.
      if (!is_string) longer.push_back(packing);
      if (variable.size > packing.start) continue;
      const std::uint64_t start = packing.start - variable.size;
      if (is_string && string_at(values.first(packing.start), start).size() != variable.size - 1) continue;
      longer.push_back({start, index == requested ? start : packing.requested_offset});
    }
    if (!is_string) keep_distinct(longer);
    if (longer.size() > max_packings) return {};
    packings.swap(longer);
  }
  std::vector<std::string> texts;
  texts.reserve(packings.size());
  for (const Packing& packing : packings) texts.emplace_back(string_at(values, packing.requested_offset));
  keep_distinct(texts);
  return texts;
}

std::vector<std::string> strings_by_size(Bytes values, std::span<const Symbol> variables, std::uint64_t size) {
  std::vector<std::string> texts;
  for (std::size_t offset = 0; offset < values.size();) {
    const std::string_view text = string_at(values, offset);
    offset += text.size() + 1;
    if (text.size() + 1 == size && offset <= values.size()) texts.emplace_back(text);
  }
  if (std::ssize(texts) != std::ranges::count(variables, size, &Symbol::size)) return {};
  keep_distinct(texts);
  return texts;
}

}  // namespace gpucore
