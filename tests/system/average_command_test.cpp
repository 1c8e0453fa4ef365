#include "support/assertions.h"
#include "support/process.h"
#include "support/sample_model.h"

namespace verto::testing {
namespace {

class AverageCommand : public ::testing::Test {
 protected:
  AverageCommand() {
    write_sample_model(folder_ / "a", info_, tokenizers_, 1);
    ModelInfo later = info_;
    later.trained_steps = 99;
    write_sample_model(folder_ / "b", later, tokenizers_, 2);
    create_folder(folder_ / "run");
    write_sample_model(folder_ / "run/model", info_, tokenizers_, 3);
  }

  Scratch folder_;
  Tokenizer tokenizer_ = sample_tokenizer();
  TokenizerPair tokenizers_{tokenizer_, tokenizer_};
  ModelInfo info_ = sample_model_info(tokenizers_);
};

TEST_F(AverageCommand, WritesTheMeanOfModelAndRunFolders) {
  ASSERT_TRUE(
      run_verto(folder_, {"average", "a", "b/", "run", "-o", "models/mean/", "--allow", "unrelated-models"})
          .succeeded());
  const Model mean = load_model(folder_ / "models/mean");
  EXPECT_EQ(mean.description.info.trained_steps, 99);
  const TensorTable table(info_.architecture);
  const std::array parts{sample_weights(table, 1), sample_weights(table, 2), sample_weights(table, 3)};
  for (std::size_t at = 0; at < mean.weights.size(); ++at) {
    const double sum = double{parts[0][at]} + parts[1][at] + parts[2][at];
    ASSERT_EQ(mean.weights[at], static_cast<float>(sum / 3));
  }
}

TEST_F(AverageCommand, RefusesModelsThatShareNoHistory) {
  EXPECT_TRUE(run_verto(folder_, {"average", "a", "b", "-o", "mean"}).refused("unrelated-models", {"b "}));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "mean"));
  EXPECT_TRUE(run_verto(folder_, {"average", "a", "a", "-o", "mean"}).succeeded());
}

TEST_F(AverageCommand, OneModelIsCopiedWithANote) {
  EXPECT_TRUE(mentions(run_verto(folder_, {"average", "-o", "copy", "run"}).err,
                       {"note[nothing-to-average]", "run/model"}));
  EXPECT_EQ(folder_.read("copy/model.safetensors"), folder_.read("run/model/model.safetensors"));
}

TEST_F(AverageCommand, ExplainsEveryMismatchAndWritesNothing) {
  ModelInfo wider = info_;
  wider.architecture.width = 12;
  write_sample_model(folder_ / "wider", wider, tokenizers_);
  const Tokenizer german = sample_tokenizer(300, /*from_target=*/true);
  write_sample_model(folder_ / "german", info_, {german, german});
  const Tokenizer larger = sample_tokenizer(310);
  write_sample_model(folder_ / "larger", sample_model_info({larger, larger}), {larger, larger});

  const Outcome outcome =
      run_verto(folder_, {"average", "a", "wider", "german", "larger", "x", "-o", "mean"});
  EXPECT_TRUE(outcome.refused("architecture-mismatch", {"width=8", "width=12"}));
  EXPECT_TRUE(outcome.refused("tokenizer-mismatch", {german.identity()}));
  EXPECT_TRUE(outcome.refused("vocab-mismatch", {"vocab=300", "vocab=310"}));
  EXPECT_TRUE(outcome.refused("file-not-found"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "mean"));
}

TEST_F(AverageCommand, NeverOverwrites) {
  const std::string before = folder_.read("b/model.safetensors");
  EXPECT_TRUE(run_verto(folder_, {"average", "a", "b", "-o", "b"}).refused("output-exists"));
  EXPECT_EQ(folder_.read("b/model.safetensors"), before);
}

}  // namespace
}  // namespace verto::testing
