#include "cli/command.h"

namespace verto::cli {

// Each is defined in the file of its name.
std::unique_ptr<Command> init_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> clean_command();
std::unique_ptr<Command> prepare_command();
std::unique_ptr<Command> train_command();
std::unique_ptr<Command> translate_command();
std::unique_ptr<Command> serve_command();
std::unique_ptr<Command> score_command();
std::unique_ptr<Command> evaluate_command();
std::unique_ptr<Command> tokenize_command();
std::unique_ptr<Command> detokenize_command();
std::unique_ptr<Command> inspect_command();
std::unique_ptr<Command> average_command();
std::unique_ptr<Command> import_command();
std::unique_ptr<Command> export_command();

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {init_command, check_command, clean_command, prepare_command, train_command, translate_command,
        serve_command, score_command, evaluate_command, tokenize_command, detokenize_command, inspect_command,
        average_command, import_command, export_command}) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace verto::cli
