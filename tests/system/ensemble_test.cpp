#include "support/runs.h"
#include "system/translate_fixture.h"

namespace verto::testing {
namespace {

using EnsembleOfModels = ModelCommandTest;

TEST_F(EnsembleOfModels, ChoosesByTheMeanProbability) {
  write_constant_model(folder_ / "model", {{"▁Hund", 20}, {"▁Haus", 19.8F}});
  write_constant_model(folder_ / "second", {{"▁Katze", 20}, {"▁Haus", 19.8F}});
  EXPECT_TRUE(translate("dog\n", {"--beam", "1"}).out.starts_with("Hund"));
  EXPECT_TRUE(translate("dog\n", {"--beam", "1", "--model", "second"}).out.starts_with("Haus"));
}

TEST_F(EnsembleOfModels, OfOneModelTwiceIsThatModel) {
  write_random_model(folder_ / "model");
  const std::string text = join_lines(toy_corpus(20).source);
  const Outcome twice = translate(text, {"--model", "model"});
  EXPECT_TRUE(twice.succeeded());
  EXPECT_EQ(twice.out, translate(text).out);
}

TEST_F(EnsembleOfModels, NeedsOneVocabulary) {
  write_terse_model();
  write_tiny_run(folder_);
  ASSERT_TRUE(run_on_config(folder_, "train").succeeded());
  EXPECT_TRUE(translate("dog\n", {"--model", "run"}).refused("vocab-mismatch", {"run/model", "pieces"}));
}

}  // namespace

}  // namespace verto::testing
