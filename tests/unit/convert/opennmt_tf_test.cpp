#include <fmt/format.h>

#include "unit/convert/opennmt_import.h"

namespace verto::testing {
namespace {

TEST(OpenNmtTf, AutoConfigIsWrittenOutWhetherAKeyOrAFlag) {
  for (const auto& imported : {import_tf(""), ImportedConfig({std::string(tf_corpus) + "auto_config: true\n"},
                                                             {.model_type = "Transformer"})}) {
    EXPECT_TRUE(imported.sets({{"model.encoder_layers", "6"},
                               {"model.width", "512"},
                               {"model.tie_embeddings", "none"},
                               {"train.batch_tokens", "3072"},
                               {"train.update_tokens", "27648"},
                               {"train.learning_rate", "0.000988212"},
                               {"train.warmup_steps", "8000"},
                               {"train.adam_beta2", "0.998"},
                               {"train.clip_norm", "0"},
                               {"train.max_steps", "500000"},
                               {"data.max_length", "100"},
                               {"translate.beam", "4"},
                               {"translate.length_penalty", "0"},
                               {"tokenizer.vocab_size", ""}}));
    EXPECT_FALSE(mentions(imported.warnings, {"import-assumes"}));
  }
}

TEST(OpenNmtTf, MissingFlagsAreAssumedAloud) {
  const ImportedConfig imported({tf_corpus});
  EXPECT_TRUE(imported.sets({{"model.width", "512"}, {"train.warmup_steps", "8000"}}));
  EXPECT_TRUE(mentions(imported.warnings, {"import-assumes", "--model-type", "--auto-config"}));
}

TEST(OpenNmtTf, WithoutAutoConfigOnlyItsPlainDefaultsHold) {
  const ImportedConfig imported({std::string(tf_corpus) +
                                 "params: {optimizer: Adam, learning_rate: 2e-4}\ntrain: "
                                 "{batch_size: 48, effective_batch_size: 100}\n"});
  EXPECT_TRUE(imported.sets({{"train.learning_rate", "0.0002"},
                             {"train.batch_sentences", "144"},
                             {"train.label_smoothing", "0"},
                             {"train.adam_beta2", "0.999"},
                             {"translate.beam", "1"},
                             {"train.max_steps", ""}}));
}

TEST(OpenNmtTf, TheModelTypeGivesTheShapeAndTheRate) {
  EXPECT_TRUE(import_tf("params: {dropout: 0.3}\n", "TransformerBigSharedEmbeddings")
                  .sets({{"model.width", "1024"},
                         {"model.heads", "16"},
                         {"model.tie_embeddings", "all"},
                         {"tokenizer.joint", "true"},
                         {"model.attention_dropout", "0.3"},
                         {"train.learning_rate", "0.000698771"}}));
  EXPECT_TRUE(import_tf("data: {source_vocabulary: s, target_vocabulary: t}\n", "ScalingNmtEnFr")
                  .sets({{"model.norm", "post"},
                         {"model.tie_embeddings", "target"},
                         {"train.learning_rate", "0.0007"},
                         {"train.batch_tokens", ""},
                         {"train.update_tokens", "655360"}}));
  EXPECT_TRUE(mentions(import_tf("", "TransformerRelative").warnings, {"--model-type", "sinusoidal"}));
  EXPECT_TRUE(refuses([] { import_tf("", "NMTSmallV1"); }, "bad-argument", {"TransformerTiny"}));
}

TEST(OpenNmtTf, LaterFilesWinKeyByKey) {
  const ImportedConfig imported(
      {std::string(tf_corpus) + "auto_config: true\ntrain: {max_step: 10, batch_size: 1000}\n",
       "train: {max_step: 20, effective_batch_size: null}\nparams: {optimizer_params: {beta_1: 0.8}}\n"});
  EXPECT_TRUE(imported.sets({{"train.max_steps", "20"},
                             {"train.update_tokens", "1000"},
                             {"train.adam_beta1", "0.8"},
                             {"train.adam_beta2", "0.999"}}));
  EXPECT_TRUE(mentions(imported.notes, {"1.yaml:3 train.max_step", "replaced by", "2.yaml:1"}));
}

TEST(OpenNmtTf, DecayParamsAreReplacedWhole) {
  EXPECT_TRUE(refuses([] { import_tf("params: {decay_params: {warmup_steps: 10}}\n"); }, "missing-key",
                      {"decay_params.model_dim"}));
  EXPECT_TRUE(import_tf("params: {decay_params: {model_dim: 400, warmup_steps: 10000}}\n")
                  .sets({{"train.learning_rate", "0.001"}}));
}

TEST(OpenNmtTf, WeightsArePasses) {
  const std::string files =
      "data: {train_features_file: [a, b], train_labels_file: [c, d], train_files_weights: ";
  EXPECT_TRUE(
      import_tf(files + "[0.2, 0.8]}\n")
          .sets(
              {{"data.train[0].repeat", "1"}, {"data.train[1].repeat", "4"}, {"data.train[1].target", "d"}}));
  EXPECT_TRUE(refuses([&] { import_tf(files + "[1]}\n"); }, "bad-value", {"train_files_weights"}));
  EXPECT_TRUE(refuses([] { import_tf("data: {train_features_file: [a, b]}\n"); }, "bad-value",
                      {"train_labels_file"}));
}

TEST(OpenNmtTf, ATokenizationIsInPlaceInAFileOrJson) {
  Scratch folder;
  const std::string file = folder.write("tok.yml", "mode: none\nsp_model_path: sp.model\n");
  for (const std::string& source :
       {file, std::string("{type: SentencePieceTokenizer, params: {model: sp.model}}"),
        std::string(R"('{"mode": "none", "sp_model_path": "sp.model"}')")}) {
    EXPECT_TRUE(
        import_tf(fmt::format("data:\n  source_tokenization: {}\n  target_tokenization: {}\n", source, file))
            .sets({{"tokenizer.source_model", "sp.model"},
                   {"tokenizer.target_model", "sp.model"},
                   {"tokenizer.joint", "true"}}));
  }
}

TEST(OpenNmtTf, StoppingSearchAndMethods) {
  const auto imported = import_tf(
      "eval: {steps: 200, early_stopping: {metric: bleu, steps: 4}}\ntrain: {moving_average_decay: 0.9999}\n"
      "params: {length_penalty: 0.6, freeze_layers: [encoder/layers/1, decoder/output_layer]}\n");
  EXPECT_TRUE(imported.sets({{"train.valid_every", "200"},
                             {"train.patience", "4"},
                             {"train.valid_metric", "bleu"},
                             {"train.average_decay", "0.9999"},
                             {"translate.length_penalty", "0.6"},
                             {"train.freeze", "encoder.1, output"}}));
  EXPECT_TRUE(mentions(imported.warnings, {"params.length_penalty"}));
}

TEST(OpenNmtTf, QuotedFalseIsTrueToIt) {
  const auto imported = import_tf("train: {single_pass: 'false'}\n");
  EXPECT_TRUE(imported.sets({{"train.epochs", "1"}}));
  EXPECT_TRUE(mentions(imported.warnings, {"train.single_pass", "taken as true"}));
}

}  // namespace
}  // namespace verto::testing
