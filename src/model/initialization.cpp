#include "model/initialization.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/hash.h"
#include "common/random.h"

namespace verto::model {
namespace {

// Copies the row of each piece that both tokenizers have, and returns their number.
std::int64_t copy_rows_by_piece(const tokenizer::Tokenizer& old_tokenizer, const float* old_rows,
                                const tokenizer::Tokenizer& tokenizer, float* rows, std::int64_t row_size) {
  const bool is_same = tokenizer.identity() == old_tokenizer.identity();
  std::int64_t copied = 0;
  for (TokenId id = 0; id < tokenizer.size(); ++id) {
    const std::optional<TokenId> old_id =
        is_same && id < old_tokenizer.size() ? id : old_tokenizer.id_of(tokenizer.piece(id));
    if (!old_id) continue;
    std::copy_n(old_rows + (*old_id * row_size), row_size, rows + (id * row_size));
    ++copied;
  }
  return copied;
}

// A new tokenizer may spell the decoder's start otherwise: <s> for Marian's <pad>. The end keeps its own row.
void carry_start_over(const Model& old, const TensorTable& old_table, const TensorTable& table,
                      const tokenizer::Tokenizer& tokenizer, std::span<float> weights) {
  const Architecture& architecture = old.description.info.architecture;
  const bool is_same = tokenizer.identity() == old.description.tokenizers.target.identity();
  if (is_same || !architecture.decoder_start || tokenizer.start_id() == tokenizer.end_id()) return;
  const std::int64_t width = architecture.width;
  std::copy_n(&old.weights[old_table.tensors[old_table.decoder.embedding].offset +
                           (*architecture.decoder_start * width)],
              width,
              &weights[table.tensors[table.decoder.embedding].offset + (tokenizer.start_id() * width)]);
}

}  // namespace

void initialize_weights(const TensorTable& table, std::uint64_t seed, std::span<float> weights) {
  for (const TensorSpec& spec : table.tensors) {
    const std::span<float> values = weights.subspan(spec.offset, spec.shape.count());
    if (spec.role == TensorRole::gain || spec.role == TensorRole::bias) {
      std::ranges::fill(values, spec.role == TensorRole::gain ? 1 : 0);
      continue;
    }
    const std::vector<std::int64_t> sizes = spec.shape.sizes();
    const double bound = std::sqrt(6 / static_cast<double>(sizes[0] + sizes[1]));
    Random random(derive_key({seed, hash64(spec.name)}));
    for (float& value : values) value = static_cast<float>(bound * ((2 * random.uniform()) - 1));
  }
}

CarriedPieces carry_weights_over(const Model& old, const TensorTable& table,
                                 const tokenizer::TokenizerPair& tokenizers, std::span<float> weights) {
  const TensorTable old_table(old.description.info.architecture);
  std::map<std::string, const TensorSpec*> old_specs;
  for (const TensorSpec& spec : old_table.tensors) old_specs[spec.name] = &spec;
  for (const TensorSpec& spec : table.tensors) {
    if (spec.shape.size_of("vocab")) continue;
    const TensorSpec& old_spec = *old_specs.at(spec.name);
    require_shape(spec.name, old_spec.shape, spec.shape);
    std::copy_n(old.weights.data() + old_spec.offset, spec.shape.count(), weights.data() + spec.offset);
  }

  const auto carry = [&](tokenizer::Tokenizer tokenizer::TokenizerPair::* side, TensorSlot old_slot,
                         TensorSlot slot) {
    const TensorSpec& spec = table.tensors[slot];
    return copy_rows_by_piece(old.description.tokenizers.*side,
                              old.weights.data() + old_table.tensors[old_slot].offset, tokenizers.*side,
                              weights.data() + spec.offset, spec.shape.size_of("width").value_or(1));
  };
  // Where slots are tied, the last copy stands, so the output layer comes last.
  CarriedPieces carried;
  carried.source =
      carry(&tokenizer::TokenizerPair::source, old_table.encoder.embedding, table.encoder.embedding);
  carry(&tokenizer::TokenizerPair::target, old_table.decoder.embedding, table.decoder.embedding);
  carried.target = carry(&tokenizer::TokenizerPair::target, old_table.output, table.output);
  if (table.output_bias && old_table.output_bias)
    carry(&tokenizer::TokenizerPair::target, *old_table.output_bias, *table.output_bias);
  carry_start_over(old, old_table, table, tokenizers.target, weights);
  return carried;
}

}  // namespace verto::model
