#include <gtest/gtest.h>

#include "support/assertions.h"
#include "support/runs.h"

namespace verto::testing {
namespace {

constexpr const char* opennmt_py_config = R"(save_data: example
src_vocab: example.vocab
share_vocab: true
data:
  corpus_1: {path_src: train.en, path_tgt: train.de}
  valid: {path_src: valid.en, path_tgt: valid.de}
save_model: out/model
encoder_type: transformer
decoder_type: transformer
position_encoding: true
layers: 1
hidden_size: 16
heads: 2
transformer_ff: 32
optim: adam
decay_method: noam
learning_rate: 0.01
warmup_steps: 2
batch_size: 32
train_steps: 3
)";

constexpr const char* opennmt_tf_config = R"(model_dir: out
data: {train_features_file: train.en, train_labels_file: train.de}
)";

TEST(ImportOpenNmt, TheResultTrains) {
  Scratch folder;
  write_tiny_run(folder);
  folder.write("onmt.yaml", opennmt_py_config);
  const Outcome imported =
      run_verto(folder, {"import", "--from", "opennmt-config", "onmt.yaml", "-o", "new.yaml"});
  EXPECT_TRUE(imported.warned("import-differs", {"onmt.yaml:2 src_vocab"}));
  EXPECT_TRUE(mentions(imported.err, {"note[import-left-out]", "onmt.yaml:1 save_data"}));
  EXPECT_EQ(run_verto(folder, {"import", "--from", "opennmt-config", "onmt.yaml"}).out,
            folder.read("new.yaml"));
  ASSERT_TRUE(run_verto(folder, {"train", "new.yaml", "--set", "train.threads=1"}).succeeded());
  EXPECT_TRUE(exists(folder / "out/model/checkpoints/step-00000003"));
}

TEST(ImportOpenNmt, OtherCommandsNameOneThatCanBePasted) {
  for (const char* config : {opennmt_py_config, opennmt_tf_config}) {
    Scratch folder;
    write_tiny_run(folder);
    folder.write("Ann's $old\n.yml", config);
    std::string advice;
    for (const char* command : {"check", "prepare", "train"}) {
      const Outcome outcome = run_verto(folder, {command, "Ann's $old\n.yml"});
      ASSERT_TRUE(outcome.refused("opennmt-config", {"verto import --from opennmt-config"}));
      EXPECT_FALSE(mentions(outcome.err, {"unknown-key"}));
      advice = outcome.err.substr(outcome.err.find("verto import"));
    }
    const std::string program = verto_launch(folder, {}).command.front();
    const std::string script = "verto() { \"$0\" \"$@\"; }; " + advice;
    ASSERT_TRUE(
        Process({.command = {"bash", "-c", script, program}, .folder = folder.path()}).wait().succeeded());
    EXPECT_TRUE(run_verto(folder, {"check", "Ann's $old\n.verto.yaml"}).succeeded());
  }
}

TEST(ImportOpenNmt, AVertoConfigWithAStrayKeyIsStillVertos) {
  Scratch folder;
  write_tiny_run(folder);
  folder.write("run.yaml", folder.read("run.yaml") + "save_model: x\n");
  EXPECT_TRUE(run_on_config(folder, "check").refused("unknown-key", {"run_dir"}));
  EXPECT_TRUE(
      run_verto(folder, {"import", "--from", "opennmt-config", "run.yaml"}).refused("not-opennmt-config"));
}

TEST(ImportOpenNmt, AConfigOfEoleKeepsItsArchitectureAndPrefixes) {
  Scratch folder;
  write_tiny_run(folder);
  folder.write("eole.yaml", R"(data:
  one: {path_src: train.en, path_tgt: train.de, src_prefix: ">>de<<"}
transforms: [prefix, filtertoolong]
transforms_configs:
  filtertoolong: {src_seq_length: 90, tgt_seq_length: 90}
training: {model_path: out, optim: adamw, weight_decay: 0.05, learning_rate: 0.001, train_steps: 2}
model: {architecture: transformer, hidden_size: 24, heads: 3, transformer_ff: 40, encoder: {layers: 2}, decoder: {layers: 1}}
)");
  ASSERT_TRUE(
      run_verto(folder, {"import", "--from", "opennmt-config", "eole.yaml", "-o", "new.yaml"}).succeeded());
  EXPECT_TRUE(
      mentions(folder.read("new.yaml"), {"run_dir: out", "max_length: 90", "weight_decay: 0.05", "tag: de"}));
  const Outcome trained = run_verto(folder, {"train", "new.yaml"});
  EXPECT_TRUE(trained.succeeded());
  EXPECT_TRUE(mentions(trained.err, {"2+1 layers, width 24, 3 heads, feed-forward 40", "tagged de"}));
}

TEST(ImportOpenNmt, NothingIsReplaced) {
  Scratch folder;
  folder.write("onmt.yaml", opennmt_py_config);
  std::filesystem::create_symlink("nowhere", folder / "link");
  for (const char* output : {"onmt.yaml", "link", "."}) {
    EXPECT_TRUE(run_verto(folder, {"import", "--from", "opennmt-config", "onmt.yaml", "-o", output})
                    .refused("output-exists"));
  }
  EXPECT_EQ(folder.read("onmt.yaml"), opennmt_py_config);
}

TEST(ImportOpenNmt, TheRunKeepsClearOfOldCheckpoints) {
  Scratch folder;
  write_tiny_run(folder);
  folder.write("onmt.yaml", opennmt_tf_config);
  folder.write("out/ckpt-5000.index", "theirs");
  ASSERT_TRUE(run_verto(folder, {"import", "--from", "opennmt-config", "onmt.yaml", "--model-type",
                                 "TransformerTiny", "--auto-config", "-o", "new.yaml"})
                  .succeeded());
  EXPECT_TRUE(mentions(folder.read("new.yaml"), {"run_dir: out/verto "}));
  EXPECT_TRUE(run_verto(folder, {"check", "new.yaml"}).succeeded());
}

}  // namespace
}  // namespace verto::testing
