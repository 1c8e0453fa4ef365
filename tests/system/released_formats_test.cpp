// tests/formats holds a tiny run as each format version stored it. Every release must open, resume and
// translate them all. The stored files are never edited or regenerated.

#include "support/locations.h"
#include "system/train_fixture.h"

namespace verto::testing {
namespace {

class ReleasedFormats : public TrainFixture, public ::testing::WithParamInterface<const char*> {
 protected:
  ReleasedFormats() {
    using std::filesystem::copy_options;
    std::filesystem::copy(source_root() / "tests/formats" / GetParam(), folder_.path(),
                          copy_options::recursive | copy_options::overwrite_existing);
    expected_ = Json::parse(folder_.read("expected.json"));
  }

  Json expected_;
};

TEST_P(ReleasedFormats, EveryPartOpens) {
  for (const char* path :
       {"run", "run/shards", "run/tokenizer/joint.model", "run/checkpoints/step-00000300", "run/model"}) {
    EXPECT_TRUE(run_verto(folder_, {"inspect", path}).succeeded()) << path;
  }
  const Outcome checked = run_verto(folder_, {"check", "run/config.yaml", "--json"});
  ASSERT_TRUE(checked.succeeded());
  EXPECT_EQ(Json::parse(checked.out).at("diagnostics"), Json::array());
}

TEST_P(ReleasedFormats, TheModelAndTheCheckpointTranslateAndScoreAsTheyDid) {
  for (const char* model : {"run/model", "run/checkpoints/step-00000300"}) {
    const Outcome translated =
        run_verto(folder_, {"translate", "--model", model, "-i", "valid.en", "--precision", "float32"});
    EXPECT_EQ(Json(split_lines(translated.out)), expected_.at("translations"));
    const std::vector<std::string> scores =
        split_lines(run_verto(folder_, {"score", "--model", model, "--source", "valid.en", "--target",
                                        "valid.de", "--precision", "float32"})
                        .out);
    ASSERT_EQ(scores.size(), expected_.at("scores").size());
    for (std::size_t line = 0; line < scores.size(); ++line) {
      EXPECT_NEAR(std::stod(scores[line]), expected_.at("scores").at(line).get<double>(), 1e-3);
    }
  }
}

// The loss of the next steps depends on the weights, both moments, the schedule, the order of data and
// dropout.
TEST_P(ReleasedFormats, TheRunResumesOnItsOwnShards) {
  const auto shard = folder_ / "run/shards" / expected_.at("shard").get<std::string>();
  const auto written = std::filesystem::last_write_time(shard);
  const Outcome resumed = train({"train.max_steps=310"});
  ASSERT_TRUE(resumed.succeeded());
  EXPECT_EQ(resumed.err.find("was unset"), std::string::npos) << "a newer key at its default is no change";
  EXPECT_EQ(std::filesystem::last_write_time(shard), written);
  const Json last = records("train").back();
  EXPECT_EQ(last.at("target_tokens_seen"), expected_.at("step_310").at("target_tokens_seen"));
  EXPECT_NEAR(last.at("loss").get<double>(), expected_.at("step_310").at("loss").get<double>(), 1e-3);
}

TEST_P(ReleasedFormats, TheRunMakesTheSameShardsAgainIfTheyAreLost) {
  std::filesystem::remove_all(folder_ / "run/shards");
  ASSERT_TRUE(train({"train.max_steps=310"}).succeeded());
  EXPECT_NEAR(records("train").back().at("loss").get<double>(),
              expected_.at("step_310").at("loss").get<double>(), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Stored, ReleasedFormats, ::testing::Values("v1", "v2", "v3"));

}  // namespace
}  // namespace verto::testing
