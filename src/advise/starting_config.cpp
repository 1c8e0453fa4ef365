#include "advise/starting_config.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/shell_word.h"
#include "base/text.h"
#include "config/yaml_tree.h"
#include "diagnose/run_folder_checks.h"
#include "prepare/assessment.h"
#include "prepare/groundwork.h"

namespace verto {
namespace {

std::string usual_run_dir(const InitRequest& request) {
  const bool has_languages = !request.source_language.empty() && !request.target_language.empty();
  return "runs/" + (has_languages ? request.source_language + "-" + request.target_language : "model");
}

// A folder that holds no run yet, so that the config starts one.
std::string unused_run_dir(const InitRequest& request) {
  const std::string stem = usual_run_dir(request);
  std::error_code unreadable;
  std::string folder = stem;
  for (int number = 2; std::filesystem::exists(folder, unreadable); ++number)
    folder = fmt::format("{}-{}", stem, number);
  return folder;
}

Config config_of(const InitRequest& request) {
  if (request.valid_source.empty() != request.valid_target.empty()) {
    throw Error(Diagnostic::error("bad-argument", "validation text needs both of its sides")
                    .fixed_by("give both --valid-source and --valid-target, or neither"));
  }
  Config config{.run_dir = request.run_dir.empty() ? unused_run_dir(request) : request.run_dir,
                .allow = request.allow};
  DataOptions& data = config.data;
  data.train.push_back({.source = request.source, .target = request.target});
  if (!request.valid_source.empty())
    data.valid = {.source = request.valid_source, .target = request.valid_target};
  data.source_language = request.source_language;
  data.target_language = request.target_language;
  if (!request.encoding.empty()) {
    data.encoding = request.encoding;
    config.origins.record("data.encoding", "--encoding");
  }
  if (request.max_length) {
    data.max_length = *request.max_length;
    config.origins.record("data.max_length", "--max-length");
  }
  if (request.max_length_ratio) {
    data.max_length_ratio = *request.max_length_ratio;
    config.origins.record("data.max_length_ratio", "--max-length-ratio");
  }
  if (!request.run_dir.empty()) config.origins.record("run_dir", "--run-dir");
  for (const std::string side : {"source", "target"}) {
    config.origins.record("data.train[0]." + side, "--" + side);
    config.origins.record("data.valid." + side, "--valid-" + side);
  }
  return config;
}

// The settings are fitted to a run from its start, and may describe another model than a checkpoint's.
void check_not_begun(const Config& config, Findings& findings) {
  const RunFolder run{config.run_dir};
  if (list_checkpoints(run).empty()) return;
  findings.add(Diagnostic::error("run-has-begun", "init chooses the settings of a new run")
                   .at(config.origins.of("run_dir"), fmt::format("{} has checkpoints", config.run_dir))
                   .fixed_by(fmt::format("name a new folder, or go on with that run: verto train {}",
                                         shell_word(run.config().string()))));
}

// The estimate may be more than the text can yield, which is no fault until it is asked for by number.
std::int64_t reachable_vocabulary(const Config& config, const DataAssessment& data) {
  const std::vector<TokenizerText>& texts = data.groundwork->tokenizer_texts;
  const std::int64_t estimate = *data.target_tokenizer.size;
  if (texts.empty() || !check_vocab_size(texts, {.vocab_size = estimate}, config.origins)) return estimate;
  return train_tokenizers(texts, {}, config.origins).front().size();
}

std::string files_in_yaml(const CorpusOptions& corpus) {
  return fmt::format("{{source: {}, target: {}}}", yaml_scalar(corpus.source), yaml_scalar(corpus.target));
}

std::vector<Advice> given_settings(const InitRequest& request, const Config& config,
                                   const DataFigures& figures) {
  const bool is_numbered = request.run_dir.empty() && config.run_dir != usual_run_dir(request);
  std::vector<Advice> settings{{"run_dir", yaml_scalar(config.run_dir),
                                is_numbered ? "a new folder, as the one without a number is taken" : ""}};
  std::vector<std::string> allowed;
  std::ranges::transform(config.allow, std::back_inserter(allowed), yaml_scalar);
  if (!allowed.empty()) settings.push_back({"allow", fmt::format("[{}]", fmt::join(allowed, ", "))});
  const DataOptions& data = config.data;
  if (!data.source_language.empty())
    settings.push_back({"data.source_language", yaml_scalar(data.source_language)});
  if (!data.target_language.empty())
    settings.push_back({"data.target_language", yaml_scalar(data.target_language)});
  if (config.origins.has("data.encoding")) settings.push_back({"data.encoding", yaml_scalar(data.encoding)});
  if (request.max_length) settings.push_back({"data.max_length", fmt::to_string(data.max_length)});
  if (request.max_length_ratio)
    settings.push_back({"data.max_length_ratio", fmt::to_string(data.max_length_ratio)});
  settings.push_back({"data.train", files_in_yaml(data.train.front()),
                      data.valid ? ""
                                 : fmt::format("with no valid, {} will be held out",
                                               format_count(figures.held_out, "pair"))});
  if (data.valid) settings.push_back({"data.valid", files_in_yaml(*data.valid)});
  return settings;
}

std::string in_yaml(const std::vector<Advice>& settings) {
  std::string yaml;
  std::string section;
  for (const Advice& setting : settings) {
    std::string line = fmt::format("{}: {}", setting.key, setting.value);
    if (const std::size_t dot = setting.key.find('.'); dot != std::string::npos) {
      if (std::exchange(section, setting.key.substr(0, dot)) != setting.key.substr(0, dot))
        yaml += section + ":\n";
      line.replace(0, dot + 1, "  ");
    }
    yaml += setting.reason.empty() ? line + '\n' : fmt::format("{:<24} # {}\n", line, setting.reason);
  }
  return yaml;
}

}  // namespace

void InitRequest::declare(OptionSet& options) {
  options.add("source", source, "Source sentences, one a line").required();
  options.add("target", target, "Their translations, line for line").required();
  options.add("valid_source", valid_source,
              "Source sentences for validation; without them, some pairs are held out");
  options.add("valid_target", valid_target, "Their translations");
  options.add("source_language", source_language, "A code, such as en");
  options.add("target_language", target_language, "A code, such as de");
  options.add("encoding", encoding, "Of files that have no byte-order mark; UTF-8 if left out");
  options.add("max_length", max_length, {1, 4096}, "Drop a pair with more pieces than this on either side");
  options.add("max_length_ratio", max_length_ratio, {1},
              "Drop a pair with one side this many times as long as the other");
  options.add("run_dir", run_dir, "The run's folder; a new one under runs if left out");
  options.add("preset", preset, preset_choices(),
              "The model's size; auto is the largest that can be trained well");
  options.add("max_minutes", max_minutes, {0.01, 1e9}, "The time that training may take");
  options.add("allow", allow, "Silence the guessing check with this code; may be repeated");
}

Diagnostic with_init_flags(Diagnostic diagnostic) {
  // A key stands before any that it starts with.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> flags{
      {{"data.train[0].encoding", "--encoding"},
       {"data.valid.encoding", "--encoding"},
       {"data.max_length_ratio", "--max-length-ratio"},
       {"data.max_length", "--max-length"}}};
  for (const auto& [key, flag] : flags) {
    if (const std::size_t start = diagnostic.fix.find(key); start != std::string::npos)
      diagnostic.fix.replace(start, key.size(), flag);
  }
  return diagnostic;
}

std::optional<std::string> starting_config(const InitRequest& request, const Host& host, Findings& findings,
                                           Reporter& reporter) {
  const Config config = config_of(request);
  check_run_folder(config, findings);
  check_not_begun(config, findings);
  if (findings.has_errors()) return std::nullopt;
  const DataAssessment data = assess_data(config, findings, reporter);
  if (findings.has_errors()) return std::nullopt;

  const Workload workload = workload_of(config, data.figures.value());
  const Situation situation{.pairs = workload.epoch.pairs,
                            .tokens = std::max(workload.epoch.source_tokens, workload.epoch.target_tokens),
                            // An estimate may have missed the longest.
                            .longest_sentence = config.data.max_length + 1,
                            .valid_pairs = data.figures->valid_pairs,
                            .vocabulary = reachable_vocabulary(config, data),
                            .host = host,
                            .speed = ProcessorSpeed::measured(host.cpu_favours_bfloat16),
                            .preset = request.preset,
                            .max_minutes = request.max_minutes};
  std::vector<Advice> settings = given_settings(request, config, *data.figures);
  std::ranges::move(advise(situation), std::back_inserter(settings));
  return fmt::format("# Fitted by verto init to {} of about {} pieces each.\n",
                     format_count(situation.pairs, "pair"), situation.tokens / situation.pairs) +
         in_yaml(settings);
}

}  // namespace verto
