#include "system/prepared_run.h"

namespace verto::testing {
namespace {

using PrepareChanges = PrepareFixture;

TEST_F(PrepareChanges, ASecondRunWritesNothing) {
  EXPECT_TRUE(mentions(prepare().out, {"prepared 1 shard", "200 pairs", "10 pairs", "joint pieces"}));
  const auto before = versions_of_prepared_files();
  const Outcome again = prepare();
  EXPECT_TRUE(mentions(again.out, {"up to date"}));
  EXPECT_EQ(again.err, "");
  EXPECT_EQ(versions_of_prepared_files(), before);
}

TEST_F(PrepareChanges, AnotherCorpusRebuildsAsIfAfresh) {
  ASSERT_TRUE(prepare({"data.shard_pairs=50"}).succeeded());
  write_corpus(toy_corpus(120, 3));
  EXPECT_TRUE(
      mentions(prepare({"data.shard_pairs=50"}).err, {"note[stale-shards]", "train.en", "have changed"}));
  ASSERT_TRUE(prepare({"data.shard_pairs=50", "run_dir=fresh"}).succeeded());
  EXPECT_EQ(folder_.read("run/shards/manifest.json"), folder_.read("fresh/shards/manifest.json"));
  EXPECT_FALSE(is_file(folder_ / "run/shards/00003.shard"));
}

TEST_F(PrepareChanges, AnotherLengthLimitRebuildsWithTheSameTokenizer) {
  ASSERT_TRUE(prepare().succeeded());
  const std::string tokenizer = version_of("run/tokenizer/joint.model");
  const std::int64_t limit = manifest().stats.target_lengths.percentile_90;
  const Outcome outcome = prepare({"data.max_length=" + std::to_string(limit)});
  EXPECT_TRUE(mentions(outcome.err, {"note[stale-shards]", "data.max_length", "made with 256"}));
  EXPECT_EQ(manifest().stats.target_lengths.longest, limit);
  EXPECT_EQ(version_of("run/tokenizer/joint.model"), tokenizer);
}

TEST_F(PrepareChanges, AnotherTokenizerRebuilds) {
  ASSERT_TRUE(prepare({"tokenizer.vocab_size=300"}).succeeded());
  EXPECT_TRUE(
      mentions(prepare({"tokenizer.vocab_size=310"}).err, {"tokenizer.vocab_size", "310", "300 pieces"}));
  EXPECT_EQ(manifest().source_tokenizer.size, 310);

  EXPECT_TRUE(mentions(prepare({"tokenizer.joint=false"}).err, {"note[stale-shards]", "tokenizer.joint"}));
  EXPECT_FALSE(is_file(folder_ / "run/tokenizer/joint.model"));

  make_tokenizer("own.model", {"tokenizer.vocab_size=305"});
  EXPECT_TRUE(
      mentions(prepare({"tokenizer.target_model=own.model"}).err, {"note[stale-shards]", "own.model"}));
  EXPECT_EQ(folder_.read("run/tokenizer/joint.model"), folder_.read("own.model"));
}

TEST_F(PrepareChanges, TouchedMovedOrResavedTextIsNoChange) {
  ASSERT_TRUE(prepare().succeeded());
  const std::string shard = version_of("run/shards/00000.shard");
  const ParallelText text = toy_corpus(200);
  write_corpus(text);
  EXPECT_EQ(prepare().err, "");
  std::string resaved = "\xef\xbb\xbf";
  for (const std::string& line : text.source) resaved += line + "\r\n";
  folder_.write("moved.en", resaved);
  EXPECT_EQ(prepare({"data.train.source=moved.en"}).err, "");
  EXPECT_EQ(manifest().train[0].files[0].path, "moved.en");
  EXPECT_EQ(version_of("run/shards/00000.shard"), shard);
}

// An earlier release may have read the same bytes as other pairs.
TEST_F(PrepareChanges, AMovedFileIsKnownByItsBytesAndNotReadAgain) {
  ASSERT_TRUE(train().succeeded());
  data::Manifest stored = manifest();
  stored.train[0].text_identity = std::string(32, '0');
  write_manifest(folder_ / "run/shards", stored);
  std::filesystem::rename(folder_ / "train.en", folder_ / "moved.en");
  EXPECT_TRUE(train({"data.train.source=moved.en", "train.max_steps=6"}).succeeded());
  EXPECT_EQ(manifest().train[0].text_identity, stored.train[0].text_identity);
  EXPECT_EQ(manifest().train[0].files[0].path, "moved.en");
}

TEST_F(PrepareChanges, OtherValidationTextKeepsTheShardsAndTheCheckpoint) {
  ASSERT_TRUE(train().succeeded());
  const std::string shard = version_of("run/shards/00000.shard");
  write_corpus(toy_corpus(7, 8), "valid");
  EXPECT_TRUE(mentions(prepare().err, {"note[stale-shards]", "valid.en"}));
  EXPECT_EQ(folder_.read("run/shards/valid.target.txt"), folder_.read("valid.de"));
  EXPECT_EQ(version_of("run/shards/00000.shard"), shard);
  EXPECT_TRUE(train({"train.max_steps=6"}).succeeded());
}

TEST_F(PrepareChanges, ACheckpointRefusesOtherDataAndItsFixWorks) {
  ASSERT_TRUE(train().succeeded());
  const auto before = versions_of_prepared_files();
  const std::string limit = "data.max_length=" + std::to_string(manifest().stats.target_lengths.longest - 1);
  EXPECT_TRUE(prepare({limit}).refused("data-changed", {"step-00000004", "data.max_length", "256"}));
  write_corpus(toy_corpus(201));
  for (const Outcome& outcome : {check(), prepare(), train()}) {
    EXPECT_TRUE(outcome.refused("data-changed", {"step-00000004", "train.en", "train.init_from", "run_dir"}));
  }
  EXPECT_EQ(versions_of_prepared_files(), before);
  EXPECT_TRUE(train({"run_dir=run-2", "train.init_from=run/checkpoints/step-00000004"}).succeeded());
  EXPECT_EQ(manifest("run-2").source_tokenizer, manifest().source_tokenizer);
}

TEST_F(PrepareChanges, ACheckpointRefusesAnotherTokenizer) {
  ASSERT_TRUE(train({"tokenizer.vocab_size=300"}).succeeded());
  const auto before = versions_of_prepared_files();
  make_tokenizer("same-size.model", {"tokenizer.vocab_size=300", "tokenizer.type=bpe"});
  EXPECT_TRUE(prepare({"tokenizer.vocab_size=310"}).refused("vocab-mismatch", {"vocab=300", "310"}));
  EXPECT_TRUE(prepare({"tokenizer.type=bpe"}).refused("tokenizer-mismatch", {"tokenizer.type"}));
  EXPECT_TRUE(prepare({"tokenizer.source_model=same-size.model"})
                  .refused("tokenizer-mismatch", {"same-size.model", "init_from"}));
  EXPECT_EQ(versions_of_prepared_files(), before);
}

TEST_F(PrepareChanges, ACheckpointAllowsChangesThatLeaveItsPairsAlone) {
  ASSERT_TRUE(train().succeeded());
  const std::string identity = manifest().data_identity;
  EXPECT_TRUE(train({"data.max_length=300", "data.shard_pairs=64", "train.max_steps=6"}).succeeded());
  EXPECT_EQ(manifest().shards.size(), 4U);
  EXPECT_EQ(manifest().data_identity, identity);
}

TEST_F(PrepareChanges, AFaultInNewTextLeavesTheOldShards) {
  ASSERT_TRUE(prepare().succeeded());
  const auto before = versions_of_prepared_files();
  EXPECT_TRUE(
      prepare({"data.max_length=4", "tokenizer.type=bpe"}).refused("many-dropped", {"data.max_length"}));
  folder_.write_lines("short.de", toy_corpus(199).target);
  EXPECT_TRUE(prepare({"data.train.target=short.de"}).refused("line-count-mismatch", {"200", "199"}));
  EXPECT_EQ(versions_of_prepared_files(), before);
  EXPECT_TRUE(mentions(prepare().out, {"up to date"}));
}

}  // namespace
}  // namespace verto::testing
