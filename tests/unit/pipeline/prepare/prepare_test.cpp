#include <set>

#include "data/batching/batch_stream.h"
#include "support/assertions.h"
#include "unit/pipeline/prepare/preparing.h"

namespace verto::testing {
namespace {

std::vector<EncodedPair> encoded_within(const ParallelText& text, std::size_t max_length) {
  std::vector<EncodedPair> pairs;
  for (std::size_t line = 0; line < text.source.size(); ++line) {
    EncodedPair pair{toy_text_tokenizer().encode(text.source[line]),
                     toy_text_tokenizer().encode(text.target[line])};
    if (std::max(pair.source.size(), pair.target.size()) <= max_length) pairs.push_back(std::move(pair));
  }
  return pairs;
}

TEST_F(Preparing, StoresThePairsInOrderWhateverTheThreadsAndShards) {
  const ParallelText first = toy_corpus(2500, 1);
  const ParallelText second = toy_corpus(700, 2);
  config_.data.train = {corpus("first", first), corpus("second", second)};
  config_.data.max_length = 14;
  std::vector<EncodedPair> expected = encoded_within(first, 14);
  const std::int64_t from_first = std::ssize(expected);
  std::ranges::copy(encoded_within(second, 14), std::back_inserter(expected));
  ASSERT_LT(expected.size(), 3200U);

  std::set<std::string> identities;
  for (const auto& [threads, shard_pairs] : {std::pair(1, 5000), std::pair(2, 1024), std::pair(7, 333)}) {
    config_.train.threads = threads;
    config_.data.shard_pairs = shard_pairs;
    const Manifest manifest = prepare().manifest;
    EXPECT_EQ(read_all_pairs(shards()), expected);
    EXPECT_EQ(std::ssize(manifest.shards), (std::ssize(expected) + shard_pairs - 1) / shard_pairs);
    EXPECT_EQ(manifest.stats.corpora[0].pairs, from_first);
    EXPECT_EQ(manifest.stats.dropped.at("too_long"), 3200 - std::ssize(expected));
    identities.insert(manifest.data_identity);
  }
  EXPECT_EQ(identities.size(), 1U);
}

TEST_F(Preparing, AnEpochOfBatchesHoldsEachPairOnce) {
  Random random(3);
  for (int round = 0; round < 8; ++round) {
    const ParallelText text = toy_corpus(static_cast<int>(1 + random.below(300)), random.next());
    const std::int64_t count = std::ssize(text.source);
    config_.data.train = {corpus("train" + std::to_string(round), text)};
    config_.data.shard_pairs = count / 10 + 1 + static_cast<std::int64_t>(random.below(40));
    const ShardSet store(shards(), prepare().manifest);
    BatchStream stream(store, {{.pairs = count}}, {},
                       {.batch_tokens = 40 + static_cast<std::int64_t>(random.below(200))}, random.next());
    std::multiset<TokenIds> seen;
    while (stream.position().epoch == 0) {
      for (const Batch& batch : stream.next().batches) {
        const PackedSentences& source = batch.source;
        for (std::int64_t row = 0; row < source.sentences(); ++row) {
          seen.emplace(source.ids.begin() + source.offsets[row],
                       source.ids.begin() + source.offsets[row + 1]);
        }
      }
    }
    std::multiset<TokenIds> expected;
    for (const std::string& line : text.source) expected.insert(toy_text_tokenizer().encode(line));
    EXPECT_EQ(seen, expected);
  }
}

TEST_F(Preparing, AGivenTokenizerTakesOnePass) {
  config_.data.train = {corpus("train", toy_corpus(100))};
  EXPECT_TRUE(prepare().is_new);
  EXPECT_EQ(transcript_.passes, 1);
  EXPECT_FALSE(prepare().is_new);
  EXPECT_EQ(transcript_.passes, 1);
}

TEST_F(Preparing, HeldOutPairsShareNoSourceWithTraining) {
  ParallelText text = toy_corpus(400);
  for (std::size_t line = 200; line < 400; ++line) text.source[line] = text.source[line - 200];
  config_.data.train = {corpus("train", text)};
  config_.data.valid.clear();
  const Manifest manifest = prepare().manifest;
  const ValidationText valid = read_validation_text(shards(), manifest);
  EXPECT_EQ(valid.sources.size(), 20U);
  EXPECT_EQ(manifest.stats.kept().pairs, 380);
  for (const EncodedPair& pair : read_all_pairs(shards())) {
    EXPECT_EQ(std::ranges::count(valid.sources, toy_text_tokenizer().decode(pair.source)), 0);
  }
  EXPECT_TRUE(mentions(transcript_.text, {"note[valid-held-out]", "20 pairs"}));
}

TEST_F(Preparing, SaysThatPairsAreHeldOutOfEveryCorpusAlike) {
  config_.data.train = {corpus("real", toy_corpus(200)), corpus("synthetic", toy_corpus(200, 5))};
  config_.data.valid.clear();
  prepare();
  EXPECT_TRUE(mentions(transcript_.text, {"note[valid-held-out]", "whatever its repeat or tag"}));
}

TEST_F(Preparing, ValidationPairsAreDroppedOnlyAtAbsurdLengths) {
  ParallelText valid = toy_corpus(40, 5);
  for (int word = 0; word < 300; ++word) valid.source[0] += " dog";
  for (int word = 0; word < 1100; ++word) valid.target[1] += " Hund";
  valid.source[2] = " ";
  config_.data.train = {corpus("train", toy_corpus(100))};
  config_.data.valid = {corpus("valid", valid)};
  const Manifest manifest = prepare().manifest;
  valid.source.erase(valid.source.begin() + 1, valid.source.begin() + 3);
  valid.target.erase(valid.target.begin() + 1, valid.target.begin() + 3);
  EXPECT_EQ(read_validation_text(shards(), manifest), (ValidationText{valid.source, valid.target}));
  EXPECT_EQ(manifest.stats.valid_sets.at(0).dropped,
            (std::map<std::string, std::int64_t>{{"empty", 1}, {"too_long", 1}}));
  EXPECT_EQ(manifest.stats.valid_longest_source, std::ssize(toy_text_tokenizer().encode(valid.source[0])));
  EXPECT_TRUE(mentions(folder_.read("run/shards/valid.dropped.tsv"), {"\t2\ttoo_long\t", "\t3\tempty\t"}));
  EXPECT_TRUE(mentions(transcript_.text, {"warning[valid-too-long]"}));
}

TEST_F(Preparing, OneSentenceLeavesNothingToValidateOn) {
  config_.data.train = {corpus("train", toy_corpus(1))};
  config_.data.valid.clear();
  EXPECT_TRUE(refuses([&] { prepare(); }, "no-validation-pairs", {"data.valid"}));
}

TEST_F(Preparing, ACorpusThatGrowsMeanwhileIsRefused) {
  config_.data.train = {corpus("train", toy_corpus(100))};
  const DataPlan planned = plan();
  corpus("train", toy_corpus(101));
  EXPECT_TRUE(refuses([&] { verto::prepare(planned, transcript_); }, "corpus-being-written"));
  EXPECT_TRUE(std::filesystem::is_empty(shards()));
}

TEST_F(Preparing, TakesUpAnInterruptedPassOnlyForTheSameRecipe) {
  struct Interrupter : Reporter {
    void progress(const Progress& /*progress*/) override { throw std::runtime_error("interrupted"); }
  } interrupter;
  config_.data.train = {corpus("train", toy_corpus(17'000))};
  config_.data.max_length = 14;
  config_.data.drop_duplicates = true;
  config_.data.shard_pairs = 1000;
  config_.train.threads = 1;
  prepare();
  const std::string manifest = folder_.read("run/shards/manifest.json");
  const std::string dropped = folder_.read("run/shards/dropped.tsv");

  config_.run_dir = folder_ / "resumed";
  EXPECT_THROW(verto::prepare(run(), interrupter), std::runtime_error);
  std::filesystem::copy(folder_ / "resumed", folder_ / "other", std::filesystem::copy_options::recursive);
  folder_.flip_byte("resumed/shards/00004.shard", 2000);
  prepare();
  EXPECT_TRUE(mentions(transcript_.text, {"keeping 4 finished shards"}));
  EXPECT_EQ(folder_.read("resumed/shards/manifest.json"), manifest);
  EXPECT_EQ(folder_.read("resumed/shards/dropped.tsv"), dropped);

  transcript_.text.clear();
  config_.run_dir = folder_ / "other";
  config_.data.max_length = 15;
  prepare();
  EXPECT_FALSE(mentions(transcript_.text, {"keeping"}));
}

}  // namespace
}  // namespace verto::testing
