// What a cubin declares outside its functions: __device__, __constant__ and __shared__ variables, types, enumerators.
#pragma once

#include "symbols/cubin.hpp"
#include "symbols/dwarf/dwarf_types.hpp"

namespace gpucore {

struct GlobalVariable {
  std::string name;            ///< With its namespaces.
  const Type* type = nullptr;  ///< Null if there is only a symbol.
  std::uint64_t size = 0;
  AddressSpace space = AddressSpace::global;
  Address address = 0;
};

/// A name may be given whole or by its last parts. The cubin and `types` must outlive this.
class GlobalNames {
 public:
  /// Of shared variables, only those that `kernel` can reach are kept.
  GlobalNames(const Cubin& cubin, const Function& kernel, DwarfTypes& types);

  const std::vector<GlobalVariable>& variables() const { return variables_; }

  /// Null if the name fits none, or several in part.
  const GlobalVariable* find_variable(std::string_view name) const;
  const Type* find_type(std::string_view name) const;
  std::optional<std::pair<const Type*, std::uint64_t>> find_enumerator(std::string_view name) const;

 private:
  struct NamedDie {
    std::string name;
    Dwarf_Die die;
  };

  void add_scope(Dwarf_Die scope, const std::string& prefix, unsigned depth);
  void add_variable(Dwarf_Die die, const std::string& prefix);
  void add_symbols(const Cubin& cubin, const Function& kernel);

  DwarfTypes& types_;
  std::vector<GlobalVariable> variables_;
  std::vector<NamedDie> type_dies_;
};

}  // namespace gpucore
