#include "data/shards/shard.h"

#include <gtest/gtest.h>

#include <cstddef>

#include "support/assertions.h"
#include "support/resealing.h"
#include "support/sample_shards.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

class ShardFile : public ::testing::Test {
 protected:
  // The file after `change`, with checksums that match.
  std::filesystem::path forged(std::size_t offset, std::string_view change) {
    return folder_.write("forged",
                         resealed_shard(std::string(bytes_).replace(offset, change.size(), change)));
  }

  Scratch folder_;
  std::vector<EncodedPair> pairs_ = random_pairs(40, 300);
  Manifest manifest_ = write_sample_shards(folder_.path(), pairs_, 100, 300);
  std::string bytes_ = folder_.read("00000.shard");
};

TEST_F(ShardFile, SaysWhatMadeIt) {
  const ShardInfo expected{manifest_.source_tokenizer, manifest_.target_tokenizer,  0, 40,
                           std::ssize(bytes_),         manifest_.shards[0].checksum};
  EXPECT_EQ(Shard(folder_ / "00000.shard").info(), expected);
  EXPECT_TRUE(is_shard(folder_ / "00000.shard"));
  EXPECT_FALSE(is_shard(folder_ / "manifest.json"));
  EXPECT_FALSE(is_shard(folder_.path()));
}

TEST_F(ShardFile, NoFlippedByteGivesAWrongPairOrPassesVerification) {
  for (std::size_t offset = 0; offset < bytes_.size(); ++offset) {
    std::string damaged = bytes_;
    damaged[offset] = static_cast<char>(damaged[offset] ^ (1 << (offset % 8)));
    const auto path = folder_.write(std::to_string(offset), damaged);
    EXPECT_TRUE(refuses([&] { Shard(path).verify(); }, "damaged-file", {"verto prepare"})) << offset;
    const auto read_all = [&] {
      const Shard shard(path);
      EncodedPair pair;
      for (std::int64_t index = 0; index < shard.info().pairs; ++index) {
        shard.read(index, pair);
        EXPECT_EQ(pair, pairs_[index]) << offset;
      }
    };
    EXPECT_TRUE(refuses(read_all, "damaged-file")) << offset;
  }
}

TEST_F(ShardFile, AnyOtherLengthIsRefusedOnOpening) {
  for (std::size_t size = 0; size < bytes_.size(); size += 7) {
    EXPECT_TRUE(
        refuses([&] { Shard(folder_.write(std::to_string(size), bytes_.substr(0, size))); }, "damaged-file"))
        << size;
  }
  EXPECT_TRUE(refuses([&] { Shard(folder_.write("long", bytes_ + "x")); }, "damaged-file"));
  EXPECT_TRUE(refuses([&] { Shard(folder_.write("holed", std::string(bytes_).erase(200, 2))); },
                      "damaged-file", {"lost or gained"}));
}

TEST_F(ShardFile, ChecksIdsAndLengthsBehindSoundChecksums) {
  const std::size_t lengths = sizeof(shard_layout::Header);
  const std::size_t ids = lengths + 32 * sizeof(shard_layout::PairLengths);
  Shard(forged(ids, "\x2b\x01")).verify();  // 299
  EXPECT_TRUE(refuses([&] { Shard(forged(ids, "\x2c\x01")).verify(); }, "damaged-file", {"an id"}));
  EXPECT_TRUE(refuses([&] { Shard(forged(lengths, "\xff\xff")).verify(); }, "damaged-file", {"lengths"}));
  EXPECT_TRUE(
      refuses([&] { Shard(forged(offsetof(shard_layout::Header, id_bytes), "\x03")); }, "damaged-file"));
}

TEST_F(ShardFile, ALaterVersionIsNotDamage) {
  EXPECT_TRUE(
      refuses([&] { Shard(forged(offsetof(shard_layout::Header, version), "\x02")); }, "newer-format"));
}

TEST(ShardIds, TakeTwoBytesWhileTheVocabularyAllows) {
  const Scratch folder;
  const auto bytes_with = [&](TokenId vocab) {
    const std::vector<EncodedPair> pairs{{{0, vocab - 1}, {vocab - 1}}};
    const Manifest manifest = write_sample_shards(folder.path(), pairs, 1, vocab);
    EXPECT_EQ(read_all_pairs(folder.path()), pairs);
    return manifest.shards[0].bytes;
  };
  constexpr std::int64_t frame = 96 + 4 + 16 + 56;
  EXPECT_EQ(bytes_with(65'536), frame + 3 * 2);
  EXPECT_EQ(bytes_with(65'537), frame + 3 * 4);
}

TEST(ShardWriting, LeavesNothingUntilCommitted) {
  const Scratch folder;
  {
    ShardWriter writer(folder / "00000.shard", {hash_bytes("a"), 9}, {hash_bytes("b"), 9}, 0);
    writer.add(TokenIds{1}, TokenIds{2});
    writer.seal();
    EXPECT_FALSE(is_file(folder / "00000.shard"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace verto::testing
