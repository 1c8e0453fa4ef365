#include "support/assertions.h"
#include "unit/pipeline/prepare/preparing.h"

namespace verto::testing {
namespace {

using Assessing = Preparing;
using Codes = std::vector<std::string>;

TEST_F(Assessing, WritesNothingAndForetellsASmallCorpusExactly) {
  ParallelText text = toy_corpus(300);
  text.source[5] = "";
  text.source[8] = text.source[7];
  text.target[8] = text.target[7];
  config_.data.train = {corpus("first", text), corpus("second", toy_corpus(50, 2))};
  config_.data.valid.clear();
  config_.data.drop_duplicates = true;
  config_.data.max_length = 14;
  const DataSummary before = assess();
  EXPECT_FALSE(std::filesystem::exists(config_.run_dir));
  EXPECT_EQ(before.state, ShardState::missing);
  EXPECT_TRUE(before.is_estimate());
  const Manifest manifest = prepare().manifest;
  EXPECT_EQ(before.stats, manifest.stats);
  EXPECT_EQ(manifest.stats.dropped.size(), 3U);

  transcript_.passes = 0;
  const DataSummary after = assess();
  EXPECT_EQ(after.state, ShardState::current);
  EXPECT_FALSE(after.is_estimate());
  EXPECT_EQ(after.stats, manifest.stats);
  EXPECT_EQ(after.data_identity, manifest.data_identity);
  EXPECT_EQ(transcript_.passes, 0);
}

TEST_F(Assessing, EstimatesALargeCorpusClosely) {
  config_.data.train = {corpus("train", toy_corpus(25'000))};
  config_.data.valid.clear();
  const DataStats estimate = assess().stats.value();
  const DataStats exact = prepare().manifest.stats;
  EXPECT_EQ(estimate.kept().pairs, exact.kept().pairs);
  EXPECT_EQ(estimate.valid_pairs, exact.valid_pairs);
  EXPECT_NEAR(
      static_cast<double>(estimate.kept().target_tokens) / static_cast<double>(exact.kept().target_tokens), 1,
      0.01);
}

TEST_F(Assessing, SparesPreparationItsPassAndItsTraining) {
  config_.data.train = {corpus("train", toy_corpus(200))};
  config_.tokenizer.source_model.clear();
  const DataPlan planned = plan();
  transcript_.passes = 0;
  const Dataset prepared = verto::prepare(planned, transcript_);
  EXPECT_EQ(prepared.tokenizers.target.identity(), planned.summary.target_tokenizer.identity);
  EXPECT_EQ(transcript_.passes, 1);
  EXPECT_EQ(transcript_.text, "");
  EXPECT_TRUE(planned.run.is_outdated());
  EXPECT_FALSE(run().is_outdated());

  config_.run_dir = folder_ / "direct";
  EXPECT_EQ(prepare().manifest.shards, prepared.manifest.shards);
}

TEST_F(Assessing, OneFailingCorpusHidesNoOtherProblem) {
  ParallelText uneven = toy_corpus(100);
  uneven.target.pop_back();
  const ParallelText text = toy_corpus(100, 2);
  config_.data.train = {{.source = folder_ / "absent.en", .target = folder_ / "absent.de"},
                        corpus("uneven", uneven),
                        corpus("same", {text.source, text.source}),
                        corpus("blank", {{"", ""}, {"a", "b"}})};
  config_.tokenizer.source_model = folder_.write("toy.vocab", "<unk>\t0\n<s>\t0\n</s>\t0\n▁a\t-1.5\n");
  EXPECT_FALSE(assess().stats);
  EXPECT_EQ(codes(), (Codes{"file-not-found", "file-not-found", "line-count-mismatch", "no-usable-pairs",
                            "not-a-tokenizer", "same-text"}));
}

TEST_F(Assessing, RepeatsTheChecksOnTextFromTheManifest) {
  const ParallelText text = toy_corpus(100);
  config_.data.train = {corpus("train", {text.source, text.source})};
  config_.allow = {"same-text"};
  prepare();
  EXPECT_EQ(transcript_.text, "");
  config_.allow.clear();
  transcript_.passes = 0;
  assess();
  EXPECT_EQ(codes(), Codes{"same-text"});
  EXPECT_EQ(transcript_.passes, 0);
}

TEST_F(Assessing, SaysWhichTokenizerEachSideMeans) {
  config_.data.train = {corpus("train", toy_corpus(100))};
  const DataSummary joint = assess();
  EXPECT_TRUE(joint.is_joint);
  EXPECT_EQ(joint.target_tokenizer.key, "tokenizer.source_model");
  EXPECT_EQ(joint.target_tokenizer.file, config_.tokenizer.source_model);
  EXPECT_EQ(joint.target_tokenizer.size, 420);

  config_.tokenizer.joint = false;
  config_.tokenizer.vocab_size = 300;
  const DataSummary separate = assess();
  EXPECT_FALSE(separate.is_joint);
  EXPECT_EQ(separate.source_tokenizer.identity, toy_text_tokenizer().identity());
  EXPECT_EQ(separate.target_tokenizer.key, "tokenizer.vocab_size");
  EXPECT_EQ(prepare().tokenizers.target.size(), 300);

  config_.tokenizer.target_model = folder_.write("other.model", folder_.read("run/tokenizer/target.model"));
  config_.tokenizer.joint.reset();
  EXPECT_EQ(assess().state, ShardState::current);
  config_.tokenizer.joint = true;
  assess();
  EXPECT_EQ(codes(), Codes{"joint-needs-one-model"});
}

TEST_F(Assessing, RepeatsSeedsAndAFittedSizeSpelledOutChangeNothing) {
  config_.data.train = {corpus("train", toy_corpus(100))};
  config_.tokenizer.source_model.clear();
  config_.tokenizer.vocab_size = prepare().tokenizers.source.size();
  config_.tokenizer.joint = true;
  config_.data.train[0].repeat = 3;
  config_.seed = 2;
  EXPECT_EQ(assess().state, ShardState::current);

  config_.tokenizer.type = TokenizerType::bpe;
  const DataSummary stale = assess();
  EXPECT_EQ(stale.state, ShardState::stale);
  ASSERT_EQ(stale.reasons.size(), 1U);
  EXPECT_TRUE(
      mentions(stale.reasons[0].origin + stale.reasons[0].fact, {"tokenizer.type", "bpe", "unigram"}));
}

}  // namespace
}  // namespace verto::testing
