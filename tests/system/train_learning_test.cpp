#include "support/corpora.h"
#include "system/train_fixture.h"
#include "verto/train.h"

namespace verto::testing {
namespace {

using Learning = TrainFixture;

TEST_F(Learning, LearnsToTranslateSentencesThatItNeverSaw) {
  write_tiny_run(folder_, 4000);
  ASSERT_TRUE(train({"model.width=64", "model.heads=4", "model.feed_forward=128", "model.dropout=0",
                     "tokenizer.type=bpe", "train.max_steps=700", "train.warmup_steps=60",
                     "train.learning_rate=0.006", "train.schedule=cosine", "train.valid_every=350"})
                  .succeeded());
  const ParallelText test = toy_corpus(100, 3);
  folder_.write_lines("test.de", test.target);
  const Outcome translated = run_verto(folder_, {"translate", "--model", "run"}, join_lines(test.source));
  ASSERT_TRUE(translated.succeeded());
  const Outcome scored = run_verto(folder_, {"evaluate", "--reference", "test.de", "--json"}, translated.out);
  EXPECT_GT(Json::parse(scored.out).at("bleu").get<double>(), 90) << translated.out;
}

TEST_F(Learning, ValidationScoresWhatTranslateAndEvaluateWould) {
  ASSERT_TRUE(train({"train.max_steps=40", "train.learning_rate=0.02"}).succeeded());
  const Outcome translated = run_verto(folder_, {"translate", "--model", "run", "-i", "valid.en"});
  const Outcome scored =
      run_verto(folder_, {"evaluate", "--reference", "valid.de", "--json"}, translated.out);
  EXPECT_NEAR(records("valid").back().at("chrf").get<double>(),
              Json::parse(scored.out).at("chrf").get<double>(), 0.01);
}

TEST_F(Learning, EachOf8305PairsIsUsedOnceAnEpochWhateverTheBatchSize) {
  ParallelText text = toy_corpus(8305);
  std::fill_n(text.source.begin(), 50, text.source[0]);
  std::fill_n(text.target.begin(), 50, text.target[0]);
  folder_.write_lines("train.en", text.source);
  folder_.write_lines("train.de", text.target);
  ASSERT_TRUE(
      train({"train.max_steps=auto", "train.epochs=1", "train.batch_sentences=16", "train.valid_every=1000"})
          .succeeded());
  const Json last = records("train").back();
  EXPECT_EQ(last.at("pairs_seen"), 8305);
  EXPECT_EQ(last.at("step"), 520);
  EXPECT_EQ(last.at("epoch"), 1.0);
  const Outcome pieces = run_verto(folder_, {"tokenize", "--model", "run", "--ids", "-i", "train.de"});
  // Each piece is followed by a space or a line feed, and each line has an end marker besides.
  EXPECT_EQ(last.at("target_tokens_seen"), std::ranges::count(pieces.out, ' ') + (2 * 8305));
}

TEST_F(Learning, SplittingAnUpdateIntoSmallerBatchesChangesNothing) {
  const Settings common{"train.update_tokens=777", "train.log_every=1"};
  ASSERT_TRUE(train(with(common, {"train.batch_tokens=777"})).succeeded());
  ASSERT_TRUE(train(with(common, {"train.batch_tokens=101", "run_dir=split"})).succeeded());
  const std::vector<Json> whole = records("train");
  const std::vector<Json> split = records("train", "split");
  ASSERT_EQ(whole.size(), 4);
  for (std::size_t step = 0; step < whole.size(); ++step) {
    EXPECT_EQ(split.at(step).at("pairs_seen"), whole[step].at("pairs_seen"));
    // Once the weights differ by rounding, an input of a ReLU may fall on the other side of zero.
    const double tolerance = step == 0 ? 1e-5 : 1e-3;
    for (const char* key : {"loss", "gradient_norm"}) {
      EXPECT_NEAR(split.at(step).at(key).get<double>(), whole[step].at(key).get<double>(), tolerance) << key;
    }
  }
}

TEST_F(Learning, OverfittingIsReportedAndTheBestModelStays) {
  write_tiny_run(folder_, 12);
  const Settings settings{"model.width=32",           "model.dropout=0",      "train.label_smoothing=0",
                          "train.learning_rate=0.02", "train.max_steps=1000", "train.valid_every=10",
                          "train.valid_metric=loss",  "train.patience=6",     "train.keep_checkpoints=2"};
  const Outcome outcome = train(settings);
  ASSERT_TRUE(outcome.warned("overfitting", {"train.patience = 6"}));
  const std::vector<Json> checks = records("valid");
  const Json best =
      std::ranges::min(checks, {}, [](const Json& record) { return record.at("valid_loss").get<double>(); });
  EXPECT_EQ(checks.back().at("step"), best.at("step").get<int>() + 60);
  EXPECT_EQ(weights_hash(folder_ / "run/model"), weights_hash(checkpoint(best.at("step"))));
  EXPECT_EQ(checkpoint_names().size(), 3) << "the last two and the best";

  EXPECT_FALSE(
      mentions(train(with(settings, {"run_dir=allowed", "allow=[overfitting]"})).err, {"[overfitting]"}));
}

TEST_F(Learning, ANewRunCanStartFromAnOldModel) {
  ASSERT_TRUE(train({"train.max_steps=30", "train.learning_rate=0.02"}).succeeded());
  const Outcome tuned =
      train({"run_dir=tuned", "train.init_from=run", "train.learning_rate=0", "train.max_steps=1"});
  ASSERT_TRUE(tuned.succeeded());
  EXPECT_EQ(weights_hash(folder_ / "tuned/model"), weights_hash(folder_ / "run/model"));
}

TEST_F(Learning, TheLibraryTrainsStopsAndResumes) {
  int asked = 0;
  std::string messages;
  TrainRequest request{.config = folder_ / "run.yaml",
                       .settings = {"run_dir=" + (folder_ / "run").string()},
                       .on_message = [&](std::string_view lines) { messages += lines; },
                       .should_stop = [&] { return ++asked == 3; }};
  for (const std::string name : {"train", "valid"}) {
    request.settings.push_back("data." + name + ".source=" + (folder_ / (name + ".en")).string());
    request.settings.push_back("data." + name + ".target=" + (folder_ / (name + ".de")).string());
  }
  const TrainResult stopped = verto::train(request);
  EXPECT_FALSE(stopped.finished);
  EXPECT_EQ(stopped.steps, 2);
  const TrainResult finished = verto::train(request);
  EXPECT_TRUE(finished.finished);
  EXPECT_EQ(finished.steps, 4);
  EXPECT_EQ(finished.model, folder_ / "run/model");
  EXPECT_TRUE(mentions(messages, {"parameters", "resuming from"}));
}

}  // namespace
}  // namespace verto::testing
