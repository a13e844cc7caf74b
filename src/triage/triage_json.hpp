// The writer and the reader of a triage's JSON, which formats/triage.schema.json describes.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "triage/baseline.hpp"

namespace gpucore::triage {

inline constexpr std::uint32_t triage_schema_version = 1;

std::string format_triage_json(const Triage& result);

/// Reads the records that format_triage_json() of this or any earlier release wrote; build_triage() recomputes the
/// rest. Throws an Error of kind `foreign` for a later `schema_version`, and of kind `corrupt` for an invalid field.
Inventory parse_triage_json(const nlohmann::json& json);

/// As parse_triage_json(), for the groups that are not gone.
Baseline parse_triage_baseline(const nlohmann::json& json);

}  // namespace gpucore::triage
