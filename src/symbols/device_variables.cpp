#include "symbols/device_variables.hpp"

#include "formats/address_spaces.hpp"
#include "formats/cubin_records.hpp"

namespace gpucore {

std::vector<Symbol> list_device_variables(const Cubin& cubin) {
  std::vector<Symbol> variables;
  for (const std::string_view name : {cubin_format::zeroed_values_section, cubin_format::initial_values_section,
                                      cubin_format::constant_values_section}) {
    const CubinSection* section = cubin.section(name);
    if (section == nullptr) continue;
    for (const Symbol& symbol : cubin.symbols_in(section->index)) {
      const bool is_literal = symbol.name.starts_with('$') || symbol.name.starts_with("__unnamed_");
      if (symbol.address >= address_format::null_region_size && symbol.size > 1 && !is_literal)
        variables.push_back(symbol);
    }
  }
  return variables;
}

}  // namespace gpucore
