#include "analysis/lane_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "analysis/attribution/thresholds.hpp"

namespace gpucore {
namespace {

struct Number {
  long double value = 0;  // wide enough for every 64-bit integer
  const std::string* text = nullptr;
};

std::optional<Number> parse_number(const Variable& variable) {
  if (!variable.value) return std::nullopt;
  char* end = nullptr;
  const long double value = std::strtold(variable.value->c_str(), &end);
  if (end == variable.value->c_str() || std::isnan(value)) return std::nullopt;
  return Number{value, &*variable.value};
}

const Variable* find_counterpart(const std::vector<Variable>& variables, std::size_t index,
                                 const std::vector<Variable>& others) {
  return index < others.size() && others[index].name == variables[index].name ? &others[index] : nullptr;
}

void mark_if_outlier(Variable& variable, Number own, const std::vector<Number>& others) {
  const auto [low, high] = std::ranges::minmax(others, {}, &Number::value);
  const long double gap = std::max(low.value - own.value, own.value - high.value);
  if (gap <= (others.size() > 1 ? high.value - low.value : thresholds::min_variable_gap)) return;
  variable.other_lanes = low.value == high.value ? *low.text : *low.text + " to " + *high.text;
}

}  // namespace

void keep_common_values(std::vector<Variable>& variables, const std::vector<Variable>& other_lane) {
  for (std::size_t i = 0; i < variables.size(); ++i) {
    Variable& variable = variables[i];
    const Variable* counterpart = find_counterpart(variables, i, other_lane);
    keep_common_values(variable.members, counterpart != nullptr ? counterpart->members : std::vector<Variable>{});
    if (!variable.value || (counterpart != nullptr && counterpart->value == variable.value)) continue;
    variable.value.reset();
    variable.reason = "differs between the candidates";
  }
}

void mark_outliers(std::vector<Variable>& variables, const std::vector<const std::vector<Variable>*>& other_lanes) {
  for (std::size_t i = 0; i < variables.size(); ++i) {
    Variable& variable = variables[i];
    const std::optional<Number> own = parse_number(variable);
    std::vector<Number> numbers;
    std::vector<const std::vector<Variable>*> members;
    for (const std::vector<Variable>* others : other_lanes) {
      const Variable* counterpart = find_counterpart(variables, i, *others);
      if (counterpart == nullptr) continue;
      if (!variable.members.empty()) members.push_back(&counterpart->members);
      if (!own) continue;
      const std::optional<Number> number = counterpart->value == variable.value ? own : parse_number(*counterpart);
      if (number) numbers.push_back(*number);
    }
    if (own && !numbers.empty()) mark_if_outlier(variable, *own, numbers);
    mark_outliers(variable.members, members);
  }
}

}  // namespace gpucore
