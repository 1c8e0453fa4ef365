// RMSNorm and gated feed-forward blocks, as keys of a config.

#include "support/corpora.h"
#include "system/methods_fixture.h"

namespace verto::testing {
namespace {

class ModelFeatures : public MethodFixture {
 protected:
  const Settings features_{"model.norm_type=rms", "model.gated=true", "model.activation=swish"};
};

TEST_F(ModelFeatures, LearnToTranslate) {
  write_tiny_run(folder_, 4000);
  ASSERT_TRUE(
      train(with(features_, {"model.width=64", "model.heads=4", "model.feed_forward=64", "model.dropout=0",
                             "tokenizer.type=bpe", "train.max_steps=600", "train.warmup_steps=60",
                             "train.learning_rate=0.006", "train.schedule=cosine", "train.valid_every=600"}))
          .succeeded());
  EXPECT_GT(records("valid").back().at("bleu").get<double>(), 80);
}

TEST_F(ModelFeatures, ResumeExactlyOnTwoThreads) {
  expect_exact_resume(with(features_, {"train.threads=2", "train.consistency=1"}));
}

TEST_F(ModelFeatures, AreStoredComparedInheritedAndNamedByAnExport) {
  ASSERT_TRUE(train(features_).succeeded());
  EXPECT_TRUE(train({"model.activation=swish", "model.gated=true"})
                  .refused("architecture-mismatch", {"norm_type is rms"}));
  ASSERT_TRUE(train({"run_dir=tuned", "train.init_from=run"}).succeeded());
  EXPECT_EQ(describe_model(folder_ / "tuned/model").info.architecture,
            describe_model(folder_ / "run/model").info.architecture);
  EXPECT_TRUE(run_verto(folder_, {"export", "--model", "run", "--to", "huggingface", "-o", "out"})
                  .refused("cannot-export", {"norm_type", "gated"}));
}

}  // namespace
}  // namespace verto::testing
