#include "libtorch/gpu/pass.h"

#include <ATen/Context.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/ones_like.h>

#include <algorithm>
#include <mutex>

#include "common/random.h"
#include "libtorch/gpu/attention.h"
#include "libtorch/tensors.h"

namespace verto::libtorch::gpu {
namespace {

std::vector<at::Tensor> leaves_of(const model::TensorTable& table, const at::Tensor& weights) {
  std::vector<at::Tensor> leaves = tensor_views(table, weights);
  for (const model::TensorSlot slot : table.slots(/*trained=*/true))
    leaves[slot] = leaves[slot].detach().requires_grad_(true);
  return leaves;
}

}  // namespace

Pass::Pass(const model::Architecture& architecture, const model::Objective& objective,
           const at::Tensor& weights, const at::Tensor& gradients, const at::Tensor& loss, GpuDevice& gpu,
           const model::Tuning& tuning)
    : objective_(objective),
      gpu_(gpu),
      leaves_(leaves_of(model::TensorTable(architecture, tuning), weights)),
      gradients_(trained_views(model::TensorTable(architecture, tuning), gradients)),
      model_(architecture, leaves_, tuning),
      output_(model_, leaves_, gradients_, loss, objective) {}

void Pass::expect(const training::BatchBounds& bounds) {
  replay_ = nullptr;
  shape_.emplace(bounds);
}

void Pass::accumulate(const data::Batch& batch, std::int64_t step) {
  const model::Architecture& architecture = model_.architecture();
  // The fused kernel takes no bias.
  if (architecture.relative_buckets > 0 ||
      !gpu_.can_attend(leaves_.front().scalar_type(), padded_head(architecture))) {
    seed_dropout(batch, step);
    const Sentences target(batch.target, gpu_.device());
    differentiate(Sentences(batch.source, gpu_.device()).rows(), target.rows(), at::ones_like(target.ids),
                  binned_attention(batch, architecture.heads, objective_.attention_dropout, gpu_.device()));
    return;
  }

  const training::BatchBounds needed = bounds_of(batch);
  if (!shape_) expect(needed);
  // One sentence cannot be split, so it is the shape that gives way.
  if (const training::BatchBounds held = shape_->bounds;
      needed.longest > std::min(held.longest, held.tokens)) {
    expect({.tokens = held.tokens, .pairs = held.pairs, .longest = needed.longest});
  }
  if (!replay_) record();
  for (std::int64_t done = 0; done < needed.pairs;) {
    const data::Batch piece = take_within(batch, done, shape_->bounds);
    stage(piece);
    seed_dropout(piece, step);
    replay_();
    done += piece.source.sentences();
  }
}

void Pass::seed_dropout(const data::Batch& batch, std::int64_t step) const {
  at::Generator generator = at::globalContext().defaultGenerator(gpu_.device());
  const std::scoped_lock lock(generator.mutex());
  generator.set_current_seed(derive_key(
      {objective_.seed, static_cast<std::uint64_t>(step), static_cast<std::uint64_t>(batch.places.front())}));
}

// Recording may run the pass. On fillers alone, that adds zeros.
void Pass::record() {
  staged_ = at::empty({shape_->values()}, at::TensorOptions(at::kInt).device(gpu_.device()));
  stage({});
  replay_ = gpu_.record([this] { differentiate_staged(); });
}

// LibTorch reuses pinned memory only once the copies from it have ended, so the host may run ahead.
void Pass::stage(const data::Batch& batch) const {
  const at::Tensor host =
      at::empty({shape_->values()}, at::TensorOptions(at::kInt).pinned_memory(staged_.is_cuda()));
  lay_out(batch, *shape_, model_.architecture().target_end,
          {host.data_ptr<std::int32_t>(), static_cast<std::size_t>(host.numel())});
  staged_.copy_(host, /*non_blocking=*/true);
}

void Pass::differentiate_staged() {
  const std::int64_t longest = shape_->bounds.longest;
  const auto parts = staged_.slice(0, 0, shape_->offsets_start()).to(at::kLong).chunk(FixedShape::parts);
  const auto offsets = staged_.slice(0, shape_->offsets_start()).chunk(2);
  differentiate({parts[FixedShape::source_ids], parts[FixedShape::source_positions], longest},
                {parts[FixedShape::target_ids], parts[FixedShape::target_positions], longest},
                parts[FixedShape::target_is_real],
                fused_attention(gpu_, model_.architecture(), offsets[0], offsets[1], longest,
                                objective_.attention_dropout));
}

void Pass::differentiate(const Rows& source, const Rows& target, const at::Tensor& is_real,
                         const AttentionFunction& attention) {
  const auto dropout = [this](const at::Tensor& values, const model::Site& site) {
    return at::dropout(values, site.rate(objective_), /*train=*/true);
  };
  at::Tensor states = model_.decode(source, target, attention, dropout);
  // The generator has moved on, so a second pass gets other dropout.
  if (objective_.consistency > 0)
    states = at::cat({states, model_.decode(source, target, attention, dropout)});
  const at::Tensor gradient_of_states = output_.differentiate(states.detach(), target.ids, is_real);
  if (states.requires_grad()) states.backward(gradient_of_states);
  // Batches are summed in float32, whatever the working precision.
  for (model::TensorSlot slot = 0; slot < leaves_.size(); ++slot) {
    at::Tensor& gradient = leaves_[slot].mutable_grad();
    if (gradient.defined()) gradients_[slot].add_(gradient);
    gradient.reset();
  }
}

}  // namespace verto::libtorch::gpu
