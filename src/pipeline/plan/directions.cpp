#include "pipeline/plan/directions.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "data/filters/drops.h"
#include "model/tags.h"
#include "pipeline/config/keys.h"
#include "pipeline/plan/corpus_checks.h"

namespace verto::pipeline {

namespace {

using model::Direction;
constexpr std::array direction_parts{&Direction::source_language, &Direction::target_language,
                                     &Direction::tag};

// Only a model with marks limits the languages of a run: any other can be taught new ones.
Direction settled(const TrainPlan& train_plan, Direction direction, const std::string& section) {
  direction.tag = model::tag_name(direction.tag);
  if (train_plan.marks.empty()) return direction;
  const model::ModelInfo& base =
      (train_plan.checkpoint ? train_plan.checkpoint->model : train_plan.base_model->model).info;
  const model::ModelInfo languages{.source_language = base.source_language,
                                   .target_language = base.target_language,
                                   .marks = train_plan.marks};
  return model::settle_direction(languages, direction, direction_origins(section, train_plan.config.origins));
}

std::vector<Direction> training_directions(const TrainPlan& train_plan) {
  const data::DataOptions& data = train_plan.config.data;
  std::vector<Direction> directions;
  directions.reserve(data.train.size());
  for (const data::CorpusOptions& corpus : data.train)
    directions.push_back(settled(train_plan, direction_of(corpus, data), corpus_section(directions.size())));
  return directions;
}

// Fills each empty part with what all of training has there.
Direction completed_by(const std::vector<Direction>& training, Direction direction) {
  for (const auto part : direction_parts) {
    const bool is_shared =
        !training.empty() &&
        std::ranges::adjacent_find(training, std::ranges::not_equal_to(), part) == training.end();
    if ((direction.*part).empty() && is_shared) direction.*part = training.front().*part;
  }
  return direction;
}

Direction scored_direction(const TrainPlan& train_plan, const data::CorpusOptions& corpus,
                           const std::string& section) {
  return settled(train_plan,
                 completed_by(training_directions(train_plan), direction_of(corpus, train_plan.config.data)),
                 section);
}

bool has_one_direction(const std::vector<Direction>& directions) {
  return std::ranges::adjacent_find(directions, std::ranges::not_equal_to()) == directions.end();
}

std::vector<training::ValidationPart> held_out_parts(const TrainPlan& train_plan,
                                                     const data::DataStats& stats, data::DropReason held,
                                                     std::int64_t pairs) {
  const std::vector<Direction> directions = training_directions(train_plan);
  if (has_one_direction(directions)) return {{"", directions.front(), pairs}};
  std::vector<training::ValidationPart> parts;
  for (std::size_t index = 0; index < directions.size(); ++index) {
    const auto& left_out = stats.corpora[index].left_out;
    if (const auto found = left_out.find(std::string(to_string(held))); found != left_out.end())
      parts.push_back({"", directions[index], found->second});
  }
  return parts;
}

void check_languages_kept(const TrainPlan& train_plan, const std::vector<Direction>& directions,
                          Findings& findings) {
  const auto& [model, state] = *train_plan.checkpoint;
  for (std::size_t index = 0; index < directions.size(); ++index) {
    const std::string section = corpus_section(index);
    const auto stored = [&](const std::string& key) {
      const auto found = state.settings.find(
          state.settings.contains(section + key) ? section + key : std::string("data") + key);
      return found == state.settings.end() ? "" : found->second;
    };
    const Direction& now = directions[index];
    const Direction before =
        settled(train_plan, {stored(".source_language"), stored(".target_language"), now.tag}, section);
    if (before == now) continue;
    findings.add(
        Diagnostic::error("language-changed", "a run that has begun cannot change a corpus's languages")
            .at(model.folder.string(),
                fmt::format("{} was {} to {}", section, before.source_language, before.target_language))
            .at(train_plan.config.origins.of(section),
                fmt::format("is {} to {}", now.source_language, now.target_language))
            .fixed_by("set them back to resume; or set run_dir to a new folder, with train.init_from to keep "
                      "the weights"));
  }
}

}  // namespace

void check_directions(const TrainPlan& train_plan, Findings& findings) {
  std::vector<Direction> training;
  if (!findings.attempt([&] { training = training_directions(train_plan); })) return;
  if (train_plan.checkpoint && !train_plan.marks.empty())
    findings.attempt([&] { check_languages_kept(train_plan, training, findings); });

  const Config& config = train_plan.config;
  data::DataOptions data = config.data;
  for (const auto& [section, corpus] : corpora_of(data)) {
    if (section.starts_with("data.train")) continue;
    findings.attempt([&] {
      model::choose_tag(languages_of(train_plan), scored_direction(train_plan, *corpus, section).tag,
                        config.origins.of(section + ".tag"));
    });
  }
  const data::DataStats stats = train_plan.data.stats.value_or(data::DataStats());
  for (const auto& [key, has_lost_some] :
       {std::pair<std::string, bool>("data.valid", data.valid.empty() && stats.valid_pairs != stats.held_out),
        {"data.test", !data.test && stats.test_pairs != stats.held_for_test}}) {
    if (!has_lost_some || has_one_direction(training)) continue;
    findings.add(
        Diagnostic::error("tag-needed", "the tags or languages of the held-out pairs cannot be told")
            .at(config.origins.of(key), "is no corpus, and some held-out pairs are empty or too long")
            .fixed_by(fmt::format("give {} a corpus, with a tag or languages of its own", key)));
  }
}

model::ModelInfo languages_of(const TrainPlan& train_plan) {
  const data::DataOptions& data = train_plan.config.data;
  const Direction usual = completed_by(training_directions(train_plan), {});
  return {.source_language = usual.source_language,
          .target_language = usual.target_language,
          .tags = train_plan.tags,
          .needs_tag = std::ranges::none_of(data.train, &std::string::empty, &data::CorpusOptions::tag),
          .marks = train_plan.marks};
}

std::vector<model::SequenceTemplate> training_templates(const TrainPlan& train_plan) {
  const model::ModelInfo info = languages_of(train_plan);
  std::vector<model::SequenceTemplate> templates;
  std::ranges::transform(
      training_directions(train_plan), std::back_inserter(templates),
      [&](const Direction& direction) { return model::template_for(info, direction, ""); });
  return templates;
}

std::vector<training::ValidationPart> validation_parts(const TrainPlan& train_plan,
                                                       const data::DataStats& stats) {
  const data::DataOptions& data = train_plan.config.data;
  if (data.valid.empty())
    return held_out_parts(train_plan, stats, data::DropReason::held_out, stats.valid_pairs);
  std::vector<training::ValidationPart> parts;
  parts.reserve(data.valid.size());
  for (std::size_t index = 0; index < data.valid.size(); ++index)
    parts.push_back({validation_set_name(data, index),
                     scored_direction(train_plan, data.valid[index], valid_section(index)),
                     stats.valid_sets.at(index).pairs});
  return parts;
}

std::vector<training::ValidationPart> test_parts(const TrainPlan& train_plan, const data::DataStats& stats) {
  const std::optional<data::CorpusOptions>& test = train_plan.config.data.test;
  if (!test) return held_out_parts(train_plan, stats, data::DropReason::held_for_test, stats.test_pairs);
  return {{"", scored_direction(train_plan, *test, "data.test"), stats.test_pairs}};
}

}  // namespace verto::pipeline
