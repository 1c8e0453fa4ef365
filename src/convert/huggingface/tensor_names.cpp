#include "convert/huggingface/tensor_names.h"

#include <fmt/format.h>

namespace verto::convert::huggingface {

namespace {

class PartLister {
 public:
  PartLister(const Lineage& names, const model::TensorTable& table)
      : names_(names), table_(table), width_(table.tensors[table.output].shape.axes().back()) {}

  void add_stack(const std::string& name, const model::Stack& stack, std::int64_t feed_forward) {
    const std::size_t per_layer = stack.side == Side::source ? 2 : 3;
    for (std::size_t index = 0; index < stack.sublayers.size(); ++index) {
      add_sublayer(fmt::format(fmt::runtime(names_.sublayer), name, index / per_layer, index % per_layer),
                   stack.sublayers[index], {"feed_forward", feed_forward});
    }
    if (stack.final_norm) add_norm(name + '.' + names_.final_norm, *stack.final_norm);
    if (stack.embedding_norm) add_norm(name + ".layernorm_embedding", *stack.embedding_norm);
    if (const auto slot = stack.relative_bias)
      parts.push_back({name + ".block.0.layer.0.SelfAttention.relative_attention_bias.weight",
                       table_.tensors[*slot].shape, *slot});
    if (const auto slot = stack.positions) {
      constexpr std::int64_t unused = 2;
      const Axis rows{"positions", table_.tensors[*slot].shape.sizes().front() + unused};
      parts.push_back({name + ".embed_positions.weight", {rows, width_}, *slot, 0, unused});
    }
  }

  std::vector<NamedPart> parts;

 private:
  void add_norm(const std::string& name, const model::Norm& norm) {
    parts.push_back({name + ".weight", {width_}, norm.gain});
    if (norm.bias) parts.push_back({name + ".bias", {width_}, *norm.bias});
  }

  // Verto stacks projections that read the same input.
  void add_linear(const std::string& owner, const std::vector<const char*>& names,
                  const model::Linear& stacked, const Axis& out, const Axis& in) {
    for (std::int64_t index = 0; index < std::ssize(names); ++index) {
      parts.push_back({owner + names[index] + ".weight", {out, in}, stacked.weight, index * out.size});
      if (stacked.bias)
        parts.push_back({owner + names[index] + ".bias", {out}, *stacked.bias, index * out.size});
    }
  }

  void add_sublayer(const std::string& owner, const model::Sublayer& sublayer, const Axis& inner) {
    const Axis heads = table_.tensors[sublayer.output.weight].shape.axes().back();
    const auto end_with = [&](const char* output, const Axis& in, const char* norm) {
      add_linear(owner, {output}, sublayer.output, width_, in);
      add_norm(owner + norm, sublayer.norm);
    };
    sublayer.visit(
        [&](const model::SelfAttention& body) {
          const AttentionNames& names = names_.self_attention;
          add_linear(owner, {names.query, names.key, names.value}, body.query_key_value, heads, width_);
          end_with(names.output, heads, names.norm);
        },
        [&](const model::CrossAttention& body) {
          const AttentionNames& names = names_.cross_attention;
          add_linear(owner, {names.query}, body.query, heads, width_);
          add_linear(owner, {names.key, names.value}, body.key_value, heads, width_);
          end_with(names.output, heads, names.norm);
        },
        [&](const model::FeedForward& body) {
          const auto& [activated, factor] = names_.gated_inner;
          add_linear(owner, body.gated ? std::vector{activated, factor} : std::vector{names_.inner},
                     body.inner, inner, width_);
          end_with(names_.outer, inner, names_.feed_forward_norm);
        });
  }

  const Lineage& names_;
  const model::TensorTable& table_;
  Axis width_;
};

}  // namespace

std::vector<NamedPart> layer_parts(const Lineage& names, const model::TensorTable& table,
                                   const FeedForwardSizes& feed_forward) {
  PartLister lister(names, table);
  lister.add_stack("encoder", table.encoder, feed_forward.encoder);
  lister.add_stack("decoder", table.decoder, feed_forward.decoder);
  return std::move(lister.parts);
}

}  // namespace verto::convert::huggingface
