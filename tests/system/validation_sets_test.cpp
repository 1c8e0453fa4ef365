#include <sstream>
#include "support/corpora.h"
#include "system/train_fixture.h"

namespace verto::testing {

namespace {

class ValidationSets : public TrainFixture {
 protected:
  // Another domain, in which the same sources have their words in reverse.
  void write_reversed(const std::string& name, int pairs, std::uint64_t seed) {
    const ParallelText text = toy_corpus(pairs, seed);
    std::string table;
    for (int pair = 0; pair < pairs; ++pair) {
      std::istringstream words(text.target[pair]);
      std::string reversed;
      for (std::string word; words >> word;) reversed.insert(0, word + (reversed.empty() ? "" : " "));
      table += text.source[pair] + '\t' + reversed + '\n';
    }
    folder_.write(name, table);
  }

  const Settings learner_{
      "model.width=64",        "model.heads=4",         "model.feed_forward=64", "model.dropout=0",
      "tokenizer.type=bpe",    "train.max_steps=600",   "train.warmup_steps=60", "train.learning_rate=0.006",
      "train.schedule=cosine", "train.valid_every=300", "allow=valid-in-train"};
};

TEST_F(ValidationSets, FineTuningOnAnotherDomainShowsWhatTheOldOneLoses) {
  write_tiny_run(folder_, 4000);
  ASSERT_TRUE(train(with(learner_, {"run_dir=base"})).succeeded());
  write_reversed("new.tsv", 4000, 7);
  write_reversed("new.valid.tsv", 30, 8);
  const Outcome tuned = train(with(
      learner_,
      {"train.init_from=base", "data.train=new.tsv",
       "data.valid=[{name: new, path: new.valid.tsv}, {name: old, source: valid.en, target: valid.de}]"}));
  ASSERT_TRUE(tuned.warned("forgetting", {"old", "fell from"}));
  EXPECT_TRUE(mentions(tuned.err, {"  new: BLEU", "  old: BLEU"}));

  const std::vector<Json> curve = records("valid");
  ASSERT_EQ(curve.size(), 3U);
  EXPECT_EQ(curve.front().at("step"), 0);
  const auto bleu = [](const Json& record, const char* set) {
    return record.at("sets").at(set).at("bleu").get<double>();
  };
  EXPECT_NEAR(bleu(curve.front(), "old"), records("valid", "base").back().at("bleu").get<double>(), 1e-6);
  EXPECT_LT(bleu(curve.back(), "old"), bleu(curve.front(), "old") - 30);
  EXPECT_GT(bleu(curve.back(), "new"), bleu(curve.front(), "new") + 10);
  EXPECT_EQ(curve.back().at("bleu"), bleu(curve.back(), "new")) << "the first set chooses the best model";
  EXPECT_TRUE(mentions(folder_.read("run/report.html"), {">new<", ">old<"}));
}

TEST_F(ValidationSets, EachTagIsScoredAsItWouldBeAlone) {
  write_reversed("reversed.tsv", 200, 7);
  write_reversed("reversed.valid.tsv", 10, 8);
  const Settings corpora{
      "data.train=[{source: train.en, target: train.de, tag: plain}, {path: reversed.tsv, tag: back}]",
      "allow=valid-in-train"};
  const std::string back = "{path: reversed.valid.tsv, tag: back}";
  ASSERT_TRUE(
      train(with(corpora, {"data.valid=[{source: valid.en, target: valid.de, tag: plain}, " + back + "]"}))
          .succeeded());
  const Json sets = records("valid").back().at("sets");
  EXPECT_NE(sets.at("tag:plain").at("loss"), sets.at("tag:back").at("loss"));

  ASSERT_TRUE(
      train(with(corpora, {"run_dir=alone", "train.init_from=run", "data.valid=" + back})).succeeded());
  EXPECT_NEAR(records("valid", "alone").front().at("valid_loss").get<double>(),
              sets.at("tag:back").at("loss").get<double>(), 1e-4);
}

TEST_F(ValidationSets, TwoCannotShareAName) {
  const std::string set = "{name: a, source: valid.en, target: valid.de}";
  EXPECT_TRUE(
      train({"data.valid=[" + set + ", " + set + "]"}).refused("bad-value", {"data.valid[1]", "\"a\""}));
}

TEST_F(ValidationSets, TwoSidesWrittenAsAListAreExplained) {
  const Outcome outcome = train({"data.valid=[valid.en, valid.de]"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(mentions(outcome.err, {"valid.en", "source", "target"}));
}

}  // namespace

}  // namespace verto::testing
