#include <fmt/format.h>

#include "common/text.h"
#include "support/corpora.h"
#include "system/checking.h"
#include "system/train_fixture.h"
#include "unit/data/corpus/saved_text.h"

namespace verto::testing {
namespace {

class Defaults : public TrainFixture {
 protected:
  void write_bare_config(const std::string& more = "") {
    folder_.write("run.yaml", "run_dir: run\ndata: {train: {source: train.en, target: train.de}}\n" + more);
  }

  // Trains "base" until it knows the toy language, and writes a config that fine-tunes it on these pairs.
  void start_from_base(const ParallelText& text) {
    write_tiny_run(folder_, 1000);
    ASSERT_TRUE(train({"run_dir=base", "model.width=32", "model.feed_forward=64", "model.dropout=0",
                       "train.max_steps=500", "train.learning_rate=0.01", "train.warmup_steps=50",
                       "train.valid_every=500", "tokenizer.type=bpe"})
                    .succeeded());
    folder_.write_lines("train.en", text.source);
    folder_.write_lines("train.de", text.target);
    write_bare_config("train: {init_from: base, threads: 1}\n");
  }
};

TEST_F(Defaults, ABareConfigResolvesAsInitDoes) {
  const std::vector<std::string> flags{"init",     "--source",  "train.en", "--target",
                                       "train.de", "--run-dir", "run"};
  write_bare_config();
  const Json bare = check_as_json(folder_).at("plan");
  folder_.write("run.yaml", run_verto(folder_, flags).out);
  EXPECT_EQ(check_as_json(folder_).at("plan"), bare);

  // A stop at once leaves the resolved settings.
  const auto resolved = [&] {
    std::filesystem::remove_all(folder_ / "run");
    Process training(launch_on_config(folder_, "train", {"train.threads=1"}));
    EXPECT_TRUE(training.runs_until([&] { return is_file(folder_ / "run/config.yaml"); }));
    return replaced(folder_.read("run/config.yaml"),
                    fmt::format("  vocab_size: {}\n", bare.at("target_vocab").get<int>()), "");
  };
  const std::string from_init = resolved();
  write_bare_config();
  EXPECT_EQ(resolved(), from_init);
  EXPECT_TRUE(mentions(from_init, {"preset: tiny", "average_decay: 0.999", "recase: 0.05"}));
}

TEST_F(Defaults, ARunThatHasBegunKeepsWhatAutoChose) {
  write_bare_config("train: {threads: 1}\ntranslate: {beam: 1}\n");
  ASSERT_TRUE(train({"train.max_steps=2"}).succeeded());
  const std::string first = folder_.read("run/config.yaml");
  ASSERT_TRUE(run_verto(folder_, {"train", "run/config.yaml", "--set", "train.max_steps=3"}).succeeded());
  ASSERT_TRUE(train({"train.max_steps=4"}).succeeded());
  EXPECT_EQ(folder_.read("run/config.yaml"), replaced(first, "max_steps: 2", "max_steps: 4"));
  EXPECT_EQ(check_as_json(folder_, {"train.max_steps=100000"})["plan"]["warmup_steps"], 1);
}

TEST_F(Defaults, InitTakesEveryCorpusFormAndAModelToStartFrom) {
  ASSERT_TRUE(train({"run_dir=base"}).succeeded());
  folder_.write("a.csv", "de,en\nHund Katze,dog cat\n");
  folder_.write("b.jsonl", "{\"en\": \"tree\", \"de\": \"Baum\"}\n");
  const Outcome printed =
      run_verto(folder_, {"init", "--source", "train.en", "--target", "train.de", "--corpus", "a.csv",
                          "--corpus", "b.jsonl", "--source-language", "en", "--target-language", "de",
                          "--from", "base", "--threads", "1", "--test", "5"});
  ASSERT_TRUE(printed.succeeded());
  EXPECT_TRUE(mentions(printed.out, {"threads: 1", "learning_rate:"}));
  folder_.write("run.yaml", printed.out);
  const Json plan = check_as_json(folder_).at("plan");
  EXPECT_EQ(plan["corpora"].size(), 3);
  EXPECT_EQ(plan["corpora"][1]["sample"]["source"], "dog cat");
  EXPECT_EQ(plan["init_from"], "base");
  EXPECT_EQ(plan["test_pairs"], 5);
}

TEST_F(Defaults, TheModelThatFineTuningStartsFromCompetes) {
  start_from_base(toy_corpus(200, 5));
  const Outcome ruined = train({"train.learning_rate=0.5", "train.max_steps=10", "train.average_decay=0"});
  EXPECT_TRUE(ruined.warned("no-gain"));
  EXPECT_EQ(weights_hash(folder_ / "run/model"), weights_hash(folder_ / "base/model"));
  const Json first = records("valid").front();
  EXPECT_EQ(first["step"], 0);
  const std::string before = fmt::format("{:.1f}", first["bleu"].get<double>());
  EXPECT_TRUE(mentions(ruined.err,
                       {"before fine-tuning: validation", "BLEU " + before, "the best model, from step 0"}));
  EXPECT_TRUE(mentions(folder_.read("run/report.html"), {"before fine-tuning " + before}));
}

TEST_F(Defaults, FineTuningLearnsANewUsage) {
  ParallelText text = toy_corpus(500, 5);
  for (std::string& line : text.target) line = replaced(replaced(line, "Katze", "Hund"), "rot", "klein");
  start_from_base(text);
  ASSERT_TRUE(train().succeeded());
  const std::vector<Json> results = records("valid");
  EXPECT_GT(results.back()["bleu"].get<double>(), results.front()["bleu"].get<double>() + 5);
  const std::string output = run_verto(folder_, {"translate", "--model", "run"}, "tree cat red here\n").out;
  EXPECT_EQ(output.find("Katze"), std::string::npos) << output;
}

TEST_F(Defaults, ARunThatTheClockEndsSaysHowLittleItSees) {
  write_tiny_run(folder_, 20'000);
  const Settings settings{"train.max_steps=auto", "train.max_minutes=0.0001"};
  EXPECT_TRUE(run_on_config(folder_, "check", settings)
                  .warned("partial-epoch", {"this run sees", "train.max_minutes"}));
  const Outcome trained = train(settings);
  const double share = records("valid").back()["epoch"];
  EXPECT_TRUE(trained.warned("partial-epoch", {"this run saw " + format_share(share) + " of the corpus"}));
}

TEST_F(Defaults, RecasingChangesOnlySourcesThatHaveCapitals) {
  const auto weights_with = [&](const std::string& share) {
    std::filesystem::remove_all(folder_ / "run");
    EXPECT_TRUE(train({"train.recase=" + share}).succeeded());
    return weights_hash(checkpoint(4));
  };
  EXPECT_EQ(weights_with("0.5"), weights_with("0"));
  folder_.write("train.en", replaced(folder_.read("train.en"), "dog", "Dog"));
  EXPECT_NE(weights_with("0.5"), weights_with("0"));
}

}  // namespace

}  // namespace verto::testing
