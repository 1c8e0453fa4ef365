#include "common/text.h"
#include "support/locations.h"
#include "support/marian_model.h"
#include "system/train_fixture.h"

namespace verto::testing {
namespace {

// Starts from "base", which has the form of an imported OPUS-MT model.
class FineTuning : public TrainFixture {
 protected:
  FineTuning() {
    write_whole_model(folder_ / "base", base_);
    folder_.write("run.yaml", R"(run_dir: run
data:
  train: {source: train.en, target: train.de}
  valid: {source: valid.en, target: valid.de}
train: {init_from: base, batch_tokens: 512, max_steps: 4, warmup_steps: 2, learning_rate: 0.01, device: cpu, threads: 1}
translate: {beam: 1}
)");
  }

  // The names of the tensors that differ from the base's.
  std::vector<std::string> changed_in(const std::filesystem::path& model) {
    const std::vector<float> weights = load_model(model).weights;
    std::vector<std::string> names;
    for (const TensorSpec& spec : table_.tensors) {
      if (std::memcmp(&weights[spec.offset], &base_.weights[spec.offset],
                      spec.shape.count() * sizeof(float)) != 0)
        names.push_back(spec.name);
    }
    return names;
  }

  Model base_ = marian_model();
  TensorTable table_{base_.description.info.architecture};
};

TEST_F(FineTuning, KeepsAMarianModelsTokenizersMarkersAndLanguages) {
  const Outcome outcome = train({"train.weight_decay=0.1"});
  ASSERT_TRUE(outcome.succeeded());
  const Architecture& architecture = base_.description.info.architecture;
  const std::string size = format_count(architecture.target_vocab);
  EXPECT_TRUE(mentions(outcome.err, {size + " of " + size + " source pieces"}));
  const Model tuned = load_model(folder_ / "run/model");
  EXPECT_EQ(tuned.description.info.architecture, architecture);
  EXPECT_EQ(tuned.description.info.target_language, "de");
  EXPECT_EQ(tuned.description.tokenizers.source.identity(), base_.description.tokenizers.source.identity());
  EXPECT_EQ(changed_in(folder_ / "run/model").size(), table_.tensors.size());
  EXPECT_EQ(
      std::ranges::count(std::span(tuned.weights).subspan(architecture.banned_ids.front() * 8, 8), 0.0F), 8);
}

TEST_F(FineTuning, InTheModelsOwnFolderIsRefused) {
  EXPECT_TRUE(train({"run_dir=base"}).refused("would-overwrite", {"model folder", "init_from"}));
}

TEST_F(FineTuning, WarnsOfTheOtherDirection) {
  const Outcome swapped =
      run_on_config(folder_, "check", {"data.source_language=de", "data.target_language=en"});
  EXPECT_TRUE(swapped.warned("unlike-base-model", {"en to de"}));
  const Outcome same =
      run_on_config(folder_, "check", {"data.source_language=en", "data.target_language=de"});
  EXPECT_EQ(same.err.find("unlike-base-model"), std::string::npos);
}

TEST_F(FineTuning, AMultilingualModelWantsOneOfItsTagsOutsideTheText) {
  Model model = marian_model({">>deu<<", ">>fra<<"});
  ModelInfo& info = model.description.info;
  const auto pad = info.architecture.banned_ids.front();
  info.tags = {{"deu", pad - 2}, {"fra", pad - 1}};
  info.needs_tag = true;
  write_whole_model(folder_ / "base", model);
  EXPECT_TRUE(run_on_config(folder_, "check").warned("unlike-base-model", {"deu, fra", "is not set"}));
  EXPECT_TRUE(run_on_config(folder_, "check", {"data.train.tag=de"}).warned("unlike-base-model", {"deu"}));

  const Outcome tagged = train({"data.train.tag=fra"});  // validation takes the same
  EXPECT_TRUE(tagged.succeeded());
  EXPECT_EQ(tagged.err.find("unlike-base-model"), std::string::npos);
  const Settings translate{"translate", "--model", "run", "--tag", "fra", "--format", "jsonl"};
  EXPECT_EQ(run_verto(folder_, translate, ">>fra<< dog\n").out, run_verto(folder_, translate, "dog\n").out);
}

TEST_F(FineTuning, TokenizeUsesTheIdTableBeforeThereIsAModel) {
  ASSERT_TRUE(run_on_config(folder_, "prepare").succeeded());
  const auto ids = [&](const std::string& model) {
    return run_verto(folder_, {"tokenize", "--model", model, "--ids"}, folder_.read("valid.en"));
  };
  ASSERT_TRUE(ids("run").succeeded());
  EXPECT_EQ(ids("run").out, ids("base").out);
}

TEST_F(FineTuning, ABannedPieceThatTheCorpusHoldsIsFreed) {
  TokenIds& banned = base_.description.info.architecture.banned_ids;
  const TokenIds before = banned;
  banned.push_back(base_.description.tokenizers.target.encode(toy_corpus(1).target.front()).front());
  write_whole_model(folder_ / "base", base_);
  ASSERT_TRUE(train().succeeded());
  EXPECT_EQ(describe_model(folder_ / "run/model").info.architecture.banned_ids, before);
}

TEST_F(FineTuning, ANewTokenizerGetsTheOldRowsByPiece) {
  base_.description.info.architecture.decoder_start = 5;
  write_whole_model(folder_ / "base", base_);
  const Outcome outcome = train({"tokenizer.type=bpe", "tokenizer.vocab_size=400", "train.learning_rate=0",
                                 "train.freeze=[embeddings]"});
  ASSERT_TRUE(outcome.warned("frozen-untrained", {"random embeddings"}));
  const Model tuned = load_model(folder_ / "run/model");
  const Tokenizer& tokenizer = tuned.description.tokenizers.target;
  std::int64_t shared = 0;
  for (TokenId id = 0; id < tokenizer.size(); ++id) {
    const auto old_id = base_.description.tokenizers.target.id_of(tokenizer.piece(id));
    if (!old_id) continue;
    ++shared;
    EXPECT_EQ(tuned.weights[id * 8], base_.weights[*old_id * 8]);
  }
  EXPECT_LT(shared, 400);
  EXPECT_TRUE(mentions(outcome.err, {std::to_string(shared) + " of 400 target pieces"}));
  const Architecture& architecture = tuned.description.info.architecture;
  EXPECT_EQ(architecture.source_end, tokenizer.end_id());
  EXPECT_EQ(architecture.banned_ids, TokenIds());
  EXPECT_EQ(tuned.weights[architecture.decoder_start.value() * 8], base_.weights[5 * 8]);
}

TEST_F(FineTuning, FrozenPartsKeepEveryBitAndTheRunResumesExactly) {
  const Settings frozen{"train.freeze=[encoder, embeddings, decoder.0]", "train.weight_decay=0.5",
                        "train.average_decay=0.9", "train.valid_every=2"};
  ASSERT_TRUE(train(with(frozen, {"run_dir=whole"})).succeeded());
  const std::vector<std::string> changed = changed_in(folder_ / "whole/model");
  EXPECT_EQ(changed.size(), 20U);
  EXPECT_TRUE(
      std::ranges::all_of(changed, [](const std::string& name) { return name.starts_with("decoder.1."); }));

  ASSERT_TRUE(train(with(frozen, {"train.max_steps=2"})).succeeded());
  std::filesystem::remove_all(folder_ / "base");
  ASSERT_TRUE(train(frozen).succeeded());
  EXPECT_EQ(weights_hash(checkpoint(4)), weights_hash(checkpoint(4, "whole")));

  const Outcome thawed = train(with(frozen, {"train.freeze=[]", "train.max_steps=5"}));
  EXPECT_TRUE(mentions(thawed.err, {"settings-changed", "train.freeze"}));
  EXPECT_EQ(changed_in(checkpoint(5)).size(), table_.tensors.size());
}

TEST_F(FineTuning, ThePlanCountsWhatIsFrozen) {
  const std::int64_t embeddings = base_.description.info.architecture.target_vocab * 9;
  const Outcome outcome = run_on_config(folder_, "check", {"train.freeze=embeddings"});
  ASSERT_TRUE(outcome.succeeded());
  EXPECT_TRUE(
      mentions(outcome.out, {"embeddings: " + format_count(embeddings) + " parameters, which leaves " +
                             format_count(table_.parameters - embeddings) + " to train"}));
}

TEST_F(FineTuning, WrongPartsAreRefusedBeforeAnyWork) {
  EXPECT_TRUE(train({"train.freeze=[encodr, decoder.2]"})
                  .refused("unknown-part", {"write encoder", "decoder.0 to decoder.1"}));
  EXPECT_TRUE(train({"train.freeze=[encoder, decoder, embeddings]"}).refused("nothing-to-train"));
  EXPECT_TRUE(
      train({"train.freeze=[source_embedding]"}).refused("tied-part", {"target_embedding and output"}));
  EXPECT_FALSE(exists(folder_ / "run"));
  EXPECT_TRUE(run_on_config(folder_, "check", {"train.freeze=[source_embedding, target_embedding, output]"})
                  .succeeded());
  EXPECT_TRUE(run_on_config(folder_, "check", {"train.freeze=[encoder]", "train.init_from="})
                  .warned("frozen-untrained", {"train.init_from"}));
}

TEST_F(FineTuning, TheRecipeImportsTunesExportsAndResumes) {
  const auto publish = [&](const std::string& name) {
    ASSERT_TRUE(
        run_verto(folder_, {"export", "--model", "base", "--to", "huggingface", "-o", name}).succeeded());
  };
  const auto recipe = [&](const Settings& arguments, const std::string& steps) {
    Settings command =
        with({"env", "VERTO_BUILD_DIR=" + binary_root().string(), source_root() / "recipes/fine-tune/run"},
             arguments);
    for (const std::string& setting :
         Settings{"run_dir=my run", "train.threads=1", "train.max_steps=" + steps, "translate.beam=1",
                  "train.valid_metric=loss"})
      command = with(command, {"--set", setting});
    return Process({.command = command, .folder = folder_.path()}).wait();
  };
  publish("opus");
  ASSERT_TRUE(recipe({"opus", "train.en", "train.de"}, "2").succeeded());
  folder_.write("my run/huggingface/README.md", "mine");
  ASSERT_TRUE(recipe({"opus", "train.en", "train.de"}, "4").succeeded());
  EXPECT_EQ(folder_.read("my run/huggingface/README.md"), "mine");
  ASSERT_TRUE(run_verto(folder_, {"import", "--from", "huggingface", "my run/huggingface", "-o", "back"})
                  .succeeded());
  EXPECT_EQ(describe_model(folder_ / "back").info.trained_steps, 4);
  EXPECT_EQ(weights_hash(folder_ / "back"), weights_hash(folder_ / "my run/model"));

  base_.weights.front() += 1;
  write_whole_model(folder_ / "base", base_);
  publish("other");
  const Outcome other = recipe({"other", "train.en", "train.de"}, "6");
  EXPECT_EQ(other.status, 2);
  EXPECT_TRUE(mentions(other.err, {"began from another model"}));
  EXPECT_EQ(recipe({"opus"}, "6").status, 2);
  EXPECT_TRUE(mentions(recipe({"my run/huggingface", "train.en", "train.de"}, "6").err, {"would replace"}));
}

}  // namespace
}  // namespace verto::testing
