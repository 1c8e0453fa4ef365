#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/document.h"
#include "convert/ctranslate2/export.h"
#include "convert/ctranslate2/variables.h"
#include "model/positions.h"
#include "support/assertions.h"
#include "support/sample_model.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

using namespace std::string_literals;

const Tokenizer& ct2_sample_tokenizer() {
  static const Tokenizer tokenizer = sample_tokenizer();
  return tokenizer;
}

std::vector<std::string> ct2_sample_pieces() {
  std::vector<std::string> pieces;
  pieces.reserve(ct2_sample_tokenizer().size());
  for (TokenId id = 0; id < ct2_sample_tokenizer().size(); ++id) {
    pieces.emplace_back(ct2_sample_tokenizer().piece(id));
  }
  return pieces;
}

// The sample tokenizer with one piece spelt otherwise, in as many bytes.
Tokenizer ct2_respelt_tokenizer(const std::string& piece, const std::string& spelling) {
  std::string bytes = ct2_sample_tokenizer().model_bytes();
  bytes.replace(bytes.find(piece), piece.size(), spelling);
  return Tokenizer::from_bytes(bytes, "respelt");
}

Tokenizer ct2_tokenizer_with_table(std::vector<std::string> table) {
  return Tokenizer::from_bytes(ct2_sample_tokenizer().model_bytes(), "reordered", std::move(table));
}

class Ct2Export : public ::testing::Test {
 protected:
  void use_tokenizers(const TokenizerPair& tokenizers) {
    description_ = {"model", sample_model_info(tokenizers), tokenizers};
  }

  Architecture& architecture() { return description_.info.architecture; }

  // Valid until the next call.
  const Ct2Variables& variables() {
    weights_ = sample_weights(TensorTable(architecture()));
    return transformer_.emplace(description_.info, weights_).variables();
  }

  void write() {
    export_ctranslate2(folder_.path(), {description_, sample_weights(TensorTable(architecture()))});
  }
  [[nodiscard]] Json stored(const std::string& name) const { return parse_json(folder_.read(name)); }

  static std::span<const float> values(const Ct2Variables& variables, const std::string& name) {
    return std::get<Ct2Tensor>(variables.at(name)).values;
  }

  Scratch folder_;
  TokenizerPair joint_{ct2_sample_tokenizer(), ct2_sample_tokenizer()};
  ModelDescription description_{"model", sample_model_info(joint_), joint_};
  std::vector<float> weights_;
  std::optional<Ct2Transformer> transformer_;
};

TEST(Ct2ModelFile, HasTheBytesOfTheFormat) {
  const Scratch folder;
  const std::vector<float> values{1, -2};
  write_ct2_model_file(folder / "model.bin", {{"d", Ct2Tensor{{1, 2}, values}},
                                              {"c", Ct2Tensor{{1, 2}, values}},
                                              {"b", std::int16_t{-1}},
                                              {"a", std::int8_t{3}},
                                              {"e", 2.0F}});
  EXPECT_EQ(folder.read("model.bin"),
            "\6\0\0\0\x10\0TransformerSpec\0\7\0\0\0\4\0\0\0"s
            "\2\0a\0\0\1\1\0\0\0\3"
            "\2\0b\0\0\2\2\0\0\0\xff\xff"
            "\2\0c\0\2\1\0\0\0\2\0\0\0\0\x08\0\0\0\0\0\x80\x3f\0\0\0\xc0"
            "\2\0e\0\0\0\4\0\0\0\0\0\0\x40"
            "\1\0\0\0\2\0d\0\2\0c\0");
}

TEST_F(Ct2Export, EveryWeightIsThereOnceWhateverIsTied) {
  for (const Tying tying : {Tying::all, Tying::target, Tying::none}) {
    architecture().tie_embeddings = tying;
    const Ct2Variables& all = variables();
    const auto is_output = [&](const std::string& name) {
      return values(all, name).data() == values(all, "decoder/projection/weight").data();
    };
    EXPECT_EQ(is_output("encoder/embeddings_0/weight"), tying == Tying::all);
    EXPECT_EQ(is_output("decoder/embeddings/weight"), tying != Tying::none);

    std::map<const float*, std::int64_t> counts;
    for (const auto& [name, variable] : all) {
      if (const auto* tensor = std::get_if<Ct2Tensor>(&variable))
        counts[tensor->values.data()] = std::ssize(tensor->values);
    }
    std::int64_t total = 0;
    for (const auto& [start, count] : counts) total += count;
    EXPECT_EQ(total, TensorTable(architecture()).parameters + (1024 * architecture().width));
  }
}

TEST_F(Ct2Export, BannedIdsGetABiasEvenInAModelWithout) {
  architecture().output_bias = false;
  EXPECT_FALSE(variables().contains("decoder/projection/bias"));
  architecture().banned_ids = {5};
  const std::span<const float> bias = values(variables(), "decoder/projection/bias");
  EXPECT_EQ(bias[5], ct2_banned_bias);
  EXPECT_EQ(std::ranges::count(bias, 0.0F), 299);
}

TEST_F(Ct2Export, PositionsGrowWithTheTrainingText) {
  description_.info.text.longest_source = 900;
  EXPECT_TRUE(std::ranges::equal(values(variables(), "decoder/position_encodings/encodings"),
                                 position_table(architecture(), 1800)));
}

TEST_F(Ct2Export, AnIdTableOrdersTheVocabulary) {
  std::vector<std::string> table = ct2_sample_pieces();
  std::ranges::reverse(table);
  table.emplace_back("<pad>");
  use_tokenizers({ct2_sample_tokenizer(), ct2_tokenizer_with_table(table)});
  architecture().decoder_start.reset();
  write();
  EXPECT_EQ(stored("source_vocabulary.json"), Json(ct2_sample_pieces()));
  EXPECT_EQ(stored("target_vocabulary.json"), Json(table));
  EXPECT_EQ(stored("config.json").at("decoder_start_token"), "</s>");
  EXPECT_EQ(stored("translate_options.json").at("suppress_sequences").back().front(), "<pad>");
  EXPECT_EQ(folder_.read("target.model"), ct2_sample_tokenizer().model_bytes());
}

TEST_F(Ct2Export, TheSourcesMarkersTakeTheTargetsNames) {
  use_tokenizers({ct2_respelt_tokenizer("<unk>", "[UNK]"), ct2_sample_tokenizer()});
  write();
  EXPECT_EQ(stored("shared_vocabulary.json"), Json(ct2_sample_pieces()));
  EXPECT_EQ(stored("config.json").at("unk_token"), "<unk>");
}

TEST_F(Ct2Export, TagsAreListedAndNeverWritten) {
  std::vector<std::string> table = ct2_sample_pieces();
  table.emplace_back(">>de<<");
  const Tokenizer tagged = ct2_tokenizer_with_table(table);
  use_tokenizers({tagged, tagged});
  description_.info.tags = {{"de", 300}};
  description_.info.search = {.beam = 6, .length_penalty = 0.5};
  write();
  EXPECT_EQ(dump_json(stored("translate_options.json")),
            R"({"beam_size":6,"length_penalty":0.5,"max_input_length":0,"max_decoding_length":1024,)"
            R"("suppress_sequences":)"
            R"([["<unk>"],["<s>"],["<0x0A>"],["<0x0D>"],[">>de<<"]]})");
  EXPECT_TRUE(mentions(ctranslate2_usage("out", description_), {"pieces = source", "tag", "\">>de<<\""}));
  description_.info.needs_tag = true;
  EXPECT_TRUE(mentions(ctranslate2_usage("out", description_), {R"(pieces = [">>de<<"] + source)"}));
}

TEST_F(Ct2Export, RefusesPiecesThatNamesCannotStandFor) {
  std::vector<std::string> table = ct2_sample_pieces();
  table.emplace_back("[UNK]");
  use_tokenizers({ct2_tokenizer_with_table(table), ct2_respelt_tokenizer("<unk>", "[UNK]")});
  EXPECT_TRUE(refuses([&] { write(); }, "cannot-export", {"two source ids", "[UNK]"}));

  table.back() = "caf\xe9";
  use_tokenizers({ct2_sample_tokenizer(), ct2_tokenizer_with_table(table)});
  architecture().source_end = 280;
  EXPECT_TRUE(
      refuses([&] { write(); }, "cannot-export", {"not UTF-8", "model.json architecture.source_end"}));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(Ct2Export, RefusesSizesThatTheFileCannotCount) {
  architecture().width = architecture().heads = 1 << 15;
  description_.info.text.longest_source = 1 << 20;
  EXPECT_TRUE(refuses([&] { export_ctranslate2(folder_.path(), {description_, {}}); }, "cannot-export",
                      {"heads", "32767", "query_key_value.weight", "longest_source"}));
}

}  // namespace
}  // namespace verto::testing
