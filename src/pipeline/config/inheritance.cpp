#include "pipeline/config/inheritance.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/text.h"
#include "model/architecture_json.h"
#include "pipeline/config/keys.h"
#include "tokenizer/tokenizer_files.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

namespace {

// The keys of the `model` section that decide the architecture.
std::vector<std::string> architecture_keys() {
  std::vector<std::string> keys{"tie_embeddings"};
  model::for_each_field([&](const char* key, auto /*member*/, const auto& /*limits*/, std::string_view help) {
    if (!help.empty()) keys.emplace_back(key);
  });
  return keys;
}

void inherit_architecture(const BaseModel& base_model, Config& config, Findings& findings) {
  const std::string folder = base_model.model.folder.string();
  OptionSet options;
  config.model.declare(options);
  for (const std::string& name : architecture_keys()) {
    const std::string key = "model." + name;
    const std::string inherited = model::field_text(base_model.model.info.architecture, name);
    Option& option = *options.find(name);
    if (config.origins.has(key)) {
      const std::string given = option.get().front();
      // A difference from the run's own checkpoint is reported when the run is planned.
      if (given == inherited || base_model.is_own_checkpoint) continue;
      findings.add(Diagnostic::error("architecture-mismatch",
                                     fmt::format("{} contradicts the model that training starts from", key))
                       .at(folder, fmt::format("{} is {}", name, inherited))
                       .at(config.origins.of(key), "is " + given)
                       .fixed_by("remove it: the architecture comes from train.init_from",
                                 {fmt::format("{}={}", key, inherited)}));
    }
    option.set(inherited);
    config.origins.record(key, folder);
  }
}

// A direction that the model lacks is refused when the run is planned.
void inherit_languages(const model::ModelInfo& base, Config& config) {
  for (const auto& [section, corpus] : corpora_of(config.data)) {
    Findings().attempt([&] {
      const model::Direction direction =
          model::settle_direction(base, direction_of(*corpus, config.data), {});
      if (base.needs_tag) corpus->tag = direction.tag;
      const model::SequenceTemplate ids = model::template_for(
          {.marks = base.marks}, {direction.source_language, direction.target_language}, "");
      config.source_marks =
          std::max(config.source_marks, std::ssize(ids.before_source) + std::ssize(ids.after_source));
      config.target_marks = std::max(config.target_marks, std::ssize(ids.before_target));
    });
  }
}

}  // namespace

model::Direction direction_of(const data::CorpusOptions& corpus, const data::DataOptions& data) {
  return {data.language_of(corpus, Side::source), data.language_of(corpus, Side::target), corpus.tag};
}

model::Direction direction_origins(const std::string& section, const Origins& origins) {
  const auto origin = [&](const std::string& key) {
    return origins.of((origins.has(section + key) ? section : "data") + key);
  };
  return {origin(".source_language"), origin(".target_language"), origins.of(section + ".tag")};
}

model::ModelInfo with_inherited_knowledge(model::ModelInfo info, const model::ModelInfo& base) {
  // One language alone may mean another direction.
  if (info.source_language.empty() && info.target_language.empty() && info.marks.empty()) {
    info.source_language = base.source_language;
    info.target_language = base.target_language;
  }
  info.family = base.family;
  // Fine-tuning on short sentences does not make the model forget long ones.
  info.text.longest_source =
      std::max(info.text.longest_source,
               base.text.longest_source > 0 ? base.text.longest_source : model::assumed_longest_source);
  std::set<std::string> abbreviations(info.text.abbreviations.begin(), info.text.abbreviations.end());
  abbreviations.insert(base.text.abbreviations.begin(), base.text.abbreviations.end());
  info.text.abbreviations.assign(abbreviations.begin(), abbreviations.end());
  return info;
}

Config inherit_from(const BaseModel& base_model, Config config, Findings& findings) {
  inherit_architecture(base_model, config, findings);
  inherit_languages(base_model.model.info, config);
  if (config.has_tokenizer_keys) return config;
  const tokenizer::TokenizerFileNames names =
      tokenizer::tokenizer_file_names(base_model.model.tokenizers.is_joint());
  config.tokenizer.source_model = (base_model.model.folder / names.source).string();
  config.tokenizer.target_model = (base_model.model.folder / names.target).string();
  config.origins.record("tokenizer.source_model", "train.init_from's");
  config.origins.record("tokenizer.target_model", "train.init_from's");
  config.inherits_tokenizers = true;
  return config;
}

}  // namespace verto::pipeline
