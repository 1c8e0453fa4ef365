#include "cli/command.h"

namespace verto {

// Each is defined in the file of its name.
[[gnu::weak]] std::unique_ptr<Command> check_command();
[[gnu::weak]] std::unique_ptr<Command> prepare_command();
[[gnu::weak]] std::unique_ptr<Command> train_command();
[[gnu::weak]] std::unique_ptr<Command> translate_command();
[[gnu::weak]] std::unique_ptr<Command> score_command();
[[gnu::weak]] std::unique_ptr<Command> evaluate_command();
[[gnu::weak]] std::unique_ptr<Command> tokenize_command();
[[gnu::weak]] std::unique_ptr<Command> detokenize_command();
[[gnu::weak]] std::unique_ptr<Command> inspect_command();

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : {check_command, prepare_command, train_command, translate_command, score_command,
                          evaluate_command, tokenize_command, detokenize_command, inspect_command}) {
    if (make != nullptr) commands.push_back(make());
  }
  return commands;
}

}  // namespace verto
