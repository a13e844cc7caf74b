// The options that `run` and `env` share.
#pragma once

#include "cli/command.hpp"
#include "jobs/settings.hpp"

namespace gpucore::cli {

/// The shared options, followed by `options`.
std::vector<Option> with_dump_options(const std::vector<Option>& options);

jobs::DumpOptions parse_dump_options(const Arguments& arguments);

}  // namespace gpucore::cli
