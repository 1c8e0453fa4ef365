#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/random.h"
#include "data/batching/batch.h"
#include "model/initialization.h"
#include "model/tensor_table.h"

namespace verto::testing {

// No size is a multiple of a vector's width, so that every kernel meets a partial vector.
inline Architecture odd_architecture() {
  return {.encoder_layers = 2,
          .decoder_layers = 2,
          .width = 33,
          .heads = 3,
          .feed_forward = 21,
          .source_vocab = 37,
          .target_vocab = 37,
          .embedding_scale = 3,
          .source_end = 2,
          .decoder_start = 1,
          .target_end = 2};
}

// Between them, every choice. The last three have the forms of T5 1.1, mBART and M2M-100.
inline std::vector<Architecture> varied_architectures() {
  std::vector<Architecture> all(6, odd_architecture());
  all[1].norm = NormPlacement::post;
  all[1].activation = Activation::swish;
  all[1].tie_embeddings = Tying::target;
  all[1].source_vocab = 41;
  all[1].decoder_start.reset();
  all[1].banned_ids = {0, 36};
  all[2].activation = Activation::gelu;
  all[2].tie_embeddings = Tying::none;
  all[2].position_layout = PositionLayout::interleaved;
  all[2].output_bias = false;

  Architecture& t5 = all[3];
  t5.norm_type = NormType::rms;
  t5.gated = true;
  t5.activation = Activation::gelu_tanh;
  t5.tie_embeddings = Tying::inputs;
  t5.head_size = 7;
  t5.linear_bias = t5.scale_scores = t5.output_bias = false;
  t5.relative_buckets = 8;
  t5.relative_max_distance = 12;
  t5.output_scale = 0.5;

  all[4].learned_positions = 18;  // fewer than some sentences have
  all[4].embedding_norm = true;

  all[5].position_layout = PositionLayout::fairseq;
  all[5].gated = true;
  all[5].activation = Activation::swish;
  return all;
}

// Adapters beside all but the first matrix, and rows for new pieces.
inline Tuning some_adapters(const Architecture& architecture) {
  const TensorTable table(architecture);
  const auto first = std::ranges::find(table.tensors, TensorRole::matrix, &TensorSpec::role);
  return {.frozen = {static_cast<TensorSlot>(first - table.tensors.begin())},
          .lora_rank = 3,
          .new_source_rows = 9,
          .new_target_rows = 9};
}

// Biases, gains and updates are moved off their neutral values too.
inline std::vector<float> random_weights(const Architecture& architecture, const Tuning& tuning = {}) {
  const TensorTable table(architecture, tuning);
  std::vector<float> weights(table.buffer_size);
  initialize_weights(table, 1, weights);
  Random random(2);
  for (const TensorSpec& spec : table.tensors) {
    // Embeddings get Glorot's range too, which the bounds of the tests that compare executors were set for.
    const std::vector<std::int64_t> sizes = spec.shape.sizes();
    const double scale =
        spec.role == TensorRole::embedding
            ? std::sqrt(2.0 * static_cast<double>(sizes[1]) / static_cast<double>(sizes[0] + sizes[1]))
            : 1;
    for (std::int64_t index = 0; index < spec.shape.count(); ++index) {
      weights[spec.offset + index] *= static_cast<float>(scale);
      weights[spec.offset + index] += static_cast<float>(0.2 * (random.uniform() - 0.5));
    }
  }
  return weights;
}

// Of 1 to 20 ids, the last of which is the end marker.
inline std::vector<TokenIds> random_sentences(int count, std::uint64_t seed) {
  Random random(seed);
  std::vector<TokenIds> sentences(count);
  for (TokenIds& sentence : sentences) {
    sentence.resize(random.below(20));
    for (TokenId& id : sentence) id = static_cast<TokenId>(3 + random.below(33));
    sentence.push_back(2);
  }
  return sentences;
}

// The same `pairs` random pairs, in batches of `batch_sentences`.
inline Update random_update(int pairs, int batch_sentences) {
  const std::vector<TokenIds> sources = random_sentences(pairs, 3);
  const std::vector<TokenIds> targets = random_sentences(pairs, 4);
  Update update{.pairs = pairs};
  for (int pair = 0; pair < pairs; ++pair) {
    if (pair % batch_sentences == 0) update.batches.emplace_back();
    Batch& batch = update.batches.back();
    batch.source.add(sources[pair], std::nullopt);
    batch.target.add(targets[pair], std::nullopt);
    batch.pair_numbers.push_back(pair);
    batch.places.push_back(pair);
    update.source_tokens += std::ssize(sources[pair]);
    update.target_tokens += std::ssize(targets[pair]);
  }
  return update;
}

// Not a number if any value is not.
inline float largest_difference(std::span<const float> a, std::span<const float> b) {
  float largest = a.size() == b.size() ? 0 : NAN;
  for (std::size_t index = 0; index < std::min(a.size(), b.size()); ++index) {
    const float difference = std::abs(a[index] - b[index]);
    if (std::isnan(difference) || difference > largest) largest = difference;
  }
  return largest;
}

}  // namespace verto::testing
