#include "pipeline/plan/planning.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "pipeline/plan/advice.h"
#include "pipeline/plan/config_checks.h"
#include "pipeline/plan/coverage.h"
#include "pipeline/plan/resolve.h"
#include "support/assertions.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

// A run planned from figures alone: sentences of 20 pieces on average and 50 at most, and 8,000 pieces.
struct Planned {
  struct Setting {
    std::int64_t pairs = 1'000'000;
    std::int64_t memory = 16'000'000'000;
    std::int64_t gpu_memory = 0;
    std::optional<TrainingState> state;
  };

  explicit Planned(const std::vector<std::string>& overrides) : Planned(overrides, Setting()) {}

  Planned(const std::vector<std::string>& overrides, const Setting& setting) {
    Scratch folder;
    const std::string text =
        "run_dir: " + (folder / "run").string() + "\ndata: {train: a.tsv}\nmodel: {preset: small}\n";
    Config& config = train_plan.config;
    config = load_config(folder.write("c.yaml", text), overrides, findings);
    const Host host{.memory = setting.memory, .cores = 4, .gpu_memory = setting.gpu_memory};
    check_config(config, findings);
    if (setting.state) restore_resolved(config, setting.state->settings, "checkpoint", host);
    const std::int64_t pairs = setting.pairs * std::ssize(config.data.train);
    if (!setting.state) fit_settings(config, {pairs, 21 * pairs, 41, 51, 0, 8000, 8000, true, host});
    resolve_remaining(config, true, host);
    train_plan.architecture = config.model.applied_to({.source_vocab = 8000, .target_vocab = 8000});
    DataStats& stats = train_plan.data.stats.emplace();
    stats.corpora.assign(config.data.train.size(), {setting.pairs, 20 * setting.pairs, 20 * setting.pairs});
    stats.source_lengths = stats.target_lengths = {19, 30, 40, 50};
    plan_run(train_plan, host, findings);
    for (const Diagnostic& diagnostic : findings.all()) report += to_string(diagnostic) + '\n';
  }

  [[nodiscard]] const TrainOptions& train() const { return train_plan.config.train; }
  [[nodiscard]] const PlanSummary& plan() const { return train_plan.summary.value(); }
  [[nodiscard]] std::vector<std::string> fix() const { return findings.all().at(0).fix_settings; }

  TrainPlan train_plan;
  Findings findings;
  std::string report;
};

using Strings = std::vector<std::string>;

TEST(Planning, SaysHowLittleOfFortyMillionPairsARunSees) {
  const Planned planned({"train.batch_sentences=64", "train.max_steps=100000"}, {.pairs = 40'000'000});
  const std::string_view words = "this run sees about 16% of the corpus; one epoch takes 625,000 steps";
  EXPECT_TRUE(mentions(planned.report, {"warning[partial-epoch]", words, "--set train.max_steps"}));
  EXPECT_TRUE(mentions(to_string(planned.plan()), {words, "40,000,000 kept", "about 64 pairs a step"}));
  const Json json = plan_to_json(planned.plan());
  EXPECT_EQ(json["steps_per_epoch"], 625'000);
  EXPECT_DOUBLE_EQ(json["share_seen"].get<double>(), 0.16);
}

TEST(Planning, FitsTheBatchToTheGpuAndKeepsItOutOfTheHostsMemory) {
  const Strings base{"model.preset=base", "train.epochs=20"};
  const Planned large(base, {.memory = 2'000'000'000, .gpu_memory = 80'000'000'000});
  EXPECT_EQ(large.train().batch_tokens, 8192);
  EXPECT_EQ(large.report, "");
  EXPECT_EQ(large.train().precision, std::nullopt);
  EXPECT_EQ(Planned(base, {.gpu_memory = 6'000'000'000}).train().batch_tokens, 2048);
  EXPECT_EQ(
      Planned({"train.device=cpu", "train.epochs=20"}, {.gpu_memory = 80'000'000'000}).train().batch_tokens,
      2048);
}

TEST(Planning, WeighsCorporaByTheirRepeats) {
  const Planned planned({"data.train=[a.tsv, {path: b.tsv, repeat: 3}]"}, {.pairs = 1000});
  EXPECT_EQ(planned.plan().length.pairs_per_epoch, 4000);
  EXPECT_TRUE(mentions(to_string(planned.plan()), {"a.tsv: 1,000 pairs, 25%", "1,000 pairs times 3, 75%"}));
  EXPECT_TRUE(mentions(Planned({"data.train.repeat=0.001"}, {.pairs = 100}).report, {"leaves no pair"}));
}

TEST(Coverage, GoesByEpochsAndRepeats) {
  EXPECT_DOUBLE_EQ(share_seen(0, 3), 0);
  EXPECT_DOUBLE_EQ(share_seen(0.25, 1), 0.25);
  EXPECT_DOUBLE_EQ(share_seen(0.5, 2), 0.75);
  EXPECT_DOUBLE_EQ(share_seen(0.5, 0.25), 0.125);
  EXPECT_DOUBLE_EQ(share_seen(3, 0.25), 0.75);
  EXPECT_DOUBLE_EQ(share_seen(3, 2), 1);
}

TEST(Planning, CountsThePairsThatALowRepeatLeavesUnseen) {
  const std::string corpora = "data.train=[a.tsv, {path: b.tsv, repeat: 0.1}]";
  const Planned planned({corpora, "train.epochs=2"}, {.pairs = 1000});
  EXPECT_DOUBLE_EQ(plan_to_json(planned.plan())["share_seen"].get<double>(), 0.6);
  EXPECT_TRUE(mentions(planned.report, {"warning[partial-epoch]", "sees about 60% of the corpus",
                                        "data.train[1].repeat", "takes 10 epochs"}));
  EXPECT_EQ(planned.fix(), (Strings{"train.epochs=10", "train.max_steps=auto"}));

  const Planned mended({corpora, "train.epochs=10"}, {.pairs = 1000});
  EXPECT_EQ(mended.report, "");
  EXPECT_EQ(mended.plan().length.share_seen, 1);
  EXPECT_EQ(Planned({"data.train.repeat=2", "train.epochs=0.5"}).plan().length.share_seen, 0.75);
}

TEST(Planning, EndsAtTheFirstLimitCountingFromWhereTheRunStands) {
  const TrainingState halfway{.step = 30, .position = {.epoch = 1, .place = 500}};
  EXPECT_EQ(measure_run({.epochs = 2.5, .max_steps = 1000}, 1000, 100, {}).steps, 250);
  EXPECT_EQ(measure_run({.epochs = 2.5, .max_steps = 50}, 1000, 100, {}).epochs, 0.5);
  EXPECT_EQ(measure_run({.epochs = 2}, 1000, 100, halfway).steps, 80);
  EXPECT_EQ(measure_run({.max_steps = 130}, 1000, 100, halfway).epochs, 2.5);
  EXPECT_EQ(measure_run({.max_steps = 10}, 1000, 100, halfway).steps, 30);
  EXPECT_FALSE(measure_run({.max_minutes = 5}, 1000, 100, {}).steps);
}

TEST(Resolving, GivesALargeCorpusTheUsualValues) {
  const Planned planned({"model.dropout=0.3", "train.patience=3"});
  EXPECT_EQ(planned.report, "");
  EXPECT_EQ(planned.train().batch_tokens, 2048);
  EXPECT_EQ(planned.train().optimizer, training::Optimizer::muon);
  EXPECT_EQ(planned.train().learning_rate, 5.6e-3);
  EXPECT_EQ(planned.train().warmup_steps, 4000);
  EXPECT_EQ(planned.train().valid_every, 5000);
  EXPECT_EQ(planned.train().save_every, 5000);
  EXPECT_EQ(planned.train().patience, 3);
  EXPECT_EQ(planned.train().update_tokens, 8192);
  EXPECT_EQ(planned.train().threads, 4);
  EXPECT_FALSE(planned.train().epochs || planned.train().batch_sentences || planned.train().device);
  EXPECT_EQ(planned.train_plan.config.model.attention_dropout, 0.1);
  EXPECT_EQ(planned.train_plan.config.model.tie_embeddings, Tying::all);
  EXPECT_EQ(usual_learning_rate(training::Optimizer::adamw, 1024), 5.1e-4);
}

TEST(Resolving, FitsASmallCorpusAndAShortRun) {
  const Planned planned({"train.max_steps=600"}, {.pairs = 200});
  EXPECT_EQ(planned.train().batch_tokens, 512);
  EXPECT_EQ(planned.train().warmup_steps, 100);
  EXPECT_EQ(planned.train().valid_every, 100);
  EXPECT_FALSE(planned.train().patience);
  EXPECT_LT(Planned({"train.max_minutes=1"}).train().warmup_steps, 100);
}

TEST(Resolving, ShrinksTheBatchWhenMemoryIsShort) {
  const MemoryForecast usual = Planned({}).plan().memory;
  const auto memory = static_cast<std::int64_t>(usual.total());
  const Planned planned({}, {.memory = memory});
  EXPECT_EQ(planned.report, "");
  EXPECT_LT(planned.train().batch_tokens, 2048);
  EXPECT_GE(planned.train().batch_tokens, 51);
}

TEST(Resolving, KeepsWhatARunBeganWithButNotItsLimits) {
  const TrainingState state{.settings = {{"train.batch_tokens", "300"},
                                         {"train.warmup_steps", "7"},
                                         {"train.learning_rate", "0.002"},
                                         {"train.threads", "3"},
                                         {"train.valid_every", "9"},
                                         {"train.device", "cpu"},
                                         {"train.update_tokens", "900"},
                                         {"train.max_steps", "10"},
                                         {"train.patience", "5"}}};
  const Planned planned({"train.epochs=2", "train.learning_rate=0.001"}, {.state = state});
  EXPECT_EQ(planned.train().batch_tokens, 300);
  EXPECT_EQ(planned.train().warmup_steps, 7);
  EXPECT_EQ(planned.train().threads, 3);
  EXPECT_EQ(planned.train().learning_rate, 0.001);
  EXPECT_FALSE(planned.train().max_steps || planned.train().patience || planned.train().device ||
               planned.train().update_tokens);
  const TrainingState wide{.settings = {{"train.threads", "64"},
                                        {"train.batch_tokens", "300"},
                                        {"train.warmup_steps", "7"},
                                        {"train.learning_rate", "0.002"},
                                        {"train.valid_every", "9"}}};
  EXPECT_EQ(Planned({}, {.state = wide}).train().threads, 4);
  EXPECT_EQ(Planned({"train.threads=64"}, {.state = wide}).train().threads, 64);
}

TEST(Resolving, KeepsALimitThatAutoChoseUntilTheUserSetsOne) {
  const TrainingState state{
      .settings = {{"train.batch_tokens", "300"},
                   {"train.warmup_steps", "7"},
                   {"train.learning_rate", "0.002"},
                   {"train.valid_every", "9"},
                   {"train.epochs", "12"},
                   {"train.update_tokens", "900"},
                   {"train.precision", "bfloat16"},
                   {automatic_setting, "train.epochs train.precision train.update_tokens"}}};
  const Planned resumed({"train.max_minutes=100000"}, {.state = state});
  EXPECT_EQ(resumed.train().epochs, 12);
  EXPECT_EQ(resumed.train().update_tokens, 900);
  EXPECT_FALSE(resumed.train().precision) << "this host lacks it";
  EXPECT_FALSE(Planned({"train.max_steps=5"}, {.state = state}).train().epochs);
}

TEST(RunChecks, RefuseABatchShorterThanASentence) {
  EXPECT_EQ(Planned({"train.batch_tokens=51"}).report, "");
  EXPECT_EQ(Planned({"train.batch_tokens=4096", "train.update_tokens=100"}).report, "");
  EXPECT_TRUE(mentions(Planned({"train.batch_tokens=50"}).report, {"error[batch-too-small]", "51 tokens"}));
  EXPECT_TRUE(mentions(Planned({"train.update_tokens=4"}).report, {"batch-too-small", "not batches"}));
  EXPECT_EQ(Planned({"train.batch_tokens=32", "allow=batch-too-small"}).report, "");
}

TEST(RunChecks, TurnANoamMultiplierIntoItsPeak) {
  const Planned planned({"model.preset=base", "train.learning_rate=2", "train.warmup_steps=8000"});
  EXPECT_TRUE(mentions(planned.report, {"warning[learning-rate-high]", "Noam"}));
  EXPECT_EQ(planned.fix(), Strings{"train.learning_rate=0.00099"});
  EXPECT_EQ(Planned({"model.preset=tiny", "train.learning_rate=0.005"}).report, "");
}

TEST(RunChecks, SuggestSizesThatDivide) {
  const Planned planned({"model.width=500", "model.heads=8"});
  EXPECT_TRUE(
      mentions(planned.report, {"model.width to 512 (head size 64)", "model.heads to 10 (head size 50)"}));
  EXPECT_TRUE(
      mentions(Planned({"model.heads=6"}).report, {"preset small model.width", "to 240", "heads to 4"}));
}

TEST(RunChecks, NameTheKeyThatTakesTooMuchMemory) {
  EXPECT_EQ(Planned({"train.batch_tokens=50000000"}).fix(), Strings{"train.batch_tokens=2048"});
  EXPECT_EQ(Planned({"model.width=65536"}).fix(), Strings{"model.width=512"});
  EXPECT_EQ(Planned({"model.feed_forward=10000000"}).fix(), Strings{"model.feed_forward=2048"});
  EXPECT_EQ(Planned({"train.batch_tokens=50000000", "train.batch_sentences=64"}).report, "");
  EXPECT_TRUE(mentions(Planned({}, {.memory = 1000}).report, {"a machine with more memory"}));
}

TEST(RunChecks, FindSizesThatFitFromTheLargestThatCanBeAskedFor) {
  Strings overrides{"model.width=16777216",      "model.feed_forward=67108864", "model.heads=16777216",
                    "model.encoder_layers=1000", "model.decoder_layers=1000",   "train.batch_tokens=1e9"};
  const Planned refused(overrides, {.memory = 600'000'000});
  EXPECT_TRUE(refused.findings.has_errors());
  for (const std::string& setting : refused.fix()) overrides.push_back(setting);
  EXPECT_EQ(Planned(overrides, {.memory = 600'000'000}).report, "");
}

}  // namespace
}  // namespace verto::testing
