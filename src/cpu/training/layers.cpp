#include "cpu/training/layers.h"

#include <algorithm>

namespace verto::cpu {

void NormLayer::forward(Matrix output, Matrix input) {
  standardized_.resize(input.rows, input.columns);
  inverse_deviations_.resize(input.rows, 1);
  const float* gain = context_.weight(slots_.gain).data;
  const float* bias = context_.bias(slots_.bias);
  const auto epsilon = static_cast<float>(slots_.epsilon);
  context_.runtime.for_rows(input.rows, [&](std::int64_t row) {
    context_.kernel.normalize(output.row(row), input.row(row), gain, bias, epsilon, kept(row), input.columns);
  });
}

void NormLayer::backward(Matrix gradient, Matrix sum) {
  const float* gain = context_.weight(slots_.gain).data;
  context_.sum_over_rows(gradient.rows, gradient.columns, {slots_.gain, slots_.bias},
                         [&](std::int64_t row, Matrix sums) {
                           context_.kernel.normalize_backward(gradient.row(row), gain, kept(row), sums.row(0),
                                                              sums.row(1), sums.columns);
                           if (sum.data != nullptr)
                             context_.kernel.add_scaled(sum.row(row), gradient.row(row), 1, sum.columns);
                         });
}

NormalizedRow NormLayer::kept(std::int64_t row) const {
  return {standardized_.matrix().row(row), inverse_deviations_.matrix().row(row),
          slots_.type == model::NormType::layer};
}

Embedding::Embedding(Context& context, const model::Stack& stack)
    : context_(context),
      site_{model::Site::Kind::embedding, stack.side, stack.embedding},
      learned_positions_(stack.positions),
      new_rows_(context.table.tensors[stack.embedding].new_rows) {
  if (stack.embedding_norm) norm_.emplace(context, *stack.embedding_norm);
}

std::int64_t Embedding::first_new_row() const {
  return context_.weight(site_.owner).rows - (new_rows_ ? context_.weight(*new_rows_).rows : 0);
}

void Embedding::forward(Matrix stream) {
  const model::Architecture& architecture = context_.architecture;
  const data::PackedSentences& sentences = context_.sentences(site_.side);
  inputs_ = sentences.ids;
  positions_.resize(inputs_.size());
  const auto last_position =
      static_cast<std::int32_t>(learned_positions_ ? architecture.learned_positions - 1 : INT32_MAX);
  for (std::int64_t sentence = 0; sentence < sentences.sentences(); ++sentence) {
    const std::int32_t first = sentences.offsets[sentence];
    for (std::int32_t token = first; token < sentences.offsets[sentence + 1]; ++token) {
      positions_[token] = std::min(token - first, last_position);
      if (site_.side == Side::source) continue;
      inputs_[token] =
          token > first ? sentences.ids[token - 1] : architecture.decoder_start.value_or(zero_embedding);
    }
  }
  const std::int64_t longest = std::ranges::max(positions_) + 1;
  if (std::ssize(position_table_) < longest * stream.columns)
    position_table_ = model::position_table(architecture, longest);

  const float* positions =
      learned_positions_ ? context_.weight(*learned_positions_).data : position_table_.data();
  const Matrix table = context_.weight(site_.owner);
  const std::int64_t first_new = first_new_row();
  const auto scale = static_cast<float>(architecture.embedding_scale);
  context_.runtime.for_rows(stream.rows, [&](std::int64_t token) {
    float* row = stream.row(token);
    const TokenId id = inputs_[token];
    std::copy_n(positions + (positions_[token] * stream.columns), stream.columns, row);
    if (id != zero_embedding) context_.kernel.add_scaled(row, table.row(id), scale, stream.columns);
    if (id >= first_new)
      context_.kernel.add_scaled(row, context_.weight(*new_rows_).row(id - first_new), scale, stream.columns);
  });
  if (norm_) norm_->forward(stream, stream);
  drop(stream);
}

void Embedding::backward(Matrix gradient) {
  drop(gradient);
  if (norm_) norm_->backward(gradient);
  const auto scale = static_cast<float>(context_.architecture.embedding_scale);
  scatter(gradient, site_.owner, inputs_, 0, scale);
  scatter(gradient, new_rows_, inputs_, first_new_row(), scale);
  scatter(gradient, learned_positions_, positions_, 0, 1);
}

void Embedding::drop(Matrix values) const {
  const DropoutSite dropout = context_.dropout(site_);
  context_.runtime.for_rows(values.rows, [&](std::int64_t token) {
    context_.kernel.drop(values.row(token), values.row(token), dropout.of_token(token), values.columns);
  });
}

void Embedding::scatter(Matrix gradient, std::optional<model::TensorSlot> slot,
                        const std::vector<std::int32_t>& rows, std::int64_t first_row, float scale) const {
  if (!context_.trains(slot)) return;
  const Matrix sums = context_.gradient(*slot);
  context_.scatter_rows(rows, [&](std::int64_t token) {
    if (rows[token] >= first_row)
      context_.kernel.add_scaled(sums.row(rows[token] - first_row), gradient.row(token), scale,
                                 gradient.columns);
  });
}

void RelativeBias::begin() {
  const data::PackedSentences& sentences = context_.sentences(side_);
  std::int64_t longest = 0;
  for (std::int64_t sentence = 0; sentence < sentences.sentences(); ++sentence)
    longest = std::max(longest, sentences.length(sentence));
  values_ = {context_.architecture, side_, context_.weight(slot_).data, longest};
  gradients_.assign(context_.trains(slot_) ? 2 * sentences.tokens() * context_.architecture.heads : 0, 0);
}

float* RelativeBias::gradient_of(std::int64_t sentence, std::int64_t head) {
  if (gradients_.empty()) return nullptr;
  const data::PackedSentences& sentences = context_.sentences(side_);
  return &gradients_[(2 * context_.architecture.heads * sentences.offsets[sentence]) +
                     (((2 * head) + 1) * sentences.length(sentence))];
}

void RelativeBias::backward() {
  if (gradients_.empty()) return;
  const data::PackedSentences& sentences = context_.sentences(side_);
  const Matrix sums = context_.gradient(slot_);
  for (std::int64_t sentence = 0; sentence < sentences.sentences(); ++sentence) {
    for (std::int64_t distance = 1 - sentences.length(sentence); distance < sentences.length(sentence);
         ++distance) {
      float* heads = sums.row(model::relative_bucket(context_.architecture, side_, distance));
      for (std::int64_t head = 0; head < sums.columns; ++head)
        heads[head] += gradient_of(sentence, head)[distance];
    }
  }
}

}  // namespace verto::cpu
