#include <fmt/format.h>
#include <algorithm>
#include <mutex>
#include "cli/model_command.h"
#include "cli/signals.h"
#include "common/io/line_reader.h"
#include "common/sentence.h"
#include "common/text.h"
#include "server/server.h"

namespace verto::cli {
namespace {

std::vector<std::string> read_api_keys(const std::string& path) {
  std::vector<std::string> keys;
  LineReader reader(path);
  while (const std::optional<Line> line = reader.next()) {
    const std::string_view key = trim_sentence(line->text.substr(0, line->text.find('#')));
    if (!line->is_valid) {
      throw Error(Diagnostic::error("wrong-encoding", path + " is not in UTF-8")
                      .at(fmt::format("{}:{}", path, line->number), "has bytes that are not text")
                      .fixed_by("save it as UTF-8"));
    }
    if (!is_blank(key)) keys.emplace_back(key);
  }
  if (!keys.empty()) return keys;
  throw Error(Diagnostic::error("unprotected-server", "the file of API keys holds none")
                  .at("--api-key-file", "is " + path)
                  .fixed_by("write one key on each line, such as one from openssl rand -hex 16"));
}

class ServeCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"serve", "Serve models over HTTP, with LibreTranslate's API and a page",
            "--model runs/en-de --model runs/de-en"};
  }

  void declare(OptionSet& options) override {
    options.add("model", model_paths_, "A model folder, or a run folder; may be repeated").required();
    options.add("host", options_.host,
                "The address to listen on; any but loopback needs --api-key-file or --open");
    options.add("port", options_.port, {0, 65535}, "The port to listen on; 0 takes any that is free");
    options.add("api_key_file", key_paths_,
                "A file with one key on each line, of which every request needs one");
    options.add("open", options_.is_open, "Let anyone who can reach the address use the server");
    options.add(
        "allow_origin", options_.allowed_origins,
        "Let web pages of this origin call it, such as https://example.org, or * for all; may be repeated");
    options.add("glossary", options_.glossary,
                "A file of terms for the language pairs that it names: TSV, CSV or TBX");
    options.add("max_body_mb", options_.max_body_mb, {1, 512}, "The largest request, in megabytes");
    options.add("max_queue", options_.max_queue, {1, 10'000},
                "Requests in hand at once; more get status 429");
    options.add("char_limit", options_.char_limit, {1, 250'000}, "The most characters in one text");
    declare_load_options(options, load_options_);
  }

  int run(Reporter& console) override {
    for (const std::string& path : key_paths_)
      std::ranges::copy(read_api_keys(path), std::back_inserter(options_.api_keys));
    options_.on_failure = [&console](const std::string& reason) {
      static std::mutex mutex;
      const std::scoped_lock lock(mutex);
      console.say("A request failed: " + reason);
    };
    server::require_safe(options_);
    std::vector<Translator> translators;
    translators.reserve(model_paths_.size());
    for (const std::string& path : model_paths_) translators.emplace_back(path, load_options_);
    if (!translators.front().device().empty()) console.say("Using " + translators.front().device());
    server::Server server(std::move(translators), options_);
    defer_signals();
    console.say(fmt::format("Serving {} at {}", server.describe(), server.url()));
    server.run([] { return requested_exit_status() != 0; });
    console.say("Stopped, with every request answered");
    return 0;
  }

 private:
  std::vector<std::string> model_paths_;
  std::vector<std::string> key_paths_;
  server::ServerOptions options_;
  LoadOptions load_options_;
};

}  // namespace

std::unique_ptr<Command> serve_command() {
  return std::make_unique<ServeCommand>();
}

}  // namespace verto::cli
