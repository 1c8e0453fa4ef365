#include "cli/arguments.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <deque>

#include "common/findings.h"
#include "common/text.h"
#include "verto/version.h"

namespace verto::cli {
namespace {

// CLI11 would read a word such as "[a,b]" as a list. A NUL in front, which no argument can hold, hides it.
std::string shielded(std::string_view word) {
  return (word.starts_with('[') ? std::string(1, '\0') : "") + std::string(word);
}

std::vector<std::string> unshielded(std::vector<std::string> words) {
  for (std::string& word : words) std::erase(word, '\0');
  return words;
}

// "--batch-tokens", or "CONFIG" for a positional.
std::string spelling_of(const Option& option) {
  std::string name = option.key;
  if (option.is_positional) {
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return name;
  }
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

// A command's options as CLI11 sees them. CLI11 only splits the words; values are judged by the options.
class Subcommand {
 public:
  Subcommand(CLI::App& program, Command& command)
      : command_(command), parser_(program.add_subcommand(command.about().name, command.about().summary)) {
    parser_->footer(fmt::format("Example:\n  verto {} {}", command.about().name, command.about().example));
    parser_->allow_extras();
    command.declare(options_);
    const auto is_positional = [](const Option& option) { return option.is_positional; };
    const bool has_positionals = std::ranges::any_of(options_.all(), is_positional);
    for (const Option& option : options_.all()) flags_.push_back(add_flag(option, has_positionals));
  }

  [[nodiscard]] bool was_chosen() const { return parser_->parsed(); }
  [[nodiscard]] Command& command() const { return command_; }

  void set_options(Findings& findings) const {
    const std::string see_help = fmt::format("see verto {} --help", command_.about().name);
    std::vector<std::string> spellings;
    for (std::size_t index = 0; index < flags_.size(); ++index) {
      const Option& option = options_.all()[index];
      const std::string& spelling = spellings.emplace_back(spelling_of(option));
      const std::vector<std::string> values = unshielded(flags_[index]->results());
      const auto misuse = [&](const std::string& message) {
        findings.add(Diagnostic::error("bad-argument", message).at(spelling, option.help).fixed_by(see_help));
      };
      if (values.empty() && option.is_required) misuse(fmt::format("{} is missing", spelling));
      if (values.size() > 1 && option.kind != Option::Kind::list)
        misuse(fmt::format("{} is given twice", spelling));
      for (const std::string& value : values) {
        if (!value.empty() && option.set(value)) continue;
        misuse(fmt::format("{} takes {}, not {}", spelling, option.expects, quote(value)));
      }
    }
    const std::vector<std::string> extras = unshielded(parser_->remaining());
    if (extras.empty()) return;
    const auto near = nearest(extras.front().substr(0, extras.front().find('=')), spellings);
    findings.add(Diagnostic::error("bad-argument", fmt::format("verto {} does not take {}",
                                                               command_.about().name, quote(extras.front())))
                     .fixed_by(near ? fmt::format("did you mean {}?", *near) : see_help));
  }

 private:
  CLI::Option* add_flag(const Option& option, bool has_positionals) {
    std::string names = spelling_of(option);
    if (option.short_flag != 0) names = fmt::format("-{},{}", option.short_flag, names);
    // A choice that can be left open has a flag for each answer.
    if (option.kind == Option::Kind::boolean && option.clear)
      names += fmt::format(",--no-{}{{false}}", names.substr(2));
    if (option.kind == Option::Kind::boolean) return parser_->add_flag(names)->description(option.help);

    CLI::Option* flag =
        parser_->add_option(names)->description(option.help + (option.is_required ? " (required)" : ""));
    flag->type_name(option.kind == Option::Kind::number ? "N" : "TEXT");
    if (!option.choices.empty()) flag->type_name(fmt::to_string(fmt::join(option.choices, "|")));
    if (option.kind == Option::Kind::list) {
      // A flag that took several words would swallow a positional after it.
      flag->expected(1, -1)->allow_extra_args(option.is_positional || option.takes_several_words ||
                                              !has_positionals);
    } else if (!option.is_required && !option.get().empty()) {
      flag->default_str(option.get().front());
    }
    return flag->take_all();
  }

  Command& command_;
  CLI::App* parser_;
  OptionSet options_;
  std::vector<CLI::Option*> flags_;  // one for each of options_
};

Diagnostic no_such_command(const std::vector<std::string>& words,
                           const std::vector<std::unique_ptr<Command>>& commands) {
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const auto& command : commands) names.push_back(command->about().name);
  const auto near = words.empty() ? std::nullopt : nearest(words.front(), names);
  return Diagnostic::error("bad-argument", words.empty() ? "no command was given"
                                                         : quote(words.front()) + " is not a command")
      .fixed_by(near ? fmt::format("did you mean {}?", *near)
                     : fmt::format("choose from {}; see verto --help", fmt::join(names, ", ")));
}

}  // namespace

Command* parse_arguments(int count, const char* const* arguments,
                         const std::vector<std::unique_ptr<Command>>& commands) {
  CLI::App program("Verto trains neural machine translation models and translates with them.", "verto");
  program.set_version_flag("--version", fmt::format("verto {}", version()));
  program.allow_extras()->require_subcommand(0, 1);
  std::deque<Subcommand> subcommands;
  for (const auto& command : commands) subcommands.emplace_back(program, *command);

  std::vector<std::string> last_first;
  for (int index = count - 1; index > 0; --index) last_first.push_back(shielded(arguments[index]));
  try {
    program.parse(last_first);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& failure) {
    // With extras allowed and nothing required, all that is left to fail is a flag without its value.
    const std::string_view report = failure.what();
    throw Error(
        Diagnostic::error("bad-argument", fmt::format("{} needs a value", report.substr(0, report.find(':'))))
            .fixed_by("put the value after it"));
  }

  const auto chosen = std::ranges::find_if(subcommands, &Subcommand::was_chosen);
  if (chosen == subcommands.end() || !program.remaining().empty()) {
    throw Error(no_such_command(unshielded(program.remaining()), commands));
  }
  Findings findings;
  chosen->set_options(findings);
  findings.throw_if_errors();
  return &chosen->command();
}

}  // namespace verto::cli
