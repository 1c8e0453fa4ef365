#include "model/model_folder.h"

#include <atomic>
#include <thread>

#include "support/assertions.h"
#include "support/sample_model.h"
#include "support/scratch.h"

namespace verto {
namespace {

using testing::refuses;
using testing::sample_tokenizer;

class ModelFolder : public ::testing::Test {
 protected:
  ModelFolder() { testing::write_sample_model(model_); }

  void edit(std::string_view old_text, std::string_view new_text) {
    testing::replace_in_file(model_ / "model.json", old_text, new_text);
  }

  ::testing::AssertionResult is_refused(std::string_view code,
                                        std::initializer_list<std::string_view> parts) {
    return refuses([&] { load_model(model_); }, code, parts);
  }

  std::vector<std::string> codes() {
    std::vector<std::string> found;
    try {
      load_model(model_);
    } catch (const Error& error) {
      for (const Diagnostic& diagnostic : error.diagnostics()) found.push_back(diagnostic.code);
    }
    return found;
  }

  testing::Scratch folder_;
  std::filesystem::path model_ = folder_ / "model";
};

TEST_F(ModelFolder, EveryFieldComesBack) {
  const Tokenizer target =
      Tokenizer::from_bytes(sample_tokenizer(300, true).model_bytes(), "", {"</s>", "<unk>", "a", "<pad>"});
  const TokenizerPair tokenizers{sample_tokenizer(), target};
  const ModelInfo info{{1,
                        3,
                        6,
                        3,
                        10,
                        300,
                        4,
                        NormPlacement::post,
                        1e-6,
                        Activation::swish,
                        Tying::none,
                        PositionLayout::interleaved,
                        22.627416997969522,
                        false,
                        std::nullopt,
                        3,
                        0,
                        {3}},
                       "no",
                       "zh",
                       {{">>deu<<", 299}},
                       {5, 0.6},
                       {256, 80, 1.7, 0.25},
                       5000,
                       "abc"};
  testing::write_sample_model(model_, info, tokenizers);

  const Model model = load_model(model_);
  const ModelInfo& read = model.description.info;
  EXPECT_EQ(read.architecture, info.architecture);
  EXPECT_EQ(read.source_language + read.target_language + read.data_identity, "nozhabc");
  EXPECT_EQ(read.tags, info.tags);
  EXPECT_EQ(std::tie(read.search.beam, read.search.length_penalty, read.trained_steps),
            std::tuple(5, 0.6, 5000));
  EXPECT_EQ(std::tie(read.text.max_length, read.text.longest_source, read.text.length_ratio,
                     read.text.source_pieces_per_byte),
            std::tuple(256, 80, 1.7, 0.25));
  EXPECT_EQ(model.description.tokenizers.source.identity(), tokenizers.source.identity());
  EXPECT_EQ(model.description.tokenizers.target.id_table(), target.id_table());
  EXPECT_EQ(model.weights, testing::sample_weights(TensorTable(info.architecture)));
}

TEST_F(ModelFolder, MayBeEditedAndSavedByAnyEditor) {
  edit("\"beam\": 4", "\"beam\": 9,\r\n\"comment\": \"mine\"");
  edit("{", "\xef\xbb\xbf{");
  EXPECT_EQ(load_model(model_).description.info.search.beam, 9);
}

TEST_F(ModelFolder, ListsEveryBadField) {
  edit("\"heads\": 2", "\"heads\": 0");
  edit("\"width\": 8", "\"width\": 18446744073709551615");
  edit("\"pre\"", "\"before\"");
  edit("\"beam\": 4", "\"beam\": 1.5");
  edit("\"target_end\"", "\"targetend\"");
  edit("\"joint.model\"", "\"../joint.model\"");
  EXPECT_TRUE(is_refused("invalid-model",
                         {"architecture.heads", "architecture.width", "pre or post", "translate.beam",
                          "architecture.target_end", "is missing", "tokenizers.joint.file"}));
}

TEST_F(ModelFolder, IdsMustLieInTheVocabularyAndHeadsDivideTheWidth) {
  edit("\"heads\": 2", "\"heads\": 3");
  edit("\"decoder_start\": 1", "\"decoder_start\": 300");
  edit("\"banned_ids\": []", "\"banned_ids\": [2, 1000]");
  edit("\"tags\": {}", "\"tags\": {\"formal\": 301}");
  EXPECT_TRUE(
      is_refused("invalid-model", {"does not divide", "id 300", "id 1000", "tags.formal", "could end"}));
}

TEST_F(ModelFolder, ALaterVersionIsNamedAsSuch) {
  edit("\"version\": 3", "\"version\": 4");
  EXPECT_TRUE(is_refused("newer-format", {}));
}

TEST_F(ModelFolder, WeightsShowEachOptionalPart) {
  edit("\"pre\"", "\"post\"");
  edit("\"all\"", "\"none\"");
  edit("\"output_bias\": true", "\"output_bias\": false");
  edit("\"feed_forward\": 20", "\"feed_forward\": 67108864");
  EXPECT_EQ(codes(), std::vector<std::string>(4, "model-mismatch"));
  EXPECT_TRUE(is_refused("model-mismatch", {"encoder.norm.gain [width=8] is extra",
                                            "encoder.embedding [vocab=300, width=8] is missing",
                                            "[feed_forward=20, width=8]", "set output_bias back to true"}));
}

TEST_F(ModelFolder, OneOddTensorIsNotTakenForAnotherArchitecture) {
  testing::replace_in_file(model_ / "model.safetensors", "[20,8]", "[8,20]");
  testing::replace_in_file(model_ / "model.safetensors", "decoder.1.feed_forward.outer.bias",
                           "decoder.1.feed_forward.outer.bent");
  EXPECT_EQ(codes(), std::vector<std::string>{"model-mismatch"});
  EXPECT_TRUE(is_refused(
      "model-mismatch", {"feed_forward is 8, expected 20", "outer.bias [width=8] is missing", "outer.bent"}));
}

TEST_F(ModelFolder, AnotherTokenizerIsFoundBySizeOrContent) {
  folder_.write("model/joint.model", sample_tokenizer(310).model_bytes());
  EXPECT_EQ(codes(), std::vector<std::string>{"vocab-mismatch"});
  EXPECT_TRUE(is_refused("vocab-mismatch", {"[vocab=300, width=8]", "has 310 pieces"}));
  folder_.write("model/joint.model", sample_tokenizer(300, true).model_bytes());
  EXPECT_EQ(codes(), std::vector<std::string>{"tokenizer-mismatch"});
}

TEST_F(ModelFolder, DamageIsFound) {
  folder_.flip_byte("model/model.safetensors", folder_.read("model/model.safetensors").size() - 9);
  EXPECT_EQ(describe_model(model_).info.trained_steps, 7);
  EXPECT_TRUE(is_refused("damaged-file", {"model.safetensors", "checksum"}));
  testing::replace_in_file(model_ / "joint.model", "identity", "idemtity");
  EXPECT_TRUE(is_refused("damaged-file", {"joint.model", "checksum"}));
  std::filesystem::resize_file(model_ / "model.safetensors", 20'000);
  std::filesystem::remove(model_ / "joint.model");
  EXPECT_EQ(codes(), (std::vector<std::string>{"damaged-file", "file-not-found"}));
}

TEST_F(ModelFolder, LoadsWholeWhileItIsBeingReplaced) {
  const ModelDescription first = describe_model(model_);
  const TensorTable table(first.info.architecture);
  std::atomic<bool> is_writing = true;
  const std::jthread writer([&] {
    ModelInfo info = first.info;
    for (info.trained_steps = 8; info.trained_steps < 50; ++info.trained_steps) {
      testing::write_sample_model(model_, info, first.tokenizers, info.trained_steps - 6);
    }
    is_writing = false;
  });
  do {
    const Model model = load_model(model_);
    ASSERT_TRUE(model.weights == testing::sample_weights(table, model.description.info.trained_steps - 6));
  } while (is_writing);
}

TEST_F(ModelFolder, IsFoundFromItselfOrItsRun) {
  EXPECT_EQ(find_model_folder(model_), model_);
  EXPECT_EQ(find_model_folder(folder_.path()), model_);
}

TEST_F(ModelFolder, OtherPathsAreExplained) {
  const auto find = [&](const char* name) { return [this, name] { find_model_folder(folder_ / name); }; };
  folder_.write("run/shards/manifest.json", "");
  folder_.write("foreign/config.json", "{}");
  EXPECT_TRUE(refuses(find("absent"), "file-not-found"));
  EXPECT_TRUE(refuses(find("model/model.safetensors"), "not-a-model", {"is a file", "give the folder"}));
  EXPECT_TRUE(refuses(find("foreign"), "not-a-model", {"another toolkit"}));
  EXPECT_TRUE(refuses(find("run"), "no-model-yet", {"verto train"}));
  folder_.write("run/checkpoints/step-00000009/model.json", "");
  folder_.write("run/checkpoints/step-00000010/model.json", "");
  EXPECT_TRUE(refuses(find("run"), "no-model-yet", {"step-00000010"}));
}

}  // namespace
}  // namespace verto
