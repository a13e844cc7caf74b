#include <algorithm>
#include <cctype>
#include <numeric>

#include "io/format.hpp"
#include "values/expression/expression.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_names_listed = 40;
constexpr std::size_t max_name_compared = 64;

/// How much of the expression is quoted on each side of the mistake.
constexpr std::size_t max_context = 60;

/// Levenshtein's, with no regard to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Error ExpressionError::pointing_into(std::string_view expression) const {
  const std::size_t first = span_.start - std::min(span_.start, max_context);
  const std::string_view after = expression.substr(span_.end);
  return {ErrorKind::usage,
          format_text("{}{}>>{}<<{}{}: {}", first > 0 ? "..." : "", expression.substr(first, span_.start - first),
                      expression.substr(span_.start, span_.end - span_.start), after.substr(0, max_context),
                      after.size() > max_context ? "..." : "", what())};
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  const std::string* nearest = nullptr;
  std::size_t limit = (typed.size() + 1) / 3 + 1;
  for (const std::string& name : names) {
    if (std::max(name.size(), typed.size()) > max_name_compared) continue;
    if (const std::size_t distance = edit_distance(typed, name); distance < limit) {
      limit = distance;
      nearest = &name;
    }
  }
  return nearest != nullptr ? format_text("did you mean '{}'? ", *nearest) : "";
}

std::string name_list(std::vector<std::string> names) {
  if (names.size() > max_names_listed) {
    const std::size_t more = names.size() - max_names_listed;
    names.resize(max_names_listed);
    names.push_back(format_text("and {} more", more));
  }
  return join_strings(names, ", ");
}

}  // namespace gpucore
