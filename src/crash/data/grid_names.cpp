#include "crash/data/grid_names.hpp"

#include "symbols/dwarf/declarations.hpp"
#include "values/arguments.hpp"
#include "values/untyped_words.hpp"

namespace gpucore {

const std::vector<NamedValue>& GridNames::get_arguments() const {
  return arguments_ ? *arguments_
                    : arguments_.emplace(read_arguments(index_, grid_, std::nullopt, PaddingPolicy::mark));
}

const GlobalNames* GridNames::find_globals() const {
  const CodeLocation kernel = globals_ ? CodeLocation() : index_.code().kernel(grid_);
  if (kernel) globals_.emplace(*kernel.cubin, *kernel.function, index_.dwarf_types());
  return globals_ ? &*globals_ : nullptr;
}

GridSymbol GridNames::find_symbol(const std::string& name) const {
  if (const GlobalNames* globals = find_globals()) {
    if (const GlobalVariable* variable = globals->find_variable(name)) return {.variable = variable};
    if (const auto enumerator = globals->find_enumerator(name))
      return {.constant = value_of(*enumerator->first, enumerator->second)};
  }
  const std::vector<NamedValue>& arguments = get_arguments();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].name == name || unnamed_parameter(i) == name) return {.constant = arguments[i].value};
  }
  return {};
}

const GridSymbol& GridNames::get_symbol(const std::string& name) const {
  const auto cached = symbols_.find(name);
  return cached != symbols_.end() ? cached->second : symbols_[name] = find_symbol(name);
}

}  // namespace gpucore
