#include "pipeline/plan/starting_config.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>

#include "common/shell_word.h"
#include "common/text.h"
#include "pipeline/config/keys.h"
#include "pipeline/config/yaml_tree.h"
#include "pipeline/plan/check_run.h"
#include "pipeline/prepare/inputs.h"

namespace verto::pipeline {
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

void require_corpora(const InitRequest& request) {
  const auto refuse = [](std::string message, std::string advice) {
    throw Error(Diagnostic::error("bad-argument", std::move(message)).fixed_by(std::move(advice)));
  };
  const bool has_teacher = !request.teachers.empty();
  if (has_teacher && !request.from.empty())
    refuse("--teacher cannot go with --from",
           "give --teacher to train a new student, or --from to fine-tune a model");
  if (has_teacher && request.sources.empty())
    refuse("--source is missing", "give --source, with text for the teacher to translate");
  if (request.sources.size() < request.targets.size() ||
      (request.sources.size() > request.targets.size() && !has_teacher))
    refuse(request.sources.size() < request.targets.size() ? "--source is missing" : "--target is missing",
           "give one --target for each --source");
  if (request.sources.empty() && request.corpora.empty())
    refuse("no corpus was given", "give --source and --target, or --corpus for a file that holds both sides");
  if (request.valid_source.empty() != request.valid_target.empty() ||
      (!request.valid_source.empty() && !request.valid_corpus.empty()))
    refuse("validation text needs both of its sides, once",
           "give both --valid-source and --valid-target, or --valid-corpus, or none");
}

// A teacher that cannot be read is refused later, with all that is known of it.
void take_languages_of_teacher(InitRequest& request) {
  if (request.teachers.empty()) return;
  Findings().attempt([&] {
    const model::ModelInfo info =
        model::describe_model(model::find_model_folder(request.teachers.front())).info;
    if (request.source_language.empty()) request.source_language = info.source_language;
    if (request.target_language.empty()) request.target_language = info.target_language;
  });
}

// The config that the flags state. Each key's origin is its flag.
Config config_of(const InitRequest& request, Findings& findings) {
  require_corpora(request);
  Config config{.run_dir = unused_run_dir(request), .allow = request.allow};
  const auto take = [&](const std::string& key, const std::string& flag, auto& field, const auto& given) {
    if (given == std::decay_t<decltype(given)>()) return;
    if constexpr (requires { field = given; }) {
      field = given;
    } else {
      field = *given;
    }
    config.origins.record(key, flag);
  };
  const auto add_corpus = [&](data::CorpusOptions& corpus, const std::string& section,
                              const std::string& stem, const data::CorpusOptions& files) {
    take(section + ".source", stem + "source", corpus.source, files.source);
    take(section + ".target", stem + "target", corpus.target, files.target);
    take(section + ".path", stem + "corpus", corpus.path, files.path);
    if (corpus.path.empty()) return;
    take(section + ".source_column", "--source-column", corpus.source_column, request.source_column);
    take(section + ".target_column", "--target-column", corpus.target_column, request.target_column);
  };
  data::DataOptions& data = config.data;
  const auto add_training = [&](const data::CorpusOptions& files) {
    const std::string section = corpus_section(data.train.size());
    add_corpus(data.train.emplace_back(), section, "--", files);
  };
  for (std::size_t index = 0; index < request.targets.size(); ++index)
    add_training({request.sources[index], request.targets[index]});
  for (const std::string& path : request.corpora) add_training({.path = path});
  if (!request.valid_source.empty() || !request.valid_corpus.empty())
    add_corpus(data.valid.emplace_back(), "data.valid", "--valid-",
               {request.valid_source, request.valid_target, request.valid_corpus});

  const bool has_real_pairs = !data.train.empty();
  for (std::size_t index = 0; index < request.sources.size() && !request.teachers.empty(); ++index) {
    const std::string section = corpus_section(data.train.size());
    add_training({request.sources[index]});
    take(section + ".translate_with", "--teacher", data.train.back().translate_with, request.teachers);
    if (!has_real_pairs && (data.valid.empty() || request.test_pairs)) data.train.back().hold_out = true;
  }

  take("run_dir", "--run-dir", config.run_dir, request.run_dir);
  take("data.test", "--test", data.test_pairs, request.test_pairs);
  take("data.source_language", "--source-language", data.source_language, request.source_language);
  take("data.target_language", "--target-language", data.target_language, request.target_language);
  take("data.encoding", "--encoding", data.encoding, request.encoding);
  take("data.max_length", "--max-length", data.max_length, request.max_length);
  take("data.max_length_ratio", "--max-length-ratio", data.max_length_ratio, request.max_length_ratio);
  if (!request.teachers.empty())
    take("model.preset", "--teacher", config.model.preset, std::optional(model::Preset::student));
  take("model.preset", "--preset", config.model.preset, request.preset);
  take("train.init_from", "--from", config.train.init_from, request.from);
  take("train.lora_rank", "--lora-rank", config.train.lora_rank, request.lora_rank);
  take("train.max_minutes", "--max-minutes", config.train.max_minutes, request.max_minutes);
  take("train.threads", "--threads", config.train.threads, request.threads);
  fill_from_preset(config, findings);
  return config;
}

// The settings are fitted to a run from its start, and may describe another model than a checkpoint's.
void check_not_begun(const RunState& run, Findings& findings) {
  const Config& config = run.config;
  if (!run.checkpoint && run.damaged_checkpoints.empty()) return;
  findings.add(Diagnostic::error("run-has-begun", "init chooses the settings of a new run")
                   .at(config.origins.of("run_dir"), fmt::format("{} has checkpoints", config.run_dir))
                   .fixed_by(fmt::format("name a new folder, or go on with that run: verto train {}",
                                         shell_word(config.run_folder().config().string()))));
}

// The estimate may be more than the text can yield, which is no fault until it is asked for by number.
std::int64_t reachable_vocabulary(const Config& config, const DataPlan& data) {
  const std::vector<tokenizer::TokenizerText>& texts = data.tokenizer_texts;
  const std::int64_t estimate = *data.summary.target_tokenizer.size;
  if (texts.empty() || !tokenizer::check_vocab_size(texts, {.vocab_size = estimate}, config.origins))
    return estimate;
  return tokenizer::train_tokenizers(texts, {}, config.origins).front().size();
}

std::string corpus_in_yaml(const data::CorpusOptions& corpus) {
  std::vector<std::string> entries;
  for (const auto& [key, value] : {std::pair("source", corpus.source),
                                   {"target", corpus.target},
                                   {"path", corpus.path},
                                   {"source_column", corpus.source_column},
                                   {"target_column", corpus.target_column}}) {
    if (!value.empty()) entries.push_back(fmt::format("{}: {}", key, yaml_scalar(value)));
  }
  if (corpus.is_synthetic()) {
    std::vector<std::string> models;
    std::ranges::transform(corpus.translate_with, std::back_inserter(models), yaml_scalar);
    entries.push_back(models.size() == 1 ? "translate_with: " + models.front()
                                         : fmt::format("translate_with: [{}]", fmt::join(models, ", ")));
  }
  if (corpus.hold_out) entries.emplace_back("hold_out: true");
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

// Those that were given and those that were fitted, section by section.
std::vector<Advice> settings_to_print(const InitRequest& request, const Config& given,
                                      const CheckedRun& checked) {
  const TrainPlan& train_plan = checked.plan;
  const bool is_numbered = request.run_dir.empty() && given.run_dir != usual_run_dir(request);
  std::vector<Advice> settings{{"run_dir", yaml_scalar(given.run_dir),
                                is_numbered ? "a new folder, as the one without a number is taken" : ""}};
  std::vector<std::string> items;
  std::ranges::transform(given.allow, std::back_inserter(items), yaml_scalar);
  if (!items.empty()) settings.push_back({"allow", fmt::format("[{}]", fmt::join(items, ", "))});

  const std::map<std::string, std::string> values = settings_of(given);
  const auto add_given = [&](std::initializer_list<std::string> keys, const std::string& reason) {
    for (const std::string& key : keys) {
      if (given.origins.has(key)) settings.push_back({key, yaml_scalar(values.at(key)), reason});
    }
  };
  const auto add_fitted = [&](std::string_view section) {
    std::ranges::copy_if(train_plan.advice, std::back_inserter(settings),
                         [&](const Advice& advice) { return advice.key.starts_with(section); });
  };
  add_given({"data.source_language", "data.target_language", "data.encoding", "data.max_length",
             "data.max_length_ratio"},
            "");
  items.clear();
  std::ranges::transform(given.data.train, std::back_inserter(items), corpus_in_yaml);
  settings.push_back(
      {"data.train",
       items.size() == 1 ? items.front() : fmt::format("\n    - {}", fmt::join(items, "\n    - ")),
       !given.data.valid.empty() ? ""
                                 : fmt::format("with no valid, {} will be held out{}",
                                               format_count(train_plan.data.stats->held_out, "pair"),
                                               given.data.train.front().hold_out
                                                   ? ", and BLEU shows only agreement with the teacher"
                                                   : "")});
  for (const data::CorpusOptions& set : given.data.valid)
    settings.push_back({"data.valid", corpus_in_yaml(set)});
  add_given({"data.test"}, "pairs that are held out, and scored once at the end");
  if (!given.inherits_tokenizers) {
    const DataSummary& data = checked.data.summary;
    if (!data.is_joint)
      settings.push_back({"tokenizer.joint", "false", "the languages have hardly a piece in common"});
    if (data.source_tokenizer.size == data.target_tokenizer.size) {
      settings.push_back(
          {"tokenizer.vocab_size", std::to_string(reachable_vocabulary(given, checked.data)),
           fmt::format("for {}; it grows with the text and the model, so that most pieces are seen often",
                       data.is_joint ? "both languages" : "each language")});
    }
  }
  add_given({"model.preset"},
            request.preset ? "as asked" : "a deep encoder and a shallow decoder, for speed");
  add_fitted("model.");
  add_given({"train.init_from"}, "gives the architecture and the tokenizer too");
  add_given({"train.lora_rank"}, "only adapters of this rank are trained");
  add_fitted("train.");
  add_given({"train.max_minutes", "train.threads"}, "as asked");
  add_fitted("translate.");
  return settings;
}

std::string in_yaml(const std::vector<Advice>& settings) {
  std::string yaml;
  std::string section;
  for (const Advice& setting : settings) {
    std::string line =
        fmt::format("{}:{}{}", setting.key, setting.value.starts_with('\n') ? "" : " ", setting.value);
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
  options.add("source", sources, "Source sentences, one a line; may be repeated");
  options.add("target", targets, "Their translations, line for line; one for each --source");
  options.add("corpus", corpora, "A table, JSON Lines or TMX file with both sides; may be repeated");
  options.add("valid_source", valid_source,
              "Source sentences for validation; without them, some pairs are held out");
  options.add("valid_target", valid_target, "Their translations");
  options.add("valid_corpus", valid_corpus, "One file with both sides, for validation");
  options.add("test", test_pairs, {1, 100'000}, "Hold out this many pairs, to score the finished model on");
  options.add("source_column", source_column,
              "The source's column or field in each --corpus, if the languages do not tell");
  options.add("target_column", target_column, "The target's");
  options.add("source_language", source_language, "A code, such as en");
  options.add("target_language", target_language, "A code, such as de");
  options.add("encoding", encoding, "Of files that have no byte-order mark; UTF-8 if left out");
  options.add("max_length", max_length, {1, 4096}, "Drop a pair with more pieces than this on either side");
  options.add("max_length_ratio", max_length_ratio, {1},
              "Drop a pair with one side this many times as long as the other");
  options.add("run_dir", run_dir, "The run's folder; a new one under runs if left out");
  options.add("preset", preset, model::preset_choices(),
              "The model's size; auto is the largest that can be trained well");
  options.add("from", from, "A model or run folder to fine-tune");
  options.add("teacher", teachers,
              "A model to distil, which translates each --source; several are an ensemble");
  options.add("lora_rank", lora_rank, {1, model::max_lora_rank},
              "Fine-tune only low-rank adapters (LoRA), of this rank");
  options.add("threads", threads, {1, 1024}, "CPU threads to train with; auto is every core");
  options.add("max_minutes", max_minutes, {0.01, 1e9}, "The time that training may take");
  options.add("allow", allow, "Silence the guessing check with this code; may be repeated");
}

Diagnostic with_init_flags(Diagnostic diagnostic) {
  static const std::regex key(
      R"(data\.(?:(?:train\[\d+\]|valid)\.(encoding|source_column|target_column)|(max_length_ratio|max_length)))");
  for (std::smatch found; std::regex_search(diagnostic.fix, found, key);) {
    std::string flag = "--" + found.str(1) + found.str(2);
    std::ranges::replace(flag, '_', '-');
    diagnostic.fix = found.prefix().str() + flag + found.suffix().str();
  }
  return diagnostic;
}

std::optional<std::string> starting_config(const InitRequest& given, const Host& host, Findings& findings,
                                           Reporter& reporter) {
  InitRequest request = given;
  take_languages_of_teacher(request);
  const RunState run = open_run(config_of(request, findings), findings);
  check_not_begun(run, findings);
  if (findings.has_errors()) return std::nullopt;
  const CheckedRun checked = check_run(run, host, findings, reporter);
  if (findings.has_errors()) return std::nullopt;
  const data::CorpusStats kept = checked.plan.data.stats->kept();
  return fmt::format("# Fitted by verto init to {} of about {} pieces each.\n",
                     format_count(kept.pairs, "pair"),
                     (std::max(kept.source_tokens, kept.target_tokens) / kept.pairs) + 1) +
         in_yaml(settings_to_print(request, run.config, checked));
}

}  // namespace verto::pipeline
