#include "cli/reference.hpp"
#include "io/output.hpp"

namespace gpucore::cli {
namespace {

int execute_generate(const Arguments& arguments) {
  const std::string what = arguments.operands.size() == 1 ? arguments.operands.front() : "";
  if (what != "man" && what != "bash" && what != "zsh") reject("say what to generate: man, bash or zsh");
  write_output(arguments.text("output").value_or("-"), what == "man"    ? manual_page()
                                                       : what == "bash" ? bash_completion()
                                                                        : zsh_completion());
  return success;
}

}  // namespace

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back({"help,h", "", "show this help"});
  return options;
}

std::vector<std::string> flags_of(const Option& option) {
  const std::size_t comma = option.name.find(',');
  std::vector<std::string> flags = {"--" + std::string(option.name.substr(0, comma))};
  if (comma != std::string_view::npos) flags.push_back("-" + std::string(option.name.substr(comma + 1)));
  return flags;
}

Command generate_command() {
  return {.operands = "man|bash|zsh",
          .description = "Prints the manual page, or the completions for a shell. The packages install all three.",
          .options = {{"output,o", "FILE", "write to this file"}},
          .examples =
              "source <(gpucore generate bash)\n"
              "gpucore generate man | man -l -",
          .run = execute_generate};
}

}  // namespace gpucore::cli
