#include "cpu/training/pass.h"

#include <algorithm>
#include <ranges>

#include "cpu/training/consistency.h"

namespace verto::cpu {

StackPass::StackPass(Context& context, const model::Stack& stack, const Encoded& encoded)
    : runtime_(context.runtime),
      output_scale_(static_cast<float>(stack.output_scale)),
      embedding_(context, stack) {
  if (stack.relative_bias) relative_bias_.emplace(context, stack.side, *stack.relative_bias);
  RelativeBias* bias = relative_bias_ ? &*relative_bias_ : nullptr;
  for (const model::Sublayer& sublayer : stack.sublayers) {
    sublayer.visit(
        [&](const model::SelfAttention& body) {
          blocks_.push_back(std::make_unique<SelfAttentionBlock>(context, stack.side, sublayer, body, bias));
        },
        [&](const model::CrossAttention& body) {
          blocks_.push_back(std::make_unique<CrossAttentionBlock>(context, sublayer, body, encoded));
        },
        [&](const model::FeedForward& body) {
          blocks_.push_back(std::make_unique<FeedForwardBlock>(context, stack.side, sublayer, body));
        });
  }
  if (stack.final_norm) final_norm_.emplace(context, *stack.final_norm);
}

void StackPass::forward(Matrix stream) {
  embedding_.forward(stream);
  if (relative_bias_) relative_bias_->begin();
  for (const auto& block : blocks_) block->forward(stream);
  if (final_norm_) final_norm_->forward(stream, stream);
  scale_output(stream);
}

void StackPass::scale_output(Matrix values) const {
  if (output_scale_ == 1) return;
  runtime_.for_rows(values.rows, [&](std::int64_t row) {
    for (float& value : std::span(values.row(row), values.columns)) value *= output_scale_;
  });
}

void StackPass::backward(Matrix gradient) {
  scale_output(gradient);
  if (final_norm_) final_norm_->backward(gradient);
  for (const auto& block : std::views::reverse(blocks_)) block->backward(gradient);
  if (relative_bias_) relative_bias_->backward();
  embedding_.backward(gradient);
}

Pass::Pass(const model::Architecture& architecture, const model::Objective& objective,
           std::span<float> weights, std::span<float> gradients, const Multiplier& multiplier,
           const model::Tuning& tuning)
    : context_(architecture, objective, weights, gradients, multiplier, tuning),
      encoder_(context_, context_.table.encoder, encoded_),
      decoder_(context_, context_.table.decoder, encoded_),
      output_(context_),
      trains_encoder_(context_.table.trains_encoder()) {}

double Pass::accumulate(const data::Batch& batch, double weight, std::int64_t step) {
  return context_.objective.consistency > 0 ? run(twice(batch), weight, step) : run(batch, weight, step);
}

double Pass::run(const data::Batch& batch, double weight, std::int64_t step) {
  context_.begin(batch, step);
  const std::int64_t width = context_.architecture.width;
  const Matrix source = encoded_.states.resize(batch.source.tokens(), width);
  const Matrix source_gradient = trains_encoder_ ? encoded_.gradient.resize(source.rows, width) : Matrix();
  const Matrix target = decoded_.resize(batch.target.tokens(), width);

  encoder_.forward(source);
  decoder_.forward(target);
  const double loss = output_.run(target, static_cast<float>(weight));
  std::fill_n(source_gradient.data, source_gradient.rows * width, 0.0F);
  decoder_.backward(target);
  if (trains_encoder_) encoder_.backward(source_gradient);
  return loss;
}

}  // namespace verto::cpu
