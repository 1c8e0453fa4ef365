#include "cpu/training/attention.h"

#include <algorithm>

namespace verto::cpu {
namespace {

// One of the equal parts that lie side by side in the matrix.
HeadRows part_of(Matrix matrix, std::int64_t index, std::int64_t parts) {
  return {matrix.part(index, parts).data, static_cast<std::size_t>(matrix.stride)};
}

// Where one head of one sentence starts, among queries and among keys.
struct HeadPlace {
  std::size_t first_query;
  std::size_t first_key;
  std::size_t column;
  std::int64_t sentence;
  std::int64_t head;

  [[nodiscard]] HeadRows of_queries(HeadRows rows) const { return at(rows, first_query); }
  [[nodiscard]] HeadRows of_keys(HeadRows rows) const { return at(rows, first_key); }
  [[nodiscard]] HeadRows at(HeadRows rows, std::size_t row) const {
    return {rows.first + (row * rows.stride) + column, rows.stride};
  }
};

std::size_t length_of(const data::PackedSentences& sentences, std::int64_t sentence) {
  return sentences.length(sentence);
}

}  // namespace

template <typename Work>
void AttentionBlock::for_heads(const Work& work) {
  const data::PackedSentences& queries = context_.sentences(side_);
  const data::PackedSentences& keys = context_.sentences(key_side_);

  const std::size_t head_size = context_.architecture.head_width();
  std::size_t scratch_size = 0;
  for (std::int64_t sentence = 0; sentence < queries.sentences(); ++sentence) {
    scratch_size = std::max(scratch_size, attention_scratch_size(length_of(queries, sentence),
                                                                 length_of(keys, sentence), head_size));
  }
  const Matrix scratch =
      context_.attention_scratch.resize(context_.runtime.threads(), static_cast<std::int64_t>(scratch_size));
  const DropoutSite site = dropout(model::Site::Kind::attention_weights);

  // Sentences share no output, and differ in cost.
  context_.runtime.share_out_uneven(queries.sentences(), [&](int thread, std::int64_t sentence) {
    for (std::int64_t head = 0; head < context_.architecture.heads; ++head) {
      const HeadPlace place{static_cast<std::size_t>(queries.offsets[sentence]),
                            static_cast<std::size_t>(keys.offsets[sentence]), head * head_size, sentence,
                            head};
      const HeadAttention attention{.query = place.of_queries(projections_.query),
                                    .key = place.of_keys(projections_.key),
                                    .value = place.of_keys(projections_.value),
                                    .queries = length_of(queries, sentence),
                                    .keys = length_of(keys, sentence),
                                    .head_size = head_size,
                                    .causal = key_side_ == Side::target,
                                    .dropout = {site.token_keys + place.first_query, site.site, site.rate},
                                    .first_column = head * length_of(keys, sentence),
                                    .scales = context_.architecture.scale_scores,
                                    .bias = bias_ == nullptr ? nullptr : bias_->of_head(head)};
      work(attention, place, scratch.row(thread));
    }
  });
}

Matrix AttentionBlock::attend(Side key_side, const Projections& projections) {
  key_side_ = key_side;
  projections_ = projections;
  const Matrix attended =
      attended_.resize(context_.sentences(side_).tokens(), context_.architecture.attention_width());
  for_heads([&](const HeadAttention& head, const HeadPlace& place, float* scratch) {
    context_.kernel.attend(head, place.of_queries(part_of(attended, 0, 1)), scratch);
  });
  return attended;
}

void AttentionBlock::attend_backward(Matrix attended_gradient, const Projections& gradients) {
  for_heads([&](const HeadAttention& head, const HeadPlace& place, float* scratch) {
    context_.kernel.attend_backward(
        head, place.of_queries(part_of(attended_gradient, 0, 1)),
        {place.of_queries(gradients.query), place.of_keys(gradients.key), place.of_keys(gradients.value),
         bias_ == nullptr ? nullptr : bias_->gradient_of(place.sentence, place.head)},
        scratch);
  });
}

Matrix SelfAttentionBlock::body(Matrix input) {
  const std::int64_t width = context_.architecture.attention_width();
  const Matrix projected = projected_.resize(input.rows, 3 * width);
  project(context_, slots_, projected, input);
  return attend(side_, {part_of(projected, 0, 3), part_of(projected, 1, 3), part_of(projected, 2, 3)});
}

void SelfAttentionBlock::body_backward(Matrix input_gradient, Write write, Matrix inner_gradient,
                                       Matrix input) {
  const std::int64_t width = context_.architecture.attention_width();
  const Matrix projected = context_.projection_gradient.resize(input.rows, 3 * width);
  attend_backward(inner_gradient,
                  {part_of(projected, 0, 3), part_of(projected, 1, 3), part_of(projected, 2, 3)});
  project_backward(context_, slots_, input_gradient, write, projected, input);
}

Matrix CrossAttentionBlock::body(Matrix input) {
  const std::int64_t width = context_.architecture.attention_width();
  const Matrix source = encoded_.states.matrix();
  const Matrix queries = queries_.resize(input.rows, width);
  const Matrix memory = keys_and_values_.resize(source.rows, 2 * width);
  project(context_, slots_.query, queries, input);
  project(context_, slots_.key_value, memory, source);
  return attend(Side::source, {part_of(queries, 0, 1), part_of(memory, 0, 2), part_of(memory, 1, 2)});
}

void CrossAttentionBlock::body_backward(Matrix input_gradient, Write write, Matrix inner_gradient,
                                        Matrix input) {
  const std::int64_t width = context_.architecture.attention_width();
  const Matrix source = encoded_.states.matrix();
  const Matrix queries = context_.projection_gradient.resize(input.rows, width);
  const Matrix memory = context_.key_value_gradient.resize(source.rows, 2 * width);
  attend_backward(inner_gradient, {part_of(queries, 0, 1), part_of(memory, 0, 2), part_of(memory, 1, 2)});
  project_backward(context_, slots_.query, input_gradient, write, queries, input);
  project_backward(context_, slots_.key_value, encoded_.gradient.matrix(), Write::add, memory, source);
}

}  // namespace verto::cpu
