// The strings, functions, stacks and modules to which a recording's events refer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpucore/frame.hpp"
#include "trace/records.hpp"

namespace gpucore::trace {

using format::DefinitionId;

struct FunctionInfo {
  std::string_view name;  ///< Mangled. Empty if unknown.
  std::vector<format::ParameterExtent> parameters;
};

struct ModuleInfo {
  DefinitionId id = 0;
  format::ModuleDefinition definition{};
  std::string_view path;
};

/// A return address, and the module that was loaded there at the time.
struct CodeAddress {
  DefinitionId module = 0;
  Address address = 0;

  auto operator<=>(const CodeAddress&) const = default;
};

/// An id that names no record of the expected kind gives an empty result, and a count that exceeds its record is
/// reduced to fit. Nothing here throws.
class Definitions {
 public:
  Definitions() = default;
  explicit Definitions(std::vector<Record> records);

  const std::vector<Record>& get_records() const { return records_; }
  const std::vector<ModuleInfo>& get_modules() const { return modules_; }

  std::string_view read_string(DefinitionId id) const;
  FunctionInfo read_function(DefinitionId id) const;

  /// Both are innermost first.
  std::vector<Frame> read_python_stack(DefinitionId id) const;
  std::vector<CodeAddress> read_native_stack(DefinitionId id) const;

  /// The definitions to which `id` refers directly.
  std::vector<DefinitionId> list_references(DefinitionId id) const;

 private:
  /// The fixed part of the record, and the bytes that follow it.
  template <class Definition>
  std::pair<Definition, Bytes> read_definition(DefinitionId id, format::RecordKind kind) const;

  template <class Element>
  std::vector<Element> read_stack(DefinitionId id, format::RecordKind kind) const;

  std::vector<Record> records_;  ///< By ascending position.
  std::vector<ModuleInfo> modules_;
};

}  // namespace gpucore::trace
