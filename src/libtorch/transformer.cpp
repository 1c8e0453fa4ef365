#include "libtorch/transformer.h"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/silu.h>

#include <cmath>
#include <limits>

#include "libtorch/tensors.h"

namespace verto {
namespace {

constexpr double never = -std::numeric_limits<double>::infinity();

at::Tensor noisy(const at::Tensor& values, const Noise& noise, const Site& site) {
  return noise ? noise(values, site) : values;
}

}  // namespace

Transformer::Transformer(Architecture architecture, std::vector<at::Tensor> parameters)
    : architecture_(std::move(architecture)),
      table_(architecture_),
      parameters_(std::move(parameters)),
      banned_ids_(
          index_tensor({architecture_.banned_ids.begin(), architecture_.banned_ids.end()}, device())) {}

at::Tensor Transformer::encode(const Sentences& source, const Noise& noise) const {
  const Grouping& grouping = source.grouping;
  const auto to_self = [&](std::size_t layer, const at::Tensor& query_key_value) {
    const TensorSlot owner = table_.encoder.layers[layer].self_attention.output.weight;
    return attend_within(query_key_value, grouping, grouping.padding(), noise,
                         {Site::Kind::attention_weights, Side::source, owner});
  };
  const at::Tensor embedded = parameters_[table_.encoder.embedding].index_select(0, source.ids);
  return run_stack(Side::source, add_positions(embedded, grouping.positions(), grouping.longest()),
                   {.to_self = to_self}, noise);
}

at::Tensor Transformer::decode(const Sentences& source, const Sentences& target, const Noise& noise) const {
  const at::Tensor encoded = encode(source, noise);
  const Grouping& grouping = target.grouping;
  // [queries, keys]. Padding lies in every real token's future, so this hides it too.
  const at::Tensor future =
      at::ones({grouping.longest(), grouping.longest()}, grouping.padding().options()).triu(1);
  const auto to_self = [&](std::size_t layer, const at::Tensor& query_key_value) {
    const TensorSlot owner = table_.decoder.layers[layer].self_attention.output.weight;
    return attend_within(query_key_value, grouping, future, noise,
                         {Site::Kind::attention_weights, Side::target, owner});
  };
  const auto to_source = [&](std::size_t layer, const at::Tensor& query) {
    const TensorSlot owner = table_.decoder.layers[layer].cross_attention->output.weight;
    return grouping.to_rows(attend(grouping.to_grid(query, architecture_.heads),
                                   project_source(layer, encoded, source.grouping), source.grouping.padding(),
                                   noise, {Site::Kind::attention_weights, Side::target, owner}));
  };
  return run_stack(Side::target, embed_target(target.ids.roll(1), grouping.positions(), grouping.longest()),
                   {to_self, to_source}, noise);
}

at::Tensor Transformer::log_probabilities(const at::Tensor& states) const {
  const at::Tensor bias = table_.output_bias ? parameters_[*table_.output_bias] : at::Tensor();
  at::Tensor logits = at::linear(states, parameters_[table_.output], bias);  // [rows, vocab]
  if (banned_ids_.numel() > 0) logits = logits.index_fill(1, banned_ids_, never);
  return logits.log_softmax(1, at::kFloat);
}

at::Tensor Transformer::embed_target(const at::Tensor& previous, const at::Tensor& positions,
                                     std::int64_t longest) const {
  const at::Tensor is_first = positions.eq(0);  // [rows]
  const at::Tensor ids = previous.masked_fill(is_first, architecture_.decoder_start.value_or(0));
  at::Tensor embedded = parameters_[table_.decoder.embedding].index_select(0, ids);  // [rows, width]
  if (!architecture_.decoder_start) embedded = embedded.masked_fill(is_first.unsqueeze(1), 0);
  return add_positions(embedded, positions, longest);
}

at::Tensor Transformer::run_stack(Side side, at::Tensor stream, const Attending& attending,
                                  const Noise& noise) const {
  const StackSlots& stack = side == Side::source ? table_.encoder : table_.decoder;
  const bool norm_first = architecture_.norm == NormPlacement::pre;
  // stream: [rows, width]
  const auto add_block = [&](const NormSlots& norm_slots, const LinearSlots& last, const auto& body) {
    const at::Tensor output = linear(body(norm_first ? norm(stream, norm_slots) : stream), last);
    stream = stream.add(noisy(output, noise, {Site::Kind::block_output, side, last.weight}));
    if (!norm_first) stream = norm(stream, norm_slots);
  };

  stream = noisy(stream, noise, {Site::Kind::embedding, side, stack.embedding});
  for (std::size_t layer = 0; layer < stack.layers.size(); ++layer) {
    const SelfAttentionSlots& self = stack.layers[layer].self_attention;
    add_block(self.norm, self.output, [&](const at::Tensor& input) {
      return attending.to_self(layer, linear(input, self.query_key_value));
    });
    if (const auto& cross = stack.layers[layer].cross_attention) {
      add_block(cross->norm, cross->output, [&](const at::Tensor& input) {
        return attending.to_source(layer, linear(input, cross->query));
      });
    }
    const FeedForwardSlots& block = stack.layers[layer].feed_forward;
    add_block(block.norm, block.outer, [&](const at::Tensor& input) {
      return noisy(activate(linear(input, block.inner)), noise,
                   {Site::Kind::activation, side, block.outer.weight});
    });
  }
  return stack.final_norm ? norm(stream, *stack.final_norm) : stream;
}

KeysAndValues Transformer::project_source(std::size_t layer, const at::Tensor& encoded,
                                          const Grouping& grouping) const {
  const auto halves = linear(encoded, table_.decoder.layers[layer].cross_attention->key_value).chunk(2, 1);
  return {grouping.to_grid(halves[0], architecture_.heads), grouping.to_grid(halves[1], architecture_.heads)};
}

at::Tensor Transformer::attend(const at::Tensor& queries, const KeysAndValues& memory,
                               const at::Tensor& hidden, const Noise& noise, const Site& site) {
  const double scale = 1 / std::sqrt(static_cast<double>(queries.size(3)));
  at::Tensor scores =
      queries.matmul(memory.keys.transpose(2, 3)).mul_(scale);  // [groups, heads, queries, keys]
  if (hidden.defined()) scores.masked_fill_(hidden, never);
  return noisy(scores.softmax(3), noise, site).matmul(memory.values);
}

at::Tensor Transformer::attend_within(const at::Tensor& query_key_value, const Grouping& grouping,
                                      const at::Tensor& hidden, const Noise& noise, const Site& site) const {
  const auto thirds = query_key_value.chunk(3, 1);
  const auto grid = [&](std::size_t third) { return grouping.to_grid(thirds[third], architecture_.heads); };
  return grouping.to_rows(attend(grid(0), {grid(1), grid(2)}, hidden, noise, site));
}

at::Tensor Transformer::add_positions(const at::Tensor& embedded, const at::Tensor& positions,
                                      std::int64_t longest) const {
  const std::scoped_lock lock(position_mutex_);
  if (!position_table_.defined() || position_table_.size(0) < longest) {
    std::vector<float> table = position_table(architecture_, 2 * longest);
    position_table_ = at::from_blob(table.data(), {2 * longest, architecture_.width})
                          .to(embedded.options(), /*non_blocking=*/false, /*copy=*/true);
  }
  return position_table_.index_select(0, positions).add(embedded, architecture_.embedding_scale);
}

at::Tensor Transformer::linear(const at::Tensor& input, const LinearSlots& slots) const {
  return at::linear(input, parameters_[slots.weight], parameters_[slots.bias]);
}

at::Tensor Transformer::norm(const at::Tensor& input, const NormSlots& slots) const {
  return at::layer_norm(input, {architecture_.width}, parameters_[slots.gain], parameters_[slots.bias],
                        architecture_.norm_epsilon);
}

at::Tensor Transformer::activate(const at::Tensor& input) const {
  switch (architecture_.activation) {
    case Activation::gelu:
      return at::gelu(input);
    case Activation::swish:
      return at::silu(input);
    case Activation::relu:
      break;
  }
  return input.relu();
}

}  // namespace verto
