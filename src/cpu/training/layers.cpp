#include "cpu/training/layers.h"

#include <algorithm>

namespace verto::cpu {

void project(const Context& context, const model::Linear& slots, Matrix output, Matrix input) {
  context.multiplier.forward(output, input, context.weight(slots.weight));
  const float* bias = context.weight(slots.bias).data;
  context.runtime.for_rows(output.rows, [&](std::int64_t row) {
    context.kernel.add_scaled(output.row(row), bias, 1, output.columns);
  });
}

void project_backward(Context& context, const model::Linear& slots, Matrix input_gradient, Write write,
                      Matrix output_gradient, Matrix input) {
  context.sum_over_rows(output_gradient.rows, {slots.bias}, [&](std::int64_t row, Matrix sums) {
    context.kernel.add_scaled(sums.data, output_gradient.row(row), 1, sums.columns);
  });
  context.multiplier.add_weight_gradient(context.gradient(slots.weight), output_gradient, input);
  context.multiplier.backward(input_gradient, write, output_gradient, context.weight(slots.weight));
}

void NormLayer::forward(Matrix output, Matrix input) {
  standardized_.resize(input.rows, input.columns);
  inverse_deviations_.resize(input.rows, 1);
  const float* gain = context_.weight(slots_.gain).data;
  const float* bias = context_.weight(*slots_.bias).data;
  const auto epsilon = static_cast<float>(slots_.epsilon);
  context_.runtime.for_rows(input.rows, [&](std::int64_t row) {
    context_.kernel.normalize(output.row(row), input.row(row), gain, bias, epsilon, kept(row), input.columns);
  });
}

void NormLayer::backward(Matrix gradient, Matrix sum) {
  const float* gain = context_.weight(slots_.gain).data;
  context_.sum_over_rows(gradient.rows, {slots_.gain, *slots_.bias}, [&](std::int64_t row, Matrix sums) {
    context_.kernel.normalize_backward(gradient.row(row), gain, kept(row), sums.row(0), sums.row(1),
                                       sums.columns);
    if (sum.data != nullptr) context_.kernel.add_scaled(sum.row(row), gradient.row(row), 1, sum.columns);
  });
}

NormalizedRow NormLayer::kept(std::int64_t row) const {
  return {standardized_.matrix().row(row), inverse_deviations_.matrix().row(row)};
}

void Embedding::forward(Matrix stream) {
  const model::Architecture& architecture = context_.architecture;
  const data::PackedSentences& sentences = context_.sentences(site_.side);
  inputs_ = sentences.ids;
  positions_.resize(inputs_.size());
  for (std::int64_t sentence = 0; sentence < sentences.sentences(); ++sentence) {
    const std::int32_t first = sentences.offsets[sentence];
    for (std::int32_t token = first; token < sentences.offsets[sentence + 1]; ++token) {
      positions_[token] = token - first;
      if (site_.side == Side::source) continue;
      inputs_[token] =
          token > first ? sentences.ids[token - 1] : architecture.decoder_start.value_or(zero_embedding);
    }
  }
  const std::int64_t longest = std::ranges::max(positions_) + 1;
  if (std::ssize(position_table_) < longest * stream.columns)
    position_table_ = model::position_table(architecture, longest);

  const Matrix table = context_.weight(site_.owner);
  const auto scale = static_cast<float>(architecture.embedding_scale);
  const DropoutSite dropout = context_.dropout(site_);
  context_.runtime.for_rows(stream.rows, [&](std::int64_t token) {
    float* row = stream.row(token);
    std::copy_n(position_table_.data() + (positions_[token] * stream.columns), stream.columns, row);
    if (inputs_[token] != zero_embedding)
      context_.kernel.add_scaled(row, table.row(inputs_[token]), scale, stream.columns);
    context_.kernel.drop(row, row, dropout.of_token(token), stream.columns);
  });
}

void Embedding::backward(Matrix gradient) {
  const Matrix table_gradient = context_.gradient(site_.owner);
  const auto scale = static_cast<float>(context_.architecture.embedding_scale);
  const DropoutSite dropout = context_.dropout(site_);
  // Ids are dealt out among the threads, so that no two add to the same row.
  const int threads = context_.runtime.threads();
  context_.runtime.for_rows(threads, [&](std::int64_t thread) {
    for (std::int64_t token = 0; token < gradient.rows; ++token) {
      if (inputs_[token] == zero_embedding || inputs_[token] % threads != thread) continue;
      float* row = gradient.row(token);
      context_.kernel.drop(row, row, dropout.of_token(token), gradient.columns);
      context_.kernel.add_scaled(table_gradient.row(inputs_[token]), row, scale, gradient.columns);
    }
  });
}

}  // namespace verto::cpu
