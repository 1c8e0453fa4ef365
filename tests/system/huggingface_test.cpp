#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "common/document.h"
#include "support/assertions.h"
#include "support/locations.h"
#include "support/marian_model.h"
#include "support/process.h"
#include "translate/loaded_model.h"

namespace verto::testing {
namespace {

namespace fs = std::filesystem;

// "model" is exported as "hf", which is then imported as "back".
class HuggingFace : public ::testing::Test {
 protected:
  Outcome export_model(const Model& model) {
    for (const char* name : {"model", "hf"}) fs::remove_all(folder_ / name);
    write_whole_model(folder_ / "model", model);
    return run_verto(folder_, {"export", "--model", "model", "--to", "huggingface", "-o", "hf"});
  }

  // A folder like those of OPUS-MT, with nothing of Verto's in it.
  void publish(const std::vector<std::string>& more_pieces = {}) {
    ASSERT_TRUE(export_model(marian_model(more_pieces)).succeeded());
    edit("config.json", {{"verto", nullptr}});
  }

  // A null removes its key.
  void edit(const std::string& file, const Json& changes) {
    Json settings = Json::parse(folder_.read("hf/" + file));
    settings.merge_patch(changes);
    folder_.write("hf/" + file, settings.dump());
  }

  Outcome import_model(const std::string& path = "hf") {
    fs::remove_all(folder_ / "back");
    Outcome outcome = run_verto(folder_, {"import", "--from", "huggingface", path, "-o", "back"});
    EXPECT_EQ(fs::exists(folder_ / "back"), outcome.status == 0);
    return outcome;
  }

  ModelInfo imported_info() { return describe_model(folder_ / "back").info; }

  [[nodiscard]] bool has_same_weights() const {
    return folder_.read("back/model.safetensors") == folder_.read("model/model.safetensors");
  }

  void expect_same_scores() {
    const ParallelText pairs = toy_corpus(4, 5);
    folder_.write_lines("test.en", pairs.source);
    folder_.write_lines("test.de", pairs.target);
    const auto scores = [&](const std::string& model) {
      return split_lines(run_verto(folder_, {"score", "--model", model, "--source", "test.en", "--target",
                                             "test.de", "--precision", "float32", "--threads", "1"})
                             .out);
    };
    const std::vector<std::string> before = scores("model");
    const std::vector<std::string> after = scores("back");
    ASSERT_EQ(after.size(), 4U);
    for (std::size_t pair = 0; pair < 4; ++pair)
      EXPECT_NEAR(std::stod(after[pair]), std::stod(before.at(pair)), 1e-3);
  }

  static Model native_model(const TokenizerPair& tokenizers,
                            const std::function<void(Architecture&)>& change) {
    ModelInfo info = sample_model_info(tokenizers);
    change(info.architecture);
    info.search = {.beam = 3, .length_penalty = 0.5};
    info.text = {64, 12, 1.25, 0.25, {270, 280}, {290}, 0.125};
    return {{"", info, tokenizers}, sample_weights(TensorTable(info.architecture))};
  }

  Scratch folder_;
};

TEST_F(HuggingFace, AStoredHeadIsIgnoredWhereTheConfigTiesTheEmbeddings) {
  Model untied = marian_model();
  untied.description.info.architecture.tie_embeddings = Tying::none;
  untied.description.info.architecture.decoder_start = 0;
  untied.weights = sample_weights(TensorTable(untied.description.info.architecture));
  ASSERT_TRUE(export_model(untied).succeeded());
  edit("config.json", {{"verto", nullptr}, {"tie_word_embeddings", true}});
  EXPECT_TRUE(mentions(import_model().err, {"note[head-ignored]", "lm_head.weight"}));

  const auto first_row = [](const Model& model, bool of_output) {
    const TensorTable table(model.description.info.architecture);
    const auto start =
        model.weights.begin() + table.tensors[of_output ? table.output : table.decoder.embedding].offset;
    return std::vector(start, start + model.description.info.architecture.width);
  };
  EXPECT_EQ(first_row(load_model(folder_ / "back"), true), first_row(untied, false));
}

TEST_F(HuggingFace, WhatVertoTrainsComesBackByteForByte) {
  const Tokenizer small = sample_tokenizer();
  const Tokenizer large = sample_tokenizer(320, true);
  const std::vector<std::pair<TokenizerPair, Tying>> forms{{{small, small}, Tying::all},
                                                           {{small, small}, Tying::none},
                                                           {{small, large}, Tying::target},
                                                           {{large, small}, Tying::target}};
  for (const NormPlacement norm : {NormPlacement::pre, NormPlacement::post}) {
    for (const auto& form : forms) {
      ASSERT_TRUE(export_model(native_model(form.first, [&](Architecture& architecture) {
                    architecture.norm = norm;
                    architecture.tie_embeddings = form.second;
                    architecture.embedding_scale = std::sqrt(8.0);
                  })).succeeded());
      EXPECT_EQ(Json::parse(folder_.read("hf/config.json"))["model_type"],
                norm == NormPlacement::pre ? "pegasus" : "marian");
      ASSERT_TRUE(import_model().succeeded());
      store_alignment_heads(folder_ / "model");  // as training would have
      EXPECT_EQ(folder_.read("back/model.json"), folder_.read("model/model.json"));
    }
  }
}

TEST_F(HuggingFace, WhatTheClassesLackIsWorkedIntoTheWeights) {
  const Tokenizer tokenizer = sample_tokenizer();
  ASSERT_TRUE(export_model(native_model({tokenizer, tokenizer}, [](Architecture& architecture) {
                architecture.width = 9;
                architecture.heads = 3;
                architecture.position_layout = PositionLayout::interleaved;
                architecture.embedding_scale = 1.7;
                architecture.output_bias = false;
                architecture.decoder_start.reset();
              })).succeeded());
  ASSERT_TRUE(import_model().succeeded());
  EXPECT_EQ(imported_info().architecture.target_vocab, 301);
  expect_same_scores();
}

TEST_F(HuggingFace, MarkersThatTheSidesNumberDifferentlyAreAligned) {
  const Tokenizer native = sample_tokenizer();
  const Tokenizer foreign = marian_model().description.tokenizers.target;
  ASSERT_TRUE(export_model(native_model({native, foreign}, [](Architecture&) {})).succeeded());
  const Json source = Json::parse(folder_.read("hf/vocab.json"));
  EXPECT_EQ(source["</s>"], 0);
  EXPECT_EQ(source["<unk>"], 1);
  ASSERT_TRUE(import_model().succeeded());
  expect_same_scores();
}

TEST_F(HuggingFace, WhatNoClassCanExpressIsRefusedByName) {
  Model model = marian_model();
  model.description.info.architecture.norm_epsilon = 1e-6;
  model.description.info.architecture.source_end.reset();
  EXPECT_TRUE(export_model(model).refused("cannot-export", {"norm_epsilon", "source_end"}));
  EXPECT_FALSE(fs::exists(folder_ / "hf"));
}

TEST_F(HuggingFace, AnOpusFolderGivesItsIdTableTagsZeroStartAndBan) {
  publish({">>deu<<", ">>nld<<"});
  ASSERT_TRUE(import_model().succeeded());
  const ModelDescription back = describe_model(folder_ / "back");
  const ModelDescription original = describe_model(folder_ / "model");
  EXPECT_EQ(back.info.architecture, original.info.architecture);
  EXPECT_EQ(back.tokenizers.source.identity(), original.tokenizers.source.identity());
  EXPECT_EQ(back.tokenizers.target.identity(), original.tokenizers.target.identity());
  const TokenId pad = original.info.architecture.banned_ids.front();
  EXPECT_EQ(back.info.tags, (std::map<std::string, TokenId>{{"deu", pad - 2}, {"nld", pad - 1}}));
  EXPECT_EQ(back.info.target_language, "de");
  EXPECT_TRUE(has_same_weights());
}

TEST_F(HuggingFace, AConfigOf2020HoldsItsOwnSettingsForGeneration) {
  publish();
  const TokenId pad = describe_model(folder_ / "model").info.architecture.banned_ids.front();
  fs::remove(folder_ / "hf/generation_config.json");
  folder_.write("hf/tokenizer_config.json",
                "\xef\xbb\xbf{\"target_lang\": \"de\",\r\n\"source_lang\": \"en\"}");
  edit("config.json", {{"decoder_vocab_size", nullptr},
                       {"share_encoder_decoder_embeddings", nullptr},
                       {"tie_word_embeddings", nullptr},
                       {"eos_token_id", nullptr},
                       {"normalize_before", false},
                       {"num_beams", 6},
                       {"bad_words_ids", {{pad}}}});
  const Outcome outcome = import_model();
  ASSERT_TRUE(outcome.succeeded());
  EXPECT_EQ(outcome.err.find("warning"), std::string::npos);
  EXPECT_EQ(imported_info().search.beam, 6);
  EXPECT_EQ(imported_info().architecture, describe_model(folder_ / "model").info.architecture);
}

TEST_F(HuggingFace, AnIdWithoutAPieceIsBanned) {
  publish({"lost"});
  edit("vocab.json", {{"lost", nullptr}});
  ASSERT_TRUE(import_model().succeeded());
  const Architecture architecture = imported_info().architecture;
  const auto size = static_cast<TokenId>(architecture.target_vocab);
  EXPECT_EQ(architecture.banned_ids, (TokenIds{size - 2, size - 1}));
}

TEST_F(HuggingFace, AnAddedTokenIsOneIdAndTheTextAroundItStartsAfresh) {
  publish({"<brand>"});
  const Json row = Json::parse(folder_.read("hf/vocab.json"))["<brand>"];
  edit("vocab.json", {{"<brand>", nullptr}});
  folder_.write("hf/added_tokens.json", Json{{"<brand>", row}}.dump());
  ASSERT_TRUE(import_model().succeeded());
  const Tokenizer tokenizer = load_model(folder_ / "back").description.tokenizers.source;
  TokenIds expected = tokenizer.encode("dog");
  expected.push_back(row.get<TokenId>());
  std::ranges::copy(tokenizer.encode("cat"), std::back_inserter(expected));
  EXPECT_EQ(tokenizer.encode("dog <brand> cat"), expected);
  EXPECT_EQ(tokenizer.encode("dog<brand>cat"), expected);
}

TEST_F(HuggingFace, WhatIsNotFollowedIsNamed) {
  publish();

  edit("generation_config.json",
       Json::parse(
           R"({"no_repeat_ngram_size": 3, "repetition_penalty": 1.0, "bad_words_ids": [[7], [8, 9]]})"));
  const Outcome outcome = import_model();
  EXPECT_TRUE(outcome.warned("generation-ignored", {"no_repeat_ngram_size", "is 3", "several ids"}));

  EXPECT_EQ(outcome.err.find("repetition_penalty"), std::string::npos);
  EXPECT_EQ(imported_info().architecture.banned_ids, TokenIds{7});
}

TEST_F(HuggingFace, TheHubsCacheIsReadThroughItsLinks) {
  publish();
  const fs::path snapshot = folder_ / "cache/snapshots/abc";
  for (const char* name : {"cache/snapshots/abc", "cache/snapshots/older", "cache/blobs"})
    create_folder(folder_ / name);
  for (const fs::directory_entry& file : fs::directory_iterator(folder_ / "hf")) {
    const std::string blob = file.path().filename().string() + "0";
    fs::copy_file(file, folder_ / "cache/blobs" / blob);
    fs::create_symlink("../../blobs/" + blob, snapshot / file.path().filename());
  }
  EXPECT_TRUE(import_model("cache").refused("not-a-model", {"snapshots/"}));
  folder_.write("cache/refs/main", "abc");
  for (const char* path : {"cache", "cache/snapshots/abc/"}) {
    ASSERT_TRUE(import_model(path).succeeded());
    EXPECT_TRUE(has_same_weights());
  }
  fs::remove(folder_ / "cache/blobs/model.safetensors0");
  EXPECT_TRUE(
      import_model("cache").refused("incomplete-download", {"model.safetensors", "is a link", "cp -rL"}));
}

TEST_F(HuggingFace, AGitLfsPointerMattersOnlyIfItsFileIsNeeded) {
  publish();
  const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 298000000\n";
  folder_.write("hf/pytorch_model.bin", pointer);
  EXPECT_TRUE(import_model().succeeded());
  folder_.write("hf/model.safetensors", pointer);
  folder_.write("hf/target.spm", pointer);
  EXPECT_TRUE(
      import_model().refused("incomplete-download", {"model.safetensors", "target.spm", "git lfs pull"}));
}

TEST_F(HuggingFace, BadWeightsAreRefusedAndNoPickledCodeRuns) {
  publish();
  std::string weights = folder_.read("hf/model.safetensors");
  folder_.write("hf/model.safetensors", weights.replace(weights.size() - 4, 4, "\xff\xff\xff\xff"));
  EXPECT_TRUE(import_model().refused("damaged-file", {"final_layer_norm.bias", "not finite"}));
  folder_.write("hf/model.safetensors", weights.substr(0, weights.size() / 2));
  EXPECT_TRUE(import_model().refused("damaged-file", {"cut short", "download"}));
  fs::remove(folder_ / "hf/model.safetensors");
  EXPECT_TRUE(import_model().refused("incomplete-download", {"neither"}));
  fs::copy_file(source_root() / "tests/fixtures/torch/code.bin", folder_ / "hf/pytorch_model.bin");
  const Outcome outcome = import_model();
  EXPECT_TRUE(outcome.refused("unsafe-pickle", {"__builtin__.print"}));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(HuggingFace, OtherModelsAndWrongSettingsAreRefusedByName) {
  publish();
  fs::remove(folder_ / "hf/generation_config.json");
  const std::string sound = folder_.read("hf/config.json");
  const auto with = [&](const std::string& changes) {
    folder_.write("hf/config.json", sound);
    edit("config.json", Json::parse(changes));
    return import_model();
  };
  EXPECT_TRUE(with(R"({"model_type": "umt5"})").refused("cannot-import", {"umt5"}));
  EXPECT_TRUE(with(R"({"activation_function": "mish", "decoder_attention_heads": 4})")
                  .refused("cannot-import", {"mish", "decoder_attention_heads"}));
  EXPECT_TRUE(with(R"({"d_model": "8", "num_beams": 0, "bad_words_ids": [["a"]]})")
                  .refused("invalid-model", {"d_model", "num_beams", "bad_words_ids"}));
  EXPECT_TRUE(with(R"({"d_model": 16})").refused("model-mismatch", {"width=8", "more tensors"}));
  EXPECT_TRUE(with(R"({"decoder_layers": 3, "encoder_layers": 1})")
                  .refused("model-mismatch", {"decoder.layers.2", "encoder.layers.1"}));
  EXPECT_TRUE(with(R"({"vocab_size": 100, "decoder_start_token_id": 0})")
                  .refused("vocab-mismatch", {"vocab.json", "is 100"}));
  EXPECT_TRUE(with(R"({"eos_token_id": [5]})").refused("vocab-mismatch", {"eos_token_id", "is 5"}));
  edit("vocab.json", {{"<unk>", 0}});
  EXPECT_TRUE(with("{}").refused("damaged-file", {"id 0 to both"}));
  folder_.write("hf/config.json", sound.substr(0, 40));
  EXPECT_TRUE(import_model().refused("damaged-file", {"config.json"}));
}

TEST_F(HuggingFace, AWrongPathOrOutputLosesNothing) {
  publish();
  EXPECT_TRUE(import_model("Helsinki-NLP/opus-mt-en-de").refused("file-not-found", {"hf download"}));
  EXPECT_TRUE(import_model("hf/config.json").refused("not-a-model", {"is a file"}));
  EXPECT_TRUE(import_model("model").refused("not-a-model", {"Verto's"}));
  EXPECT_TRUE(
      run_verto(folder_, {"import", "--from", "huggingface", "hf"}).refused("bad-argument", {"--output"}));
  EXPECT_TRUE(
      run_verto(folder_, {"import", "--from", "huggingface", "hf", "-o", "hf"}).refused("output-exists"));
  EXPECT_TRUE(run_verto(folder_, {"translate", "--model", "hf"})
                  .refused("not-a-model", {"verto import --from huggingface"}));
  EXPECT_TRUE(import_model().succeeded());
}

}  // namespace
}  // namespace verto::testing
