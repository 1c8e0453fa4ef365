#include "libtorch/cpu/pass.h"

#include <algorithm>
#include <ranges>

#include "libtorch/cpu/consistency.h"

namespace verto::cpu {
namespace {

const StackSlots& slots_of(const Context& context, Side side) {
  return side == Side::source ? context.table.encoder : context.table.decoder;
}

}  // namespace

Stack::Stack(Context& context, Side side, const Encoded& encoded)
    : embedding_(context, side, slots_of(context, side).embedding) {
  const StackSlots& slots = slots_of(context, side);
  for (const LayerSlots& layer : slots.layers) {
    blocks_.push_back(std::make_unique<SelfAttentionBlock>(context, side, layer.self_attention));
    if (layer.cross_attention) {
      blocks_.push_back(std::make_unique<CrossAttentionBlock>(context, *layer.cross_attention, encoded));
    }
    blocks_.push_back(std::make_unique<FeedForwardBlock>(context, side, layer.feed_forward));
  }
  if (slots.final_norm) final_norm_.emplace(context, *slots.final_norm);
}

void Stack::forward(Matrix stream) {
  embedding_.forward(stream);
  for (const auto& block : blocks_) block->forward(stream);
  if (final_norm_) final_norm_->forward(stream, stream);
}

void Stack::backward(Matrix gradient) {
  if (final_norm_) final_norm_->backward(gradient);
  for (const auto& block : std::views::reverse(blocks_)) block->backward(gradient);
  embedding_.backward(gradient);
}

Pass::Pass(const Architecture& architecture, const Objective& objective, std::span<float> weights,
           std::span<float> gradients, Precision precision)
    : context_(architecture, objective, weights, gradients, precision),
      encoder_(context_, Side::source, encoded_),
      decoder_(context_, Side::target, encoded_),
      output_(context_) {}

double Pass::accumulate(const Batch& batch, double weight, std::int64_t step) {
  return context_.objective.consistency > 0 ? run(twice(batch), weight, step) : run(batch, weight, step);
}

double Pass::run(const Batch& batch, double weight, std::int64_t step) {
  context_.begin(batch, step);
  const std::int64_t width = context_.architecture.width;
  const Matrix source = encoded_.states.resize(batch.source.tokens(), width);
  const Matrix source_gradient = encoded_.gradient.resize(source.rows, width);
  const Matrix target = decoded_.resize(batch.target.tokens(), width);

  encoder_.forward(source);
  decoder_.forward(target);
  const double loss = output_.run(target, static_cast<float>(weight));
  std::fill_n(source_gradient.data, source.rows * width, 0.0F);
  decoder_.backward(target);
  encoder_.backward(source_gradient);
  return loss;
}

}  // namespace verto::cpu
