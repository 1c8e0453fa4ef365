#include "cli/command.h"

#include <unistd.h>

#include "common/safe_write.h"

namespace verto::cli {

void ConfigCommand::declare(OptionSet& options) {
  options.add("config", config_path_, "The YAML file").positional().required();
  options.add("set", settings_, "Override a key, as section.key=value; may be repeated");
  options.add("allow", allowed_, "Silence the guessing check with this code; may be repeated");
}

std::vector<std::string> ConfigCommand::overrides() const {
  std::vector<std::string> all = settings_;
  for (const std::string& code : allowed_) all.push_back("allow+=" + code);
  return all;
}

void print_result(std::string_view text) {
  write_fully(STDOUT_FILENO, text, "standard output");
}

}  // namespace verto::cli
