#include "libtorch/transformer.h"

#include <ATen/ops/embedding.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/silu.h>

#include <cmath>
#include <limits>

#include "libtorch/tensors.h"

namespace verto {
namespace {

constexpr double never = -std::numeric_limits<double>::infinity();

at::Tensor with_dropout(const at::Tensor& values, const Dropout& dropout, const Site& site) {
  return dropout ? dropout(values, site) : values;
}

AttentionRows thirds_of(const at::Tensor& query_key_value) {
  const auto thirds = query_key_value.chunk(3, 1);
  return {thirds[0], thirds[1], thirds[2]};
}

// Each sentence has a row of the grid to itself. The result refers to the arguments.
Attention grid_attention(const Grouping& source, const Grouping& target, std::int64_t heads,
                         const Dropout& dropout) {
  return [&, heads](Reach reach, const AttentionRows& rows, const Site& site) {
    const Grouping& queries = reach == Reach::within_source ? source : target;
    const Grouping& keys = reach == Reach::within_target ? target : source;
    at::Tensor hidden = keys.padding();
    // [queries, keys]. Padding lies in every real token's future, so this hides it too.
    if (reach == Reach::within_target)
      hidden = at::ones({keys.longest(), keys.longest()}, hidden.options()).triu(1);
    return queries.to_rows(Transformer::attend(
        queries.to_grid(rows.queries, heads),
        {keys.to_grid(rows.keys, heads), keys.to_grid(rows.values, heads)}, hidden, dropout, site));
  };
}

}  // namespace

Transformer::Transformer(Architecture architecture, std::vector<at::Tensor> parameters)
    : architecture_(std::move(architecture)),
      table_(architecture_),
      parameters_(std::move(parameters)),
      banned_ids_(
          index_tensor({architecture_.banned_ids.begin(), architecture_.banned_ids.end()}, device())) {}

at::Tensor Transformer::encode(const Sentences& source, const Dropout& dropout) const {
  return encode(source.rows(), grid_attention(source.grouping, source.grouping, architecture_.heads, dropout),
                dropout);
}

at::Tensor Transformer::decode(const Sentences& source, const Sentences& target,
                               const Dropout& dropout) const {
  return decode(source.rows(), target.rows(),
                grid_attention(source.grouping, target.grouping, architecture_.heads, dropout), dropout);
}

at::Tensor Transformer::encode(const Rows& source, const Attention& attention, const Dropout& dropout) const {
  const auto to_self = [&](std::size_t layer, const at::Tensor& query_key_value) {
    const TensorSlot owner = table_.encoder.layers[layer].self_attention.output.weight;
    return attention(Reach::within_source, thirds_of(query_key_value),
                     {Site::Kind::attention_weights, Side::source, owner});
  };
  // On a GPU, the gradient of at::embedding is summed in float32, and that of index_select is not.
  const at::Tensor embedded = at::embedding(parameters_[table_.encoder.embedding], source.ids);
  return run_stack(Side::source, add_positions(embedded, source.positions, source.longest),
                   {.to_self = to_self}, dropout);
}

at::Tensor Transformer::decode(const Rows& source, const Rows& target, const Attention& attention,
                               const Dropout& dropout) const {
  const at::Tensor encoded = encode(source, attention, dropout);
  const auto to_self = [&](std::size_t layer, const at::Tensor& query_key_value) {
    const TensorSlot owner = table_.decoder.layers[layer].self_attention.output.weight;
    return attention(Reach::within_target, thirds_of(query_key_value),
                     {Site::Kind::attention_weights, Side::target, owner});
  };
  const auto to_source = [&](std::size_t layer, const at::Tensor& query) {
    const CrossAttentionSlots& slots = *table_.decoder.layers[layer].cross_attention;
    const auto halves = linear(encoded, slots.key_value).chunk(2, 1);
    return attention(Reach::target_to_source, {query, halves[0], halves[1]},
                     {Site::Kind::attention_weights, Side::target, slots.output.weight});
  };
  return run_stack(Side::target, embed_target(target.ids.roll(1), target.positions, target.longest),
                   {to_self, to_source}, dropout);
}

at::Tensor Transformer::logits(const at::Tensor& states) const {
  const at::Tensor bias = table_.output_bias ? parameters_[*table_.output_bias] : at::Tensor();
  at::Tensor logits = at::linear(states, parameters_[table_.output], bias);
  if (banned_ids_.numel() > 0) logits.index_fill_(1, banned_ids_, never);
  return logits;
}

at::Tensor Transformer::log_probabilities(const at::Tensor& states) const {
  return logits(states).log_softmax(1, at::kFloat);
}

at::Tensor Transformer::embed_target(const at::Tensor& previous, const at::Tensor& positions,
                                     std::int64_t longest) const {
  const at::Tensor is_first = positions.eq(0);  // [rows]
  const at::Tensor ids = previous.masked_fill(is_first, architecture_.decoder_start.value_or(0));
  at::Tensor embedded = at::embedding(parameters_[table_.decoder.embedding], ids);  // [rows, width]
  if (!architecture_.decoder_start) embedded = embedded.masked_fill(is_first.unsqueeze(1), 0);
  return add_positions(embedded, positions, longest);
}

at::Tensor Transformer::run_stack(Side side, at::Tensor stream, const Attending& attending,
                                  const Dropout& dropout) const {
  const StackSlots& stack = side == Side::source ? table_.encoder : table_.decoder;
  const bool norm_first = architecture_.norm == NormPlacement::pre;
  // stream: [rows, width]
  const auto add_block = [&](const NormSlots& norm_slots, const LinearSlots& last, const auto& body) {
    const at::Tensor output = linear(body(norm_first ? norm(stream, norm_slots) : stream), last);
    stream = stream.add(with_dropout(output, dropout, {Site::Kind::block_output, side, last.weight}));
    if (!norm_first) stream = norm(stream, norm_slots);
  };

  stream = with_dropout(stream, dropout, {Site::Kind::embedding, side, stack.embedding});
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
      return with_dropout(activate(linear(input, block.inner)), dropout,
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
                               const at::Tensor& hidden, const Dropout& dropout, const Site& site) {
  if (queries.is_cuda() && !dropout) return attend_fused(queries, memory, hidden);
  const double scale = 1 / std::sqrt(static_cast<double>(queries.size(3)));
  at::Tensor scores =
      queries.matmul(memory.keys.transpose(2, 3)).mul_(scale);  // [groups, heads, queries, keys]
  if (hidden.defined()) scores.masked_fill_(hidden, never);
  return with_dropout(scores.softmax(3), dropout, site).matmul(memory.values);
}

at::Tensor Transformer::attend_fused(const at::Tensor& queries, const KeysAndValues& memory,
                                     const at::Tensor& hidden, double dropout) {
  std::optional<at::Tensor> visible;
  if (hidden.defined()) visible = hidden.logical_not();
  return at::scaled_dot_product_attention(queries, memory.keys, memory.values, visible, dropout);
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
