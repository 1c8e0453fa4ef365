#include "model/initialization.h"

#include <gtest/gtest.h>

#include "support/sample_model.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

TEST(InitialWeights, EmbeddingsFollowTheirPiecesIntoANewTokenizer) {
  const TokenizerPair old_tokenizers{sample_tokenizer(), sample_tokenizer(310)};
  const ModelInfo old_info = sample_model_info(old_tokenizers);
  const TensorTable old_table(old_info.architecture);
  const Model old{{"", old_info, old_tokenizers}, sample_weights(old_table)};

  const Scratch folder;
  write_sample_model(folder / "old", old_info, old_tokenizers);
  StoredModel stored(folder / "old");
  const TokenizerPair tokenizers{sample_tokenizer(), sample_tokenizer(320, true)};
  const TensorTable table(sample_model_info(tokenizers).architecture);
  std::vector<float> weights(table.buffer_size, 9);
  const CarriedPieces carried =
      carry_weights_over(stored, sample_model_info(tokenizers).architecture, tokenizers, weights);

  std::int64_t shared = 0;
  for (TokenId id = 0; id < tokenizers.target.size(); ++id) {
    const auto old_id = old_tokenizers.target.id_of(tokenizers.target.piece(id));
    shared += old_id ? 1 : 0;
    EXPECT_EQ(weights[table.tensors[table.output].offset + (id * 8) + 7],
              old_id ? old.weights[old_table.tensors[old_table.output].offset + (*old_id * 8) + 7] : 9);
  }
  EXPECT_EQ(carried.source, 300);
  EXPECT_EQ(carried.target, shared);
  EXPECT_LT(shared, 320);
  EXPECT_EQ(weights[table.tensors.back().offset], old.weights[old_table.tensors.back().offset]);
}

}  // namespace
}  // namespace verto::testing
