#include <sys/resource.h>

#include <csignal>

#include "system/prepared_run.h"

namespace verto::testing {
namespace {

using PrepareDamage = PrepareFixture;

TEST_F(PrepareDamage, AFlippedByteStopsTrainingUntilPrepareMendsIt) {
  ASSERT_TRUE(prepare().succeeded());
  const std::string sound = folder_.read("run/shards/00000.shard");
  folder_.flip_byte("run/shards/00000.shard", sound.size() / 2);
  EXPECT_TRUE(train().refused("damaged-file", {"00000.shard", "verto prepare"}));
  EXPECT_TRUE(prepare().warned("damaged-shards", {"00000.shard", "checksum"}));
  EXPECT_EQ(folder_.read("run/shards/00000.shard"), sound);
  EXPECT_TRUE(train().succeeded());
}

TEST_F(PrepareDamage, TrainingRebuildsShardsThatAreCutShortOrSwapped) {
  const Overrides settings{"data.shard_pairs=100"};
  ASSERT_TRUE(train(settings).succeeded());
  const std::string sound = folder_.read("run/shards/00001.shard");
  for (const std::string& damaged :
       {sound.substr(0, sound.size() - 1), folder_.read("run/shards/00000.shard")}) {
    folder_.write("run/shards/00001.shard", damaged);
    EXPECT_TRUE(train(settings).warned("damaged-shards", {"00001.shard"}));
    EXPECT_EQ(folder_.read("run/shards/00001.shard"), sound);
  }
}

TEST_F(PrepareDamage, EveryOtherFileIsMadeAgain) {
  ASSERT_TRUE(prepare().succeeded());
  for (const char* file : {"run/shards/manifest.json", "run/shards/valid.source.txt",
                           "run/tokenizer/joint.model", "run/tokenizer/origin.json"}) {
    const std::string sound = folder_.read(file);
    folder_.flip_byte(file, sound.size() / 2);
    EXPECT_TRUE(prepare().succeeded()) << file;
    EXPECT_EQ(folder_.read(file), sound) << file;
  }
}

TEST_F(PrepareDamage, DeletedShardsComeBackOnlyAsTheCheckpointKnewThem) {
  ASSERT_TRUE(train().succeeded());
  const Manifest original = manifest();
  std::filesystem::remove_all(folder_ / "run/shards");
  std::filesystem::remove_all(folder_ / "run/tokenizer");
  write_corpus(toy_corpus(200, 5));
  EXPECT_TRUE(prepare().refused("data-changed", {"train.en"}));
  EXPECT_TRUE(train().refused("data-changed"));
  write_corpus(toy_corpus(200));
  EXPECT_TRUE(train({"train.max_steps=6"}).succeeded());
  EXPECT_EQ(manifest().shards, original.shards);
  EXPECT_TRUE(is_file(folder_ / "run/tokenizer/joint.model"));
}

TEST_F(PrepareDamage, AFullDiskHarmsNothingSaved) {
  ASSERT_TRUE(prepare().succeeded());
  const Manifest original = manifest();
  Launch launch = launch_on_config(folder_, "prepare", {"data.max_length=99"});
  launch.before_exec = [] {
    const rlimit limit{2000, 2000};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  };
  const Outcome outcome = Process(launch).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"error[write-failed]", "File too large"}));
  EXPECT_TRUE(mentions(prepare().out, {"up to date"}));
  EXPECT_EQ(manifest().shards, original.shards);
}

TEST_F(PrepareDamage, AKilledRunKeepsItsFinishedShardsAndItsTokenizer) {
  ParallelText text = toy_corpus(30'000);
  for (std::size_t line = 0; line < text.source.size(); line += 70) text.target[line] = "";
  for (std::size_t line = 1; line < text.source.size(); line += 90) {
    for (int word = 0; word < 40; ++word) text.source[line] += " dog";
  }
  write_corpus(text);
  Overrides settings{"data.shard_pairs=500", "data.max_length=40", "tokenizer.sample_sentences=200"};
  {
    Process process(launch_on_config(folder_, "prepare", settings));
    ASSERT_TRUE(process.runs_until([&] { return is_file(folder_ / "run/shards/00001.shard"); }));
    process.signal(SIGKILL);
    ASSERT_EQ(process.wait().status, 128 + SIGKILL);
  }
  EXPECT_FALSE(is_file(folder_ / "run/shards/manifest.json"));
  const std::string shard = version_of("run/shards/00001.shard");
  const Outcome resumed = prepare(settings);
  EXPECT_TRUE(mentions(resumed.err, {"finished shards"}));
  EXPECT_FALSE(mentions(resumed.err, {"training a tokenizer"}));
  EXPECT_EQ(version_of("run/shards/00001.shard"), shard);

  settings.emplace_back("run_dir=whole");
  ASSERT_TRUE(prepare(settings).succeeded());
  EXPECT_EQ(manifest().stats.dropped.size(), 2U);
  for (const auto& entry : std::filesystem::directory_iterator(folder_ / "run/shards")) {
    EXPECT_EQ(folder_.read(entry.path()), folder_.read("whole/shards" / entry.path().filename()))
        << entry.path();
  }
}

}  // namespace
}  // namespace verto::testing
