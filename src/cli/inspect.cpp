#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/inspection.h"
#include "common/text.h"

namespace verto::cli {
namespace {

bool needs_own_lines(const Json& value) {
  return value.is_structured() && !value.empty() && (value.is_object() || value.front().is_structured());
}

std::string fact_as_text(const Json& value) {
  if (value.is_null() || (value.is_structured() && value.empty())) return "none";
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_string()) return dump_json(value);
  return value.get_ref<const std::string&>().empty() ? "not set" : printable(value.get<std::string>());
}

// An outline, in which the items of a list are numbered from 0.
void append_outline(const Json& facts, std::size_t indent, std::string& text) {
  std::size_t key_width = 0;
  for (const auto& fact : facts.items()) key_width = std::max(key_width, fact.key().size());
  for (const auto& fact : facts.items()) {
    const std::string key = std::string(indent, ' ') + printable(fact.key());
    if (needs_own_lines(fact.value())) {
      text += key + '\n';
      append_outline(fact.value(), indent + 2, text);
    } else {
      text += fmt::format("{:<{}}  {}\n", key, indent + key_width, fact_as_text(fact.value()));
    }
  }
}

class InspectCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"inspect", "Say what a run, shard, checkpoint, model or tokenizer is, and what made it",
            "runs/en-de/model"};
  }

  void declare(OptionSet& options) override {
    options.add("path", path_, "The folder or file").positional().required();
    options.add("json", as_json_, "Print one JSON object");
  }

  int run(Reporter& /*console*/) override {
    Findings findings;
    const Json facts = inspect_path(path_, findings);
    std::string text;
    if (as_json_) {
      text = dump_json(facts, 2) + '\n';
    } else {
      append_outline(facts, 0, text);
    }
    print_result(text);
    findings.throw_if_errors();
    return 0;
  }

 private:
  std::string path_;
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<Command> inspect_command() {
  return std::make_unique<InspectCommand>();
}

}  // namespace verto::cli
