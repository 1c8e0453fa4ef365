#include "pipeline/prepare/tokenizer_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "pipeline/config/inheritance.h"
#include "pipeline/prepare/tokenizer_store.h"
#include "tokenizer/tokenizer_files.h"

namespace verto::pipeline {
namespace {

using SettingValues = std::map<std::string, std::string>;

constexpr std::array<const char*, 2> model_keys{"tokenizer.source_model", "tokenizer.target_model"};
constexpr const char* init_from_key = "train.init_from";
constexpr const char* vocab_size_key = "tokenizer.vocab_size";
constexpr const char* joint_key = "tokenizer.joint";

const tokenizer::Tokenizer& side_of(const tokenizer::TokenizerPair& pair, std::size_t side) {
  return side == 0 ? pair.source : pair.target;
}

void take_side(TokenizerPlan& plan, std::size_t side, const tokenizer::TokenizerPair& pair,
               const std::filesystem::path& folder) {
  const tokenizer::TokenizerFileNames names = tokenizer::tokenizer_file_names(pair.is_joint());
  plan.sides[side].take(side_of(pair, side), folder / (side == 0 ? names.source : names.target));
}

void plan_inherited(const Config& config, const model::ModelDescription& base, TokenizerPlan& plan) {
  plan.settings[init_from_key] = printable(config.train.init_from);
  for (TokenizerChoice& side : plan.sides) side = {.key = init_from_key, .is_given = true};
  for (const std::size_t side : {0U, 1U}) take_side(plan, side, base.tokenizers, base.folder);
}

// Tokenizer::load knows a file, and not the key that named it.
void load_given(const Config& config, TokenizerChoice& side, Findings& findings) {
  const std::string file = side.file;
  Findings refusals;
  refusals.attempt([&] { side.take(tokenizer::Tokenizer::load(file), file); });
  for (const Diagnostic& refusal : refusals.all()) {
    findings.add(refusal.at(config.origins.of(side.key), "is " + file));
  }
}

Diagnostic two_models_for_joint(const Config& config) {
  return Diagnostic::error("joint-needs-one-model", "a joint tokenizer cannot be two different models")
      .at(config.origins.of("tokenizer.joint"), "is true")
      .at(config.origins.of(model_keys[0]), "is " + config.tokenizer.source_model)
      .at(config.origins.of(model_keys[1]), "is " + config.tokenizer.target_model)
      .fixed_by("set tokenizer.joint to false, or give only one model", {"tokenizer.joint=false"});
}

void plan_given(const Config& config, TokenizerPlan& plan, Findings& findings) {
  const std::array files{config.tokenizer.source_model, config.tokenizer.target_model};
  for (const std::size_t index : {0U, 1U}) {
    if (files[index].empty()) continue;
    plan.settings[model_keys[index]] = printable(files[index]);
    TokenizerChoice& side = plan.sides[index];
    side = {.key = model_keys[index], .file = files[index], .is_given = true};
    load_given(config, side, findings);
  }
  if (config.tokenizer.joint == true && plan.is_complete() && !plan.is_joint()) {
    findings.add(two_models_for_joint(config));
  }
  if (!config.tokenizer.joint.value_or(true)) return;
  if (plan.sides[0].is_given && !plan.sides[1].is_given) plan.sides[1] = plan.sides[0];
  if (plan.sides[1].is_given && !plan.sides[0].is_given) plan.sides[0] = plan.sides[1];
  plan.trains_jointly = !plan.sides[0].is_given;
  const std::optional<model::Tying> tying = config.model.tie_embeddings;
  const bool needs_joint =
      config.train.both_directions > 0 || tying == model::Tying::all || tying == model::Tying::inputs;
  plan.fits_joint =
      plan.trains_jointly && !config.tokenizer.joint && !config.tokenizer.vocab_size && !needs_joint;
}

SettingValues training_settings(const tokenizer::TokenizerOptions& options, const TokenizerPlan& plan) {
  return {{"tokenizer.type", options.type == tokenizer::TokenizerType::bpe ? "bpe" : "unigram"},
          {vocab_size_key, options.vocab_size ? std::to_string(*options.vocab_size) : "auto"},
          {joint_key, plan.fits_joint ? "auto" : fmt::to_string(plan.trains_jointly)},
          {"tokenizer.sample_sentences", std::to_string(options.sample_sentences)}};
}

// What tokenizers show by themselves, for a checkpoint whose run has lost its tokenizer folder.
SettingValues evident_settings(const TokenizerPlan& plan, const tokenizer::TokenizerPair& kept) {
  SettingValues settings = plan.settings;
  const tokenizer::Tokenizer& trained = side_of(kept, plan.sides[0].is_given ? 1 : 0);
  settings["tokenizer.type"] = trained.algorithm();
  settings[vocab_size_key] = "auto";
  settings[joint_key] = kept.is_joint() ? "true" : "false";
  return settings;
}

// A fitted size is the same as that size asked for; and once a checkpoint exists, nothing is fitted again.
bool size_still_fits(const Config& config, const TokenizerPlan& plan, const tokenizer::TokenizerPair& kept,
                     bool is_pinned) {
  if (!config.tokenizer.vocab_size) return is_pinned;
  return std::ranges::all_of(std::array{0U, 1U}, [&](std::size_t side) {
    return plan.sides[side].is_given || side_of(kept, side).size() == *config.tokenizer.vocab_size;
  });
}

// The first setting by which the config means other tokenizers than the kept ones, and how.
std::optional<std::pair<std::string, std::string>> changed_setting(const TokenizerPlan& plan,
                                                                   const SettingValues& before,
                                                                   bool size_fits, std::int64_t kept_size) {
  for (const char* key : {init_from_key, model_keys[0], model_keys[1]}) {
    if (before.contains(key) && !plan.settings.contains(key)) {
      return {{key, fmt::format("is unset, but the run's tokenizer came from {}", before.at(key))}};
    }
  }
  for (const auto& [key, value] : plan.settings) {
    const auto earlier = before.find(key);
    if (key == model_keys[0] || key == model_keys[1]) continue;  // given models are compared by content
    if (earlier != before.end() && earlier->second == value) continue;
    if (key == vocab_size_key && size_fits) continue;
    if (key == vocab_size_key) {
      return {{key, fmt::format("is {}, but the run's tokenizer has {}", value,
                                format_count(kept_size, "piece"))}};
    }
    return {{key, fmt::format("is {}, but the run's tokenizer was made {}", value,
                              earlier == before.end() ? "without it" : "with " + earlier->second)}};
  }
  return std::nullopt;
}

void plan_trained(const Config& config, const std::optional<model::ModelDescription>& checkpoint,
                  TokenizerPlan& plan) {
  plan.settings.merge(training_settings(config.tokenizer, plan));
  for (TokenizerChoice& side : plan.sides) {
    if (!side.is_given) side = {.key = vocab_size_key, .size = config.tokenizer.vocab_size};
  }
  const StoredTokenizers stored = read_stored_tokenizers(config.run_folder());
  if (!checkpoint && !stored.tokenizers) return;
  const tokenizer::TokenizerPair& found = checkpoint ? checkpoint->tokenizers : *stored.tokenizers;
  const tokenizer::TokenizerPair kept{found.source.with_reserved({}), found.target.with_reserved({})};
  const bool is_described = stored.origin && stored.origin->describes(kept);
  SettingValues before = is_described ? stored.origin->settings : evident_settings(plan, kept);
  // As with the size, a fitted choice is the same as that choice asked for.
  if (kept.is_joint() == plan.trains_jointly || (checkpoint && !config.tokenizer.joint))
    before[joint_key] = plan.settings.at(joint_key);
  const auto change =
      changed_setting(plan, before, size_still_fits(config, plan, kept, checkpoint.has_value()),
                      side_of(kept, plan.sides[0].is_given ? 1 : 0).size());
  for (const std::size_t side : {0U, 1U}) {
    if (plan.sides[side].is_given) continue;
    if (change) {
      plan.sides[side].retrained_because = Evidence{config.origins.of(change->first), change->second};
    } else {
      take_side(plan, side, kept,
                is_described && stored.tokenizers ? config.run_folder().tokenizer() : checkpoint->folder);
    }
  }
  if (!change && !checkpoint) plan.trained_on = stored.origin->text_identity;
}

}  // namespace

void TokenizerChoice::take(const tokenizer::Tokenizer& found, const std::string& path) {
  tokenizer = found.with_reserved({});  // shards know nothing of a model's tags
  file = path;
  size = tokenizer->size();
  identity = found.identity();
}

bool TokenizerPlan::needs_training() const {
  return std::ranges::any_of(sides,
                             [](const TokenizerChoice& side) { return !side.is_given && !side.tokenizer; });
}

bool TokenizerPlan::is_joint() const {
  if (is_complete()) return pair().is_joint();
  return trains_jointly || (sides[0].is_given && sides[1].is_given && sides[0].file == sides[1].file);
}

void TokenizerPlan::require_text(const std::string& text_identity) {
  if (trained_on.empty() || trained_on == text_identity) return;
  trained_on.clear();
  for (TokenizerChoice& side : sides) {
    if (!side.is_given) side = {.key = side.key};
  }
}

TokenizerPlan plan_tokenizers(const RunState& run, Findings& findings) {
  const Config& config = run.config;
  TokenizerPlan plan;
  if (config.inherits_tokenizers) {
    plan_inherited(config, run.base_model->model, plan);
    return plan;
  }
  plan_given(config, plan, findings);
  if (plan.needs_training())
    plan_trained(config, run.checkpoint ? std::optional(run.checkpoint->model) : std::nullopt, plan);
  return plan;
}

}  // namespace verto::pipeline
