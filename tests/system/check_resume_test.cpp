#include "checking.h"
#include "support/corpora.h"
#include "tokenizer/training.h"

namespace verto::testing {
namespace {

// A SentencePiece model of exactly `size` pieces. Protocol buffers merge when joined, so each further piece
// is one more record: field 1, holding the piece's text as its own field 1.
std::string tokenizer_of_size(std::int64_t size, const std::string& filler = "x") {
  static const Tokenizer base = [] {
    const TokenizerText text{"toy text", toy_corpus(200).source};
    return train_tokenizers({&text, 1}, {}, {}).front();
  }();
  std::string model = base.model_bytes();
  for (std::int64_t id = base.size(); id < size; ++id) {
    const std::string piece = filler + std::to_string(id);
    model += {'\x0a', static_cast<char>(piece.size() + 2), '\x0a', static_cast<char>(piece.size())};
    model += piece;
  }
  return model;
}

class BegunRun : public ::testing::Test {
 protected:
  BegunRun() { write_tiny_run(folder); }

  [[nodiscard]] Outcome train(const Overrides& settings = {}) const {
    return run_on_config(folder, "train", settings);
  }
  [[nodiscard]] Outcome check(const Overrides& settings = {}) const {
    return run_on_config(folder, "check", settings);
  }

  void use_own_tokenizers(std::int64_t source_size, std::int64_t target_size) {
    folder.write("src_spm.model", tokenizer_of_size(source_size));
    folder.write("tgt_spm.model", tokenizer_of_size(target_size, "y"));
    folder.write("run.yaml",
                 folder.read("run.yaml") +
                     "tokenizer:\n  source_model: src_spm.model\n  target_model: tgt_spm.model\n");
  }

  Scratch folder;
};

TEST_F(BegunRun, WithAnotherVocabularyIsRefusedByNamedAxes) {
  use_own_tokenizers(16001, 24003);
  ASSERT_TRUE(train({"train.max_steps=1"}).succeeded());
  const std::string weights = folder.read("run/model/model.safetensors");

  folder.write("tgt_spm.model", tokenizer_of_size(16001));
  EXPECT_TRUE(check().refused(
      "vocab-mismatch",
      {"another target vocabulary", "run/checkpoints/step-00000001", "[vocab=24003, width=16]",
       "run.yaml:26 tokenizer.target_model", "tgt_spm.model has 16001 pieces"}));

  folder.write("src_spm.model", tokenizer_of_size(2000));
  folder.write("tgt_spm.model", tokenizer_of_size(2000, "y"));
  EXPECT_TRUE(train().refused("vocab-mismatch", {"vocab=16001", "src_spm.model has 2000 pieces",
                                                 "vocab=24003", "tgt_spm.model has 2000 pieces"}));
  EXPECT_EQ(error_codes(check_as_json(folder, {"model.width=32"})),
            (std::vector<std::string>{"architecture-mismatch", "vocab-mismatch", "vocab-mismatch"}));
  EXPECT_TRUE(suggested_fix_works(folder, "vocab-mismatch", {}));
  EXPECT_EQ(folder.read("run/model/model.safetensors"), weights);
}

TEST_F(BegunRun, WithOtherPiecesOfTheSameNumberIsRefused) {
  use_own_tokenizers(400, 400);
  ASSERT_TRUE(train().succeeded());
  folder.write("tgt_spm.model", tokenizer_of_size(400, "z"));
  EXPECT_TRUE(train().refused("tokenizer-mismatch", {"tgt_spm.model", "other pieces", "init_from"}));
  EXPECT_TRUE(suggested_fix_works(folder, "tokenizer-mismatch", {}));
  EXPECT_EQ(folder.read("run-2/model/target.model"), folder.read("tgt_spm.model"));
}

TEST_F(BegunRun, KeepsItsArchitectureTokenizerAndOrder) {
  ASSERT_TRUE(train().succeeded());
  const Overrides other_model{"model.heads=4", "model.decoder_layers=2", "model.norm=post",
                              "train.max_steps=5"};
  EXPECT_EQ(error_codes(check_as_json(folder, other_model)),
            std::vector<std::string>(3, "architecture-mismatch"));
  EXPECT_TRUE(
      check({"model.width="}).refused("architecture-mismatch", {"width=16", "preset small model.width"}));
  EXPECT_TRUE(check({"tokenizer.type=bpe"}).refused("tokenizer-mismatch", {"--set tokenizer.type"}));
  EXPECT_TRUE(check({"tokenizer.vocab_size=300"}).refused("vocab-mismatch", {"--set tokenizer.vocab_size"}));
  EXPECT_TRUE(check({"seed=2"}).refused("order-changed", {"seed was 1"}));
  EXPECT_TRUE(check({"data.train.repeat=2"}).refused("order-changed", {"data.train[0].repeat was 1"}));
  EXPECT_TRUE(suggested_fix_works(folder, "architecture-mismatch", other_model));
}

TEST_F(BegunRun, KeepsWhatAutoBecameButNotARemovedLimit) {
  ASSERT_TRUE(train({"train.warmup_steps=", "train.max_steps=12"}).succeeded());
  const Json plan =
      check_as_json(folder, {"train.warmup_steps=", "train.max_steps=", "train.epochs=100"}).at("plan");
  EXPECT_EQ(plan.at("warmup_steps"), 2);
  EXPECT_EQ(plan.at("stopping_rule"), "after 100 epochs");
}

TEST_F(BegunRun, ResumesFromItsSavedConfig) {
  ASSERT_TRUE(train({"data.valid=", "train.batch_tokens="}).succeeded());
  const std::string saved = folder.read("run/config.yaml");
  const auto prepared = std::filesystem::last_write_time(folder / "run/shards/manifest.json");
  const Outcome resumed = run_verto(folder, {"train", "run/config.yaml", "--set", "train.max_steps=6"});
  EXPECT_TRUE(resumed.succeeded());
  EXPECT_TRUE(mentions(resumed.err, {"resumes from step 4"}));
  EXPECT_EQ(std::filesystem::last_write_time(folder / "run/shards/manifest.json"), prepared);
  std::string expected = saved;
  EXPECT_EQ(folder.read("run/config.yaml"), expected.replace(saved.find("max_steps: 4"), 12, "max_steps: 6"));
}

TEST_F(BegunRun, SkipsADamagedCheckpointUnlessAllAre) {
  ASSERT_TRUE(train({"train.save_every=2"}).succeeded());
  folder.write("run/checkpoints/step-00000004/model.safetensors", "cut");
  const Outcome outcome = check();
  EXPECT_TRUE(outcome.warned("damaged-checkpoint", {"step-00000004"}));
  EXPECT_TRUE(mentions(outcome.out, {"resumes from step 2"}));
  folder.write("run/checkpoints/step-00000002/model.json", "{");
  EXPECT_TRUE(check().refused("damaged-checkpoint", {"every checkpoint", "step-00000002", "step-00000004"}));
}

TEST_F(BegunRun, LendsItsArchitectureAndTokenizersToAnother) {
  ASSERT_TRUE(train({"model.norm=post", "tokenizer.joint=false"}).succeeded());
  const std::string target_tokenizer = folder.read("run/model/target.model");
  folder.write(
      "run.yaml",
      "run_dir: tuned\ndata: {train: {source: valid.en, target: valid.de}, valid: {source: train.en, "
      "target: train.de}}\ntrain: {init_from: run, max_steps: 1, threads: 1}\ntranslate: {beam: 1}\n");
  EXPECT_TRUE(check({"model.width=32"}).refused("architecture-mismatch", {"run/model", "--set model.width"}));
  EXPECT_TRUE(check({"model.preset=base"}).refused("architecture-mismatch", {"preset base model.heads"}));
  EXPECT_EQ(error_codes(check_as_json(folder, {"train.init_from=gone"})).size(), 1);
  ASSERT_TRUE(train().succeeded());
  EXPECT_TRUE(
      mentions(folder.read("tuned/config.yaml"), {"width: 16", "norm: post", "tie_embeddings: target"}));
  EXPECT_EQ(folder.read("tuned/model/target.model"), target_tokenizer);

  std::filesystem::remove_all(folder / "run");
  EXPECT_TRUE(train({"train.max_steps=2"}).succeeded());
  EXPECT_TRUE(run_verto(folder, {"check", "tuned/config.yaml"}).succeeded());
}

}  // namespace
}  // namespace verto::testing
