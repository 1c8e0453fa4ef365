#include <fmt/format.h>

#include <cmath>

#include "training/schedule.h"
#include "unit/convert/opennmt_import.h"

namespace verto::testing {
namespace {

TEST(OpenNmtPy, TheRateIsNoamsAtEveryStep) {
  const auto imported = import_py("learning_rate: 2\nwarmup_steps: 8000\n");
  for (const double step : {1.0, 500.0, 8000.0, 8001.0, 100000.0}) {
    const double noam = 2 / std::sqrt(512.0) * std::min(1 / std::sqrt(step), step * std::pow(8000.0, -1.5));
    EXPECT_NEAR(learning_rate_at(imported.config.train, static_cast<std::int64_t>(step), 0.0) / noam, 1,
                1e-5);
  }
}

TEST(OpenNmtPy, OtherSchedulesKeepTheirPeakAndAreListed) {
  const auto root = import_py("decay_method: rsqrt\nlearning_rate: 0.1\nwarmup_steps: 2500\n");
  EXPECT_TRUE(root.sets({{"train.learning_rate", "0.002"}, {"train.warmup_steps", "2500"}}));
  EXPECT_TRUE(mentions(root.warnings, {"decay_method", "level"}));
  const auto level = import_py("decay_method: none\nlearning_rate: 1e-3\nwarmup_steps: 2500\n");
  EXPECT_TRUE(level.sets({{"train.learning_rate", "0.001"}, {"train.warmup_steps", ""}}));
}

TEST(OpenNmtPy, AbsentKeysHaveItsDefaults) {
  EXPECT_TRUE(import_py("").sets({{"run_dir", "model"},
                                  {"model.encoder_layers", "2"},
                                  {"model.heads", "8"},
                                  {"model.feed_forward", "2048"},
                                  {"model.dropout", "0.3"},
                                  {"model.activation_dropout", "0.3"},
                                  {"model.attention_dropout", "0.1"},
                                  {"model.tie_embeddings", "none"},
                                  {"tokenizer.joint", "false"},
                                  {"tokenizer.vocab_size", ""},
                                  {"train.batch_sentences", "64"},
                                  {"train.batch_tokens", ""},
                                  {"train.label_smoothing", "0"},
                                  {"train.adam_beta2", "0.999"},
                                  {"train.clip_norm", "5"},
                                  {"train.warmup_steps", "4000"},
                                  {"train.max_steps", "100000"},
                                  {"data.max_length", ""}}));
}

TEST(OpenNmtPy, AnRnnUnderSgdGivesNeitherItsShapeNorItsRate) {
  const ImportedConfig imported({std::string(py_corpus) + "hidden_size: 500\n"});
  EXPECT_TRUE(
      imported.sets({{"model.width", ""}, {"train.learning_rate", ""}, {"data.train[0].source", "a.en"}}));
  EXPECT_TRUE(mentions(imported.warnings,
                       {"default encoder_type", "Transformers only", "default optim", "Adam only"}));
}

TEST(OpenNmtPy, AnUpdateSpansAccumulationAndGpus) {
  const std::string spread = "accum_count: [4]\nworld_size: 2\n";
  EXPECT_TRUE(import_py(spread + "batch_type: tokens\nbatch_size: 4096\n")
                  .sets({{"train.batch_tokens", "4096"},
                         {"train.update_tokens", "32768"},
                         {"train.batch_sentences", ""}}));
  EXPECT_TRUE(import_py(spread + "batch_size: 16\n")
                  .sets({{"train.batch_sentences", "128"}, {"train.update_tokens", ""}}));
  EXPECT_TRUE(import_py(spread + "batch_size: 16\nparallel_mode: tensor_parallel\n")
                  .sets({{"train.batch_sentences", "64"}}));
}

TEST(OpenNmtPy, OfAScheduleTheLongestLastingValueIsKept) {
  const auto imported =
      import_py("batch_size: 10\naccum_count: [2, 6, 8]\naccum_steps: [0, 100, 5000]\ntrain_steps: 1000\n");
  EXPECT_TRUE(imported.sets({{"train.batch_sentences", "60"}}));
  EXPECT_TRUE(mentions(imported.warnings, {"accum_count", "6, which lasts longest"}));
}

TEST(OpenNmtPy, WeightsAreExamplesARound) {
  Scratch folder;
  const std::string corpora = fmt::format(
      "data:\n  big: {{path_src: {}, path_tgt: b, weight: 3}}\n  small: {{path_src: {}, path_tgt: s}}\n"
      "  unused: {{path_src: u, path_tgt: u, weight: 0}}\n",
      folder.write_lines("big", std::vector<std::string>(600, "a")).string(),
      folder.write_lines("small", std::vector<std::string>(50, "a")).string());
  EXPECT_TRUE(
      import_py("", corpora)
          .sets(
              {{"data.train[0].repeat", "1"}, {"data.train[1].repeat", "4"}, {"data.train[2].source", ""}}));
  EXPECT_TRUE(import_py("single_pass: true\n", corpora)
                  .sets({{"data.train[1].repeat", ""}, {"train.epochs", "1"}, {"train.max_steps", ""}}));

  std::filesystem::remove(folder / "small");
  const auto uncounted = import_py("", corpora);
  EXPECT_TRUE(uncounted.sets({{"data.train[0].repeat", "3"}, {"data.train[1].repeat", "1"}}));
  EXPECT_TRUE(mentions(uncounted.warnings, {"data.small.path_src", "could not be counted"}));
}

TEST(OpenNmtPy, TheLengthLimitNeedsItsTransform) {
  const std::string limits = "src_seq_length: 80\ntgt_seq_length: 102\n";
  EXPECT_TRUE(import_py(limits).sets({{"data.max_length", ""}}));
  EXPECT_TRUE(import_py(limits + "transforms: [filtertoolong]\n").sets({{"data.max_length", "100"}}));
}

TEST(OpenNmtPy, ReadsVersionTwo) {
  const ImportedConfig imported({std::string(py_corpus) +
                                 "encoder_type: transformer\ndecoder_type: transformer\nrnn_size: 256\n"
                                 "layers: 4\nenc_layers: 9\noptim: adam\ndecay_method: noam\nwarmup_steps: "
                                 "10000\ntransforms: [filtertoolong]\n"});
  EXPECT_TRUE(imported.sets({{"model.width", "256"},
                             {"model.encoder_layers", "4"},
                             {"model.decoder_layers", "4"},
                             {"train.learning_rate", "0.000625"},
                             {"data.max_length", "200"}}));
}

TEST(OpenNmtPy, TokenizersAndTying) {
  const std::string models =
      "transforms: [sentencepiece]\nsrc_subword_model: s.spm\ntgt_subword_model: t.spm\nsrc_vocab_size: 9\n";
  EXPECT_TRUE(import_py(models + "share_decoder_embeddings: true\n")
                  .sets({{"tokenizer.source_model", "s.spm"},
                         {"tokenizer.target_model", "t.spm"},
                         {"tokenizer.vocab_size", ""},
                         {"model.tie_embeddings", "target"}}));
  const auto shared =
      import_py(models + "share_vocab: true\nshare_embeddings: true\nshare_decoder_embeddings: true\n");
  EXPECT_TRUE(shared.sets({{"tokenizer.target_model", "s.spm"}, {"model.tie_embeddings", "all"}}));
  EXPECT_TRUE(mentions(shared.warnings, {"tgt_subword_model", "only the source's"}));
  const auto codes = import_py("transforms: [bpe]\nsrc_subword_model: codes\nsrc_vocab_size: 4000\n");
  EXPECT_TRUE(codes.sets(
      {{"tokenizer.type", "bpe"}, {"tokenizer.source_model", ""}, {"tokenizer.vocab_size", "4000"}}));
}

TEST(OpenNmtPy, SamplingFreezingAndAveraging) {
  EXPECT_TRUE(
      import_py(
          "transforms: [sentencepiece]\nsrc_subword_model: s\ntgt_subword_model: t\nsrc_subword_nbest: -1\n"
          "src_subword_alpha: 0.2\naverage_decay: 1e-4\nfreeze_encoder: true\nfreeze_word_vecs_dec: true\n"
          "share_decoder_embeddings: true\n")
          .sets({{"train.subword_sampling", "0.2"},
                 {"train.average_decay", "0.9999"},
                 {"train.freeze", "encoder, target_embedding, output"}}));
  EXPECT_TRUE(
      import_py("src_subword_nbest: 1\nsrc_subword_alpha: 0.2\n").sets({{"train.subword_sampling", ""}}));
}

TEST(OpenNmtPy, TheLengthPenaltyIsAWord) {
  EXPECT_TRUE(import_py("length_penalty: none\n").sets({{"translate.length_penalty", "0"}}));
  EXPECT_TRUE(import_py("length_penalty: avg\nalpha: 0.7\n").sets({{"translate.length_penalty", "0.7"}}));
  EXPECT_TRUE(mentions(import_py("length_penalty: wu\nalpha: 0.6\n").warnings, {"alpha", "(5 + length)"}));
  EXPECT_TRUE(refuses([] { import_py("length_penalty: 0.6\n"); }, "bad-value", {"none, wu, avg"}));
}

TEST(OpenNmtPy, ValuesReadAsItReadsThem) {
  EXPECT_TRUE(
      import_py("share_vocab: 'True'\nshare_decoder_embeddings: \"off\"\ntrain_steps: 100_000\nheads: 010\n"
                "transformer_ff: '0100'\ndropout: 0.25\nvalid_steps:\nseed: 1\nseed: 7\n")
          .sets({{"tokenizer.joint", "true"},
                 {"model.tie_embeddings", "none"},
                 {"train.max_steps", "100000"},
                 {"model.heads", "8"},
                 {"model.feed_forward", "100"},
                 {"model.dropout", "0.25"},
                 {"train.valid_every", "10000"},
                 {"seed", "7"}}));
  EXPECT_TRUE(import_py("", "save_data: x\ndata: \"{'one': {'path_src': 's', 'path_tgt': 't'}}\"\n")
                  .sets({{"data.train[0].target", "t"}}));
}

TEST(OpenNmtPy, BadValuesAreRefusedTogether) {
  EXPECT_TRUE(
      refuses([] { import_py("batch_size: many\nshare_vocab: maybe\nheads: [1, 2]\n"); }, "bad-value",
              {"batch_size must be a number", "share_vocab must be true or false", "1.yaml:11 heads"}));
  EXPECT_TRUE(
      refuses([] { import_py("", "data: {one: {path_src: a}}\n"); }, "missing-key", {"data.one.path_tgt"}));
  EXPECT_TRUE(refuses([] { import_py("", "data: {valid: {path_src: a, path_tgt: b}}\n"); }, "missing-key",
                      {"no training corpus"}));
}

TEST(OpenNmtPy, AMistypedChoiceIsNotTakenForAnotherModel) {
  EXPECT_TRUE(refuses([] { import_py("optim: Adam\nencoder_type: Transformer\n"); }, "bad-value",
                      {"optim must be one of", "encoder_type must be one of"}));
}

TEST(OpenNmtPy, AValueBeyondVertosRangeIsListed) {
  const auto imported = import_py("dropout: [0.95]\n");
  EXPECT_TRUE(imported.sets({{"model.dropout", ""}}));
  EXPECT_TRUE(mentions(imported.warnings, {"model.dropout would be 0.95"}));
}

}  // namespace
}  // namespace verto::testing
