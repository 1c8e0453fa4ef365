#include "pipeline/plan/advice.h"

#include <gtest/gtest.h>

#include <map>

#include "pipeline/plan/budget.h"
#include "pipeline/plan/resolve.h"
#include "support/assertions.h"
#include "training/checkpoint.h"

namespace verto::testing {
namespace {

constexpr Host laptop{.memory = 16'000'000'000, .cores = 2};
constexpr Host gpu_server{
    .memory = 128'000'000'000, .cores = 16, .has_gpu = true, .gpu_memory = 80'000'000'000};

Situation situation_of(std::int64_t pairs, const Host& host) {
  const std::int64_t vocabulary = std::min<std::int64_t>(1000 + (pairs / 4), 32'000);
  return {.pairs = pairs,
          .tokens = 20 * pairs,
          .longest_sentence = 257,
          .source_vocab = vocabulary,
          .target_vocab = vocabulary,
          .host = host};
}

Config bare_config(TrainOptions train) {
  Config config{.train = std::move(train), .fits_preset = true};
  use_preset(config, Preset::small);
  if (config.train.max_minutes) config.origins.record("train.max_minutes", "test");
  return config;
}

std::map<std::string, Advice> advice_by_key(const Situation& situation, TrainOptions train = {}) {
  Config config = bare_config(std::move(train));
  std::map<std::string, Advice> found;
  for (const Advice& advice : fit_settings(config, situation)) found[advice.key] = advice;
  return found;
}

TEST(Advice, IsCompleteAndExplainedAtEverySize) {
  for (std::int64_t pairs = 20; pairs <= 200'000'000; pairs *= 10) {
    for (const Host& host : {laptop, gpu_server}) {
      for (const std::optional<double> minutes :
           {std::optional<double>(), std::optional(0.5), std::optional(6000.0)}) {
        const auto advice = advice_by_key(situation_of(pairs, host), {.max_minutes = minutes});
        for (const char* key : {"model.preset", "model.dropout", "train.learning_rate"})
          EXPECT_NE(advice.at(key).reason, "");
        EXPECT_GE(std::stoll(advice.at("train.batch_tokens").value), 257);
        EXPECT_TRUE(advice.contains("train.epochs") || advice.contains("train.max_minutes") || minutes);
      }
    }
  }
}

TEST(Advice, TheModelGrowsWithTextTimeAndMemory) {
  const auto preset = [](std::int64_t pairs, const Host& host, std::optional<double> minutes = {}) {
    return choose_preset(bare_config({.max_minutes = minutes}), situation_of(pairs, host), {});
  };
  EXPECT_EQ(preset(2000, gpu_server), Preset::tiny);
  EXPECT_EQ(preset(30'000, laptop, 120), Preset::small);
  EXPECT_EQ(preset(30'000, laptop, 30), Preset::compact);
  EXPECT_EQ(preset(30'000, laptop, 20), Preset::quick);
  EXPECT_EQ(preset(30'000, laptop, 5), Preset::quick);
  EXPECT_EQ(preset(30'000, {.memory = 500'000'000, .cores = 2}), Preset::tiny);
  EXPECT_EQ(preset(4'000'000, gpu_server), Preset::base);
  EXPECT_EQ(preset(100'000'000, gpu_server, 10'000), Preset::big);
  EXPECT_EQ(preset(100'000'000, laptop), Preset::small);
}

TEST(Advice, OnlyABriefRunGetsARepeatPenaltyAndNoAverage) {
  const auto brief = advice_by_key(situation_of(500'000, laptop), {.max_minutes = 30});
  EXPECT_TRUE(brief.contains("translate.repeat_penalty"));
  EXPECT_EQ(brief.at("train.average_decay").value, "0");
  for (const TrainOptions& train : {TrainOptions{.max_minutes = 30}, TrainOptions{.max_steps = 100}}) {
    const auto advice = advice_by_key(situation_of(30'000, laptop), train);
    EXPECT_FALSE(advice.contains("translate.repeat_penalty"));
    EXPECT_EQ(advice.at("train.average_decay").value, "0.999");
  }
}

TEST(Advice, MuonForgetsFasterOnlyWherePairsAreSeenOften) {
  const auto decay = [](double minutes) {
    const auto advice = advice_by_key(situation_of(30'000, laptop), {.max_minutes = minutes});
    EXPECT_EQ(advice.at("train.optimizer").value, "muon");
    return std::stod(advice.at("train.weight_decay").value);
  };
  EXPECT_LE(decay(10), 0.1);
  EXPECT_GT(decay(45), 0.25);
}

TEST(Advice, ALargeCorpusWithLittleTimeGetsASmallModelAndTheFastMethods) {
  const auto advice = advice_by_key(situation_of(500'000, laptop), {.max_minutes = 30});
  EXPECT_EQ(advice.at("model.preset").value, "quick");
  EXPECT_EQ(advice.at("train.optimizer").value, "muon");
  EXPECT_EQ(advice.at("train.schedule").value, "linear");
  EXPECT_EQ(advice.at("train.sampled_softmax").value, "4000");
  EXPECT_FALSE(advice_by_key(situation_of(500'000, laptop), {.max_minutes = 30, .learning_rate = 0.001})
                   .contains("train.optimizer"));
  EXPECT_FALSE(advice_by_key(situation_of(500'000, gpu_server)).contains("train.optimizer"));

  const auto pieces = [](const Host& host, double minutes) {
    return largest_useful_vocabulary(bare_config({.max_minutes = minutes}), 2'000'000, 300e6, host);
  };
  EXPECT_EQ(pieces(laptop, 30), 8000);
  EXPECT_EQ(pieces(laptop, 120), 16'000);  // for `compact`
  EXPECT_EQ(pieces(laptop, 600), 16'000);
  EXPECT_EQ(pieces(gpu_server, 600), 32'000);
}

TEST(Advice, AFittedLinearScheduleLastsOnlyWhileTheRunHasAnEnd) {
  const auto resumed_with = [](TrainOptions train) {
    Config config = bare_config(std::move(train));
    restore_resolved(config,
                     {{"train.schedule", "linear"},
                      {"train.max_minutes", "30"},
                      {automatic_setting, "train.max_minutes train.schedule"}},
                     "checkpoint", laptop);
    return config.train.schedule;
  };
  EXPECT_EQ(resumed_with({}), Schedule::linear);
  EXPECT_EQ(resumed_with({.max_minutes = 60}), Schedule::linear);
  EXPECT_EQ(resumed_with({.patience = 3}), Schedule::inverse_sqrt);
}

TEST(Advice, SaysWhenARunWillSeeOnlyPartOfTheCorpus) {
  const auto advice = advice_by_key(situation_of(100'000'000, laptop));
  EXPECT_TRUE(
      mentions(advice.at("train.max_minutes").reason, {"% of the corpus", "2 cores", "--max-minutes"}));
}

TEST(Advice, RegularizesAsFarAsTheCorpusCouldBeLearntByHeart) {
  const auto once = advice_by_key(situation_of(100'000'000, laptop));
  EXPECT_EQ(once.at("model.dropout").value, "0");
  EXPECT_FALSE(once.contains("train.consistency"));

  const auto short_of_time = advice_by_key(situation_of(2000, laptop), {.max_minutes = 8});
  EXPECT_EQ(short_of_time.at("model.dropout").value, "0.3");
  EXPECT_FALSE(short_of_time.contains("train.consistency"));
  EXPECT_FALSE(
      advice_by_key(situation_of(2000, laptop), {.max_minutes = 3}).contains("train.both_directions"));

  const auto at_leisure = advice_by_key(situation_of(2000, laptop), {.max_minutes = 120});
  EXPECT_EQ(at_leisure.at("model.dropout").value, "0.2");
  EXPECT_TRUE(at_leisure.contains("train.consistency"));
  EXPECT_EQ(at_leisure.at("train.both_directions").value, "50");
}

TEST(Advice, ValidatesSeldomWhereThatWouldTakeMuchOfTheTime) {
  Situation situation = situation_of(30'000, laptop);
  const auto pairs_between_validations = [&](std::int64_t valid_pairs) {
    situation.valid_pairs = valid_pairs;
    const auto advice = advice_by_key(situation, {.max_minutes = 2});
    return std::stod(advice.at("train.valid_every").value) *
           std::stod(advice.at("train.batch_tokens").value) / 20;
  };
  EXPECT_EQ(pairs_between_validations(20), pairs_between_validations(0));
  EXPECT_NEAR(pairs_between_validations(2000), 20 * 2000, 2000);
}

TEST(Advice, AFasterProcessorGetsMoreEpochsAndBfloat16OnlyWhereThatIsFaster) {
  Situation situation = situation_of(30'000, laptop);
  const Config config = bare_config({.max_minutes = 30});
  EXPECT_NEAR(budget_for(config, situation, {.float32 = 160e9}).epochs,
              2 * budget_for(config, situation, {}).epochs, 1e-6);
  EXPECT_FALSE(advice_by_key(situation).contains("train.precision"));
  situation.host.cpu_has_bfloat16 = situation.host.cpu_favours_bfloat16 = true;
  EXPECT_EQ(advice_by_key(situation).at("train.precision").value, "bfloat16");
}

}  // namespace
}  // namespace verto::testing
