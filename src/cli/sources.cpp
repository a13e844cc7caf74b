#include "cli/sources.hpp"

#include "io/format.hpp"

namespace gpucore::cli {

SourceOptions source_options(const Arguments& arguments) {
  SourceOptions options{.roots = arguments.all("source-root")};
  for (const std::string& map : arguments.all("prefix-map")) {
    const std::size_t equals = map.find('=');
    if (equals == std::string::npos) reject(format_text("--prefix-map takes OLD=NEW, not '{}'", map));
    options.prefix_maps.push_back({map.substr(0, equals), map.substr(equals + 1)});
  }
  return options;
}

}  // namespace gpucore::cli
