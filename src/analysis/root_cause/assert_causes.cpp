#include "analysis/root_cause/assert_causes.hpp"

#include "io/text.hpp"

namespace gpucore {

std::vector<RootCause> find_assert_root_causes(std::string_view expression) {
  const std::string text = lower_case(expression);
  const auto contains = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  // The last two are PyTorch's checks of an embedding's row and of a loss's target class.
  const bool is_bounds_check = (contains("index") && (contains("out of bounds") || contains("out of range"))) ||
                               contains("index <") || contains("< n_classes");
  return is_bounds_check ? std::vector{RootCause::invalid_index} : std::vector<RootCause>{};
}

}  // namespace gpucore
