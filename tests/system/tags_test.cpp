#include "support/corpora.h"
#include "system/checking.h"
#include "system/methods_fixture.h"
#include "verto/translator.h"

namespace verto::testing {
namespace {

// Two corpora with the same sources: "de" translates the first word, and "en" copies it.
class Tagging : public MethodFixture {
 protected:
  Tagging() {
    const ParallelText text = toy_corpus(300);
    for (std::size_t line = 0; line < text.source.size(); ++line) {
      english_.push_back(text.source[line].substr(0, text.source[line].find(' ')));
      german_.push_back(text.target[line].substr(text.target[line].rfind(' ') + 1));
    }
    folder_.write_lines("words.en", english_);
    folder_.write_lines("words.de", german_);
  }

  Outcome translate(const std::string& model, const Settings& flags, const std::string& input = "dog\n") {
    return run_verto(folder_, with({"translate", "--model", model}, flags), input);
  }

  ModelDescription model_of(const std::string& run) { return describe_model(folder_ / run / "model"); }

  std::vector<std::string> english_;
  std::vector<std::string> german_;
  const Settings two_targets_{
      "data.train=[{source: words.en, target: words.de, tag: de}, {source: words.en, target: words.en, tag: "
      "en}]",
      "data.valid={source: words.en, target: words.de, tag: de}", "allow=[same-text, valid-in-train]",
      "tokenizer.type=bpe"};
  const Settings learning_{"model.width=32",           "model.dropout=0",       "train.max_steps=250",
                           "train.learning_rate=0.01", "train.warmup_steps=20", "train.schedule=cosine",
                           "train.valid_every=1000",   "train.batch_tokens=256"};
};

TEST_F(Tagging, AModelLearnsTwoTargetsAndTheTagSelects) {
  ASSERT_TRUE(train(with(two_targets_, learning_)).succeeded());
  EXPECT_GT(records("valid").back().at("chrf").get<double>(), 99);
  EXPECT_EQ(split_lines(translate("run", {"--tag", "de"}, join_lines(english_)).out), german_);
  EXPECT_EQ(split_lines(translate("run", {"--tag", ">>en<<"}, join_lines(english_)).out), english_);

  const auto score = [&](const std::string& tag) {
    return std::stod(run_verto(folder_, {"score", "--model", "run", "--source", "words.en", "--target",
                                         "words.de", "--tag", tag})
                         .out);
  };
  EXPECT_GT(score("de"), score("en") + 2);
  EXPECT_EQ(Translator(folder_ / "run").translate("dog", {.tag = "de"}).text, "Hund");

  EXPECT_TRUE(translate("run", {}, "").refused("tag-needed", {"de, en"}));
  EXPECT_TRUE(translate("run", {"--tag", "fr"}).refused("unknown-tag", {"fr", "de, en"}));
}

TEST_F(Tagging, NoTextGivesATagAndShardsDoNotDependOnTags) {
  ASSERT_TRUE(train({"run_dir=plain"}).succeeded());
  ASSERT_TRUE(train({"data.train.tag=de"}).succeeded());
  const ModelDescription model = model_of("run");
  const TokenId tag = model.info.tags.at("de");
  EXPECT_EQ(tag, model_of("plain").info.architecture.source_vocab);
  EXPECT_EQ(model.info.data_identity, model_of("plain").info.data_identity);
  EXPECT_EQ(std::ranges::count(model.tokenizers.source.encode(">>de<< de"), tag), 0);
  EXPECT_FALSE(model.tokenizers.source.text_of_pieces("▁dog >>de<<"));
  EXPECT_EQ(std::ranges::count(model.tokenizers.target.forbidden_ids(), tag), 1);
  EXPECT_TRUE(translate("plain", {"--tag", "de"}).refused("unknown-tag", {"has no tags"}));

  const Settings scored{"--format", "jsonl"};
  EXPECT_EQ(translate("run", scored).out, translate("run", with(scored, {"--tag", "de"})).out)
      << "its only one";
}

TEST_F(Tagging, UntaggedTextMakesTheTagOptionalWithBroughtTokenizersToo) {
  ASSERT_TRUE(run_on_config(folder_, "prepare", {"run_dir=other", "tokenizer.joint=false"}).succeeded());
  ASSERT_TRUE(train({"data.train+={source: words.en, target: words.de, tag: back}",
                     "tokenizer.source_model=other/tokenizer/source.model",
                     "tokenizer.target_model=other/tokenizer/target.model"})
                  .succeeded());
  const TokenizerPair tokenizers = model_of("run").tokenizers;
  EXPECT_EQ(tokenizers.source.reserved(), Settings{">>back<<"});
  EXPECT_EQ(tokenizers.target.reserved(), Settings());
  const Outcome untagged = translate("run", {"--format", "jsonl"});
  ASSERT_TRUE(untagged.succeeded());
  EXPECT_NE(untagged.out, translate("run", {"--format", "jsonl", "--tag", "back"}).out);
}

TEST_F(Tagging, ANewRunKeepsTheTagsOfItsAncestorAndAddsItsOwn) {
  ASSERT_TRUE(train(two_targets_).succeeded());
  ASSERT_TRUE(train({"run_dir=tuned", "train.init_from=run", "train.learning_rate=0", "data.train.tag=a",
                     "data.valid.tag=a"})
                  .succeeded());
  const ModelDescription before = model_of("run");
  auto expected = before.info.tags;
  expected["a"] = static_cast<TokenId>(before.info.architecture.source_vocab);
  EXPECT_EQ(model_of("tuned").info.tags, expected);
  const std::vector<float> old_rows = weights_in("run/model");  // the tied embeddings come first
  EXPECT_TRUE(std::equal(old_rows.begin(), old_rows.begin() + (before.info.architecture.source_vocab * 16),
                         weights_in("tuned/model").begin()));
  EXPECT_TRUE(
      run_verto(folder_, {"average", "run", "tuned", "-o", "mean"}).refused("tokenizer-mismatch", {"tags"}));
}

TEST_F(Tagging, HeldOutPairsKeepTheTagOfTheirCorpus) {
  ASSERT_TRUE(train(with(two_targets_, {"data.valid="})).succeeded());
  const std::vector<std::string> sources = split_lines(folder_.read("run/shards/valid.source.txt"));
  const std::vector<std::string> targets = split_lines(folder_.read("run/shards/valid.target.txt"));
  const Translator translator(folder_ / "run", {.precision = LoadOptions::Precision::float32});
  LossSum sum;
  for (std::size_t pair = 0; pair < sources.size(); ++pair) {
    const PairScore score = translator
                                .score({&sources[pair], 1}, {&targets[pair], 1},
                                       {.tag = sources[pair] == targets[pair] ? "en" : "de"})
                                .front();
    sum = {sum.loss - score.log_probability, sum.tokens + score.tokens};
  }
  EXPECT_NEAR(records("valid").back().at("valid_loss").get<double>(), sum.mean(), 1e-4);
}

TEST_F(Tagging, MistakesAreRefusedBeforeTraining) {
  EXPECT_TRUE(
      train(with(two_targets_, {"data.valid.tag="})).refused("tag-needed", {"data.valid.tag", "de, en"}));
  EXPECT_TRUE(train(with(two_targets_, {"data.valid.tag=fr"})).refused("unknown-tag", {"data.valid.tag"}));
  EXPECT_TRUE(train({"data.train.tag=two words"}).refused("bad-value", {"one word"}));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "run"));
}

TEST_F(Tagging, ARunResumesExactlyAndCannotChangeItsTags) {
  const Settings fixed_size{"data.train.tag=de", "tokenizer.type=bpe", "tokenizer.vocab_size=320"};
  expect_exact_resume(fixed_size);
  EXPECT_EQ(error_codes(check_as_json(folder_, with(fixed_size, {"data.train.tag="}))),
            Settings{"tag-changed"});
  EXPECT_TRUE(suggested_fix_works(folder_, "tag-changed", with(fixed_size, {"data.train.tag=fr"})));
}

TEST_F(Tagging, ThePlanShowsEachCorpussShareAndTag) {
  const Settings settings = with(two_targets_, {"data.train[0].repeat=0.5", "data.train[1].repeat=1.5"});
  EXPECT_TRUE(
      mentions(run_on_config(folder_, "check", settings).out,
               {"300 pairs times 0.5, 25% of an epoch, tagged de", "times 1.5, 75% of an epoch, tagged en"}));
}

}  // namespace
}  // namespace verto::testing
