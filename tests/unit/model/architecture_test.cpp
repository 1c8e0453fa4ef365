#include "model/architecture.h"

#include <cmath>
#include <set>

#include "model/disagreement.h"
#include "model/limits.h"
#include "model/options.h"
#include "model/positions.h"
#include "model/tensor_table.h"
#include "support/assertions.h"

namespace verto {
namespace {

Architecture base_architecture() {
  return {.encoder_layers = 6,
          .decoder_layers = 6,
          .width = 512,
          .heads = 8,
          .feed_forward = 2048,
          .source_vocab = 24'003,
          .target_vocab = 24'003};
}

TEST(PositionTable, HoldsSinesAndCosinesInEitherLayout) {
  Architecture architecture{.width = 4};
  const auto row = [&](int position) {
    const std::vector<float> table = position_table(architecture, position + 1);
    return std::vector(table.end() - architecture.width, table.end());
  };
  const auto sine = [](double angle) { return static_cast<float>(std::sin(angle)); };
  const auto cosine = [](double angle) { return static_cast<float>(std::cos(angle)); };
  EXPECT_EQ(row(0), (std::vector<float>{0, 0, 1, 1}));
  EXPECT_EQ(row(3), (std::vector{sine(3), sine(0.03), cosine(3), cosine(0.03)}));
  architecture.position_layout = PositionLayout::interleaved;
  EXPECT_EQ(row(3), (std::vector{sine(3), cosine(3), sine(0.03), cosine(0.03)}));
  architecture.width = 3;
  EXPECT_EQ(row(0), (std::vector<float>{0, 1, 0}));
}

TEST(TensorTable, CountsTheParametersOfTheBaseTransformer) {
  constexpr std::int64_t encoder_layer = 3'152'384;
  constexpr std::int64_t decoder_layer = 4'204'032;
  Architecture architecture = base_architecture();
  const std::int64_t tied = (6 * (encoder_layer + decoder_layer)) + (24'003 * 513) + (2 * 1024);
  EXPECT_EQ(TensorTable(architecture).parameters, tied);
  architecture.tie_embeddings = Tying::none;
  architecture.norm = NormPlacement::post;
  architecture.output_bias = false;
  EXPECT_EQ(TensorTable(architecture).parameters, tied + (2 * 24'003 * 512) - (2 * 1024) - 24'003);
}

TEST(TensorTable, TiedEmbeddingsShareASlot) {
  Architecture architecture = base_architecture();
  for (const auto& [tying, distinct] : {std::pair{Tying::all, 1}, {Tying::target, 2}, {Tying::none, 3}}) {
    architecture.tie_embeddings = tying;
    const TensorTable table(architecture);
    EXPECT_EQ((std::set{table.output, table.encoder.embedding, table.decoder.embedding}.size()), distinct);
    EXPECT_EQ(table.decoder.embedding == table.output, tying != Tying::none);
  }
}

TEST(TensorTable, TensorsAreNamedOnceAlignedAndApart) {
  const TensorTable table(base_architecture());
  std::set<std::string> names;
  std::int64_t end = 0;
  for (const TensorSpec& tensor : table.tensors) {
    EXPECT_TRUE(names.insert(tensor.name).second);
    EXPECT_EQ(tensor.offset, (end + 15) / 16 * 16);
    end = tensor.offset + tensor.shape.count();
  }
  EXPECT_EQ(table.buffer_size, end);
  const TensorSpec& keys =
      table.tensors[std::get<CrossAttention>(table.decoder.sublayers[16].body).key_value.weight];
  EXPECT_EQ(keys.name, "decoder.5.cross_attention.key_value.weight");
  EXPECT_EQ(to_string(keys.shape), "[2*width=1024, width=512]");
  EXPECT_EQ(table.encoder.sublayers.size(), 12);
}

TEST(TensorTable, TheLargestModelIsStillCounted) {
  const TensorTable table({max_layers, max_layers, max_width, 1, max_feed_forward, max_vocab, max_vocab});
  EXPECT_GT(table.parameters, std::int64_t{1} << 62);
}

TEST(ModelOptions, TakeTheirValuesAndRefuseOthers) {
  ModelOptions model;
  OptionSet options;
  model.declare(options);
  EXPECT_TRUE(options.find("preset")->set("big"));
  EXPECT_TRUE(options.find("tie_embeddings")->set("target"));
  EXPECT_FALSE(options.find("width")->set("0"));
  EXPECT_FALSE(options.find("dropout")->set("1"));
  EXPECT_EQ(model.preset, Preset::big);
  EXPECT_EQ(model.tie_embeddings, Tying::target);
}

TEST(Disagreement, GivesOneEntryForEachCause) {
  Architecture found = base_architecture();
  found.tie_embeddings = Tying::target;
  EXPECT_TRUE(compare_architectures(found, found).empty());
  Architecture expected = found;
  expected.encoder_layers = 5;
  expected.decoder_layers = 7;
  expected.width = 256;
  expected.heads = 4;
  expected.target_vocab = 16'001;
  expected.decoder_start = 1;
  std::vector<std::string> lines;
  for (const Disagreement& cause : compare_architectures(found, expected)) {
    lines.push_back(cause.key + " " + cause.found + ">" + cause.expected + " " + cause.fact);
  }
  EXPECT_EQ(
      lines,
      (std::vector<std::string>{
          "encoder_layers 6>5 encoder_layers is 6: encoder.5.self_attention.norm.gain [width=512] is extra, "
          "and likewise 11 more tensors",
          "decoder_layers 6>7 decoder_layers is 6: decoder.6.self_attention.norm.gain [width=512] is "
          "missing, and likewise 19 more tensors",
          "width 512>256 decoder.output is [vocab=24003, width=512], and likewise 185 more tensors",
          "heads 8>4 heads is 8",
          "target_vocab 24003>16001 decoder.output is [vocab=24003, width=512], and likewise 1 more tensor",
          "decoder_start null>1 decoder_start is null"}));
}

}  // namespace
}  // namespace verto
