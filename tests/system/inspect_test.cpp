#include <nlohmann/json.hpp>

#include "common/document.h"
#include "data/shards/manifest.h"
#include "support/assertions.h"
#include "support/runs.h"
#include "support/sample_model.h"
#include "training/checkpoint.h"

namespace verto::testing {
namespace {

Json inspected(const Scratch& folder, const std::string& path) {
  const Outcome outcome = run_verto(folder, {"inspect", path, "--json"});
  EXPECT_TRUE(outcome.succeeded());
  return parse_json(outcome.out);
}

TEST(ModelMismatch, EveryCauseIsListedOnceByNamedAxes) {
  Scratch folder;
  write_sample_model(folder / "model");
  replace_in_file(folder / "model/model.json", "\"width\": 8", "\"width\": 16");
  replace_in_file(folder / "model/model.json", "\"decoder_layers\": 2", "\"decoder_layers\": 6");
  folder.write("model/joint.model", sample_tokenizer(310).model_bytes());
  for (const auto& command :
       {std::vector<std::string>{"inspect", "model"}, {"translate", "--model", "model"}}) {
    const Outcome outcome = run_verto(folder, command, "a\n");
    EXPECT_TRUE(
        outcome.refused("model-mismatch", {"decoder.output is [vocab=300, width=8]", "set width back to 8",
                                           "decoder_layers is 2", "79 more tensors"}));
    EXPECT_TRUE(outcome.refused("vocab-mismatch", {"joint.model", "has 310 pieces"}));
    EXPECT_EQ(split_lines(outcome.err).size(), 13) << outcome.err;
  }
}

TEST(Inspect, DescribesAModelAndItsTokenizer) {
  Scratch folder;
  write_sample_model(folder / "model");
  const Json model = inspected(folder, "model");
  EXPECT_EQ(model.at("kind"), "model");
  EXPECT_EQ(model.at("architecture").at("width"), 8);
  EXPECT_EQ(model.at("training").at("steps"), 7);
  EXPECT_EQ(inspected(folder, "model/model.safetensors"), model);

  const Json tokenizer = inspected(folder, "model/joint.model");
  EXPECT_EQ(tokenizer.at("pieces"), 300);
  EXPECT_EQ(tokenizer.at("type"), "bpe");
  EXPECT_EQ(tokenizer.at("identity"), model.at("tokenizers").at("joint").at("identity"));
  EXPECT_TRUE(mentions(run_verto(folder, {"inspect", "model"}).out,
                       {"\narchitecture\n  encoder_layers         2\n"}));
}

TEST(Inspect, DescribesARunAndEachOfItsParts) {
  Scratch folder;
  write_tiny_run(folder);
  ASSERT_TRUE(run_on_config(folder, "prepare").succeeded());
  const Json shards = inspected(folder, "run/shards");
  EXPECT_EQ(shards.at("pairs"), 200);
  EXPECT_TRUE(mentions(dump_json(shards.at("train")), {"train.en", "train.de"}));
  const std::string shard = shard_path("run/shards", 0);
  EXPECT_EQ(inspected(folder, shard).at("tokenizers"), shards.at("tokenizers"));
  EXPECT_EQ(inspected(folder, "run/tokenizer").at("kind"), "tokenizers");

  const RunFolder run{folder / "run"};
  const Tokenizer tokenizer = Tokenizer::load(run.tokenizer() / "joint.model");
  const ModelInfo info = sample_model_info({tokenizer, tokenizer});
  const std::vector<float> values = sample_weights(TensorTable(info.architecture));
  write_checkpoint(run, {{}, info, {tokenizer, tokenizer}}, {.step = 7, .pairs_seen = 90},
                   {values, values, values});
  EXPECT_EQ(inspected(folder, checkpoint_folder(run, 7)).at("pairs_seen"), 90);
  const Json whole = inspected(folder, "run");
  EXPECT_EQ(whole.at("checkpoints").at(0).at("step"), 7);
  EXPECT_EQ(whole.at("shards").at("data_identity"), shards.at("data_identity"));
  EXPECT_TRUE(whole.at("model").is_null());

  folder.flip_byte(shard, folder.read(shard).size() / 2);
  EXPECT_TRUE(run_verto(folder, {"inspect", "run/shards"}).refused("damaged-file"));
  folder.write("run/shards/manifest.json", "{");
  const Outcome damaged = run_verto(folder, {"inspect", "run"});
  EXPECT_TRUE(damaged.refused("damaged-file", {"manifest.json"}));
  EXPECT_TRUE(mentions(damaged.out, {"step-"}));
}

TEST(Inspect, ExplainsWhatItCannotDescribe) {
  Scratch folder;
  folder.write("notes/text", "words\n");
  EXPECT_TRUE(run_verto(folder, {"inspect", "notes"}).refused("cannot-inspect"));
  EXPECT_TRUE(run_verto(folder, {"inspect", "notes/text"}).refused("cannot-inspect"));
  EXPECT_TRUE(run_verto(folder, {"inspect", "absent"}).refused("file-not-found"));
}

}  // namespace
}  // namespace verto::testing
