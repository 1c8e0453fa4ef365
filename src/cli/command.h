#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/options.h"
#include "common/reporter.h"

namespace verto::cli {

// One mode of the program. Its options become flags: the key `batch_tokens` is `--batch-tokens`.
class Command {
 public:
  virtual ~Command() = default;

  // What `--help` shows.
  struct About {
    std::string name;
    std::string summary;
    std::string example;  // the words after the name
  };

  [[nodiscard]] virtual About about() const = 0;
  virtual void declare(OptionSet& options) = 0;
  // Returns the exit status, or throws Error.
  virtual int run(Reporter& console) = 0;
};

// A command that takes CONFIG and `--set`.
class ConfigCommand : public Command {
 public:
  void declare(OptionSet& options) override;

 protected:
  // The `--set` overrides, with the codes of `--allow` added to `allow`.
  [[nodiscard]] std::vector<std::string> overrides() const;

  std::string config_path_;

 private:
  std::vector<std::string> settings_;
  std::vector<std::string> allowed_;
};

// Writes a result to standard output. A failed write throws Error.
void print_result(std::string_view text);

// In the order that `--help` lists them.
std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace verto::cli
