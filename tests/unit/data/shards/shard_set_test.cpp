#include "data/shards/shard_set.h"

#include <gtest/gtest.h>

#include "data/shards/data_identity.h"
#include "support/assertions.h"
#include "support/sample_shards.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

TEST(ShardSet, ReadsBackAnyCorpusInAnySizeOfShard) {
  Random random(7);
  for (int round = 0; round < 30; ++round) {
    const auto count = static_cast<std::int64_t>(1 + random.below(200));
    const auto shard_pairs = static_cast<std::int64_t>(count / 8 + 1 + random.below(70));
    const std::int64_t vocab = round % 2 == 0 ? 500 : 100'000;
    const Scratch folder;
    const std::vector<EncodedPair> pairs = random_pairs(count, vocab, random.next());
    const ShardSet shards(folder.path(), write_sample_shards(folder.path(), pairs, shard_pairs, vocab));
    EXPECT_EQ(read_all_pairs(shards), pairs) << count << " pairs in shards of " << shard_pairs;
    EXPECT_EQ(shards.shard_of(count - 1), (count - 1) / shard_pairs);
    EXPECT_THROW((void)shards.shard_of(count), std::out_of_range);
    shards.verify(2);
  }
}

TEST(ShardSet, HoldsNoDescriptors) {
  const Scratch folder;
  const Manifest manifest = write_sample_shards(folder.path(), random_pairs(40, 50), 1, 50);
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = open_files();
  const ShardSet shards(folder.path(), manifest);
  EXPECT_EQ(open_files(), before);
}

TEST(ShardSet, RefusesAShardThatIsMissingSwappedOrFromElsewhere) {
  Scratch folder;
  const Manifest manifest = write_sample_shards(folder / "a", random_pairs(30, 50, 1), 10, 50);
  write_sample_shards(folder / "b", random_pairs(30, 50, 2), 10, 50);
  const auto open = [&] { ShardSet(folder / "a", manifest); };
  for (const char* other : {"a/00002.shard", "b/00001.shard"}) {
    folder.write("a/00001.shard", folder.read(other));
    EXPECT_TRUE(refuses(open, "damaged-file", {"00001.shard", "not the one"}));
  }
  std::filesystem::remove(folder / "a/00001.shard");
  EXPECT_TRUE(refuses(open, "damaged-file", {"00001.shard", "is missing"}));
}

TEST(DataIdentity, TellsApartSidesOrderAndCorpora) {
  const auto identity = [](const std::vector<EncodedPair>& pairs, const std::vector<CorpusStats>& corpora) {
    DataIdentity hash;
    for (const EncodedPair& pair : pairs) hash.add(pair.source, pair.target);
    return hash.finish(corpora);
  };
  const std::vector<EncodedPair> pairs{{{1, 2}, {3}}, {{4}, {5}}};
  const std::string original = identity(pairs, {{.pairs = 2}});
  EXPECT_EQ(original, "aecc7413d9734aec10b35b88c77376bc") << "checkpoints store this value";
  EXPECT_NE(identity({{{1}, {2, 3}}, {{4}, {5}}}, {{.pairs = 2}}), original);
  EXPECT_NE(identity({pairs[1], pairs[0]}, {{.pairs = 2}}), original);
  EXPECT_NE(identity(pairs, {{.pairs = 1}, {.pairs = 1}}), original);
}

}  // namespace
}  // namespace verto::testing
