#include "support/schema.hpp"

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "io/format.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

std::string schema_errors(const std::string& json_text, const std::string& schema_path) {
  using valijson::adapters::NlohmannJsonAdapter;
  static std::map<std::string, valijson::Schema> schemas;
  const auto [schema, is_new] = schemas.try_emplace(schema_path);
  if (is_new) {
    const nlohmann::json source = nlohmann::json::parse(read_file(project_path(schema_path)));
    valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(source), schema->second);
  }
  static valijson::Validator validator;
  const nlohmann::json document = nlohmann::json::parse(json_text);
  valijson::ValidationResults results;
  if (validator.validate(schema->second, NlohmannJsonAdapter(document), &results)) return "";
  std::string errors = "invalid:\n";
  for (const auto& error : results) errors += join_strings(error.context, "") + ": " + error.description + "\n";
  return errors;
}

}  // namespace gpucore::test
