#include "convert/huggingface/tensor_names.h"

#include <fmt/format.h>

namespace verto::huggingface {
namespace {

class PartLister {
 public:
  explicit PartLister(const TensorTable& table)
      : table_(table), width_(table.tensors[table.output].shape.axes().back()) {}

  void add_stack(const std::string& name, const StackSlots& stack, std::int64_t feed_forward) {
    for (std::size_t index = 0; index < stack.layers.size(); ++index)
      add_layer(fmt::format("{}.layers.{}.", name, index), stack.layers[index],
                {"feed_forward", feed_forward});
    if (stack.final_norm) add_norm(name + ".layer_norm", *stack.final_norm);
  }

  std::vector<NamedPart> parts;

 private:
  void add(std::string name, Shape shape, TensorSlot slot, std::int64_t first_row = 0) {
    const TensorSpec& whole = table_.tensors[slot];
    const std::int64_t stride = whole.role == TensorRole::matrix ? whole.shape.sizes().back() : 1;
    parts.push_back(
        {{std::move(name), std::move(shape), whole.role, whole.offset + (first_row * stride)}, stride});
  }

  void add_norm(const std::string& name, const NormSlots& norm) {
    add(name + ".weight", {width_}, norm.gain);
    add(name + ".bias", {width_}, norm.bias);
  }

  void add_linear(const std::string& name, const LinearSlots& linear, const Axis& out, const Axis& in,
                  std::int64_t first_row = 0) {
    add(name + ".weight", {out, in}, linear.weight, first_row);
    add(name + ".bias", {out}, linear.bias, first_row);
  }

  // Verto stacks projections that read the same input.
  void add_projections(const std::string& owner, const LinearSlots& stacked,
                       const std::vector<std::string>& names) {
    for (std::int64_t index = 0; index < std::ssize(names); ++index)
      add_linear(fmt::format("{}.{}_proj", owner, names[index]), stacked, width_, width_,
                 index * width_.size);
  }

  void add_layer(const std::string& prefix, const LayerSlots& layer, const Axis& inner) {
    add_projections(prefix + "self_attn", layer.self_attention.query_key_value, {"q", "k", "v"});
    add_projections(prefix + "self_attn", layer.self_attention.output, {"out"});
    add_norm(prefix + "self_attn_layer_norm", layer.self_attention.norm);
    if (const auto& cross = layer.cross_attention) {
      add_projections(prefix + "encoder_attn", cross->query, {"q"});
      add_projections(prefix + "encoder_attn", cross->key_value, {"k", "v"});
      add_projections(prefix + "encoder_attn", cross->output, {"out"});
      add_norm(prefix + "encoder_attn_layer_norm", cross->norm);
    }
    add_linear(prefix + "fc1", layer.feed_forward.inner, inner, width_);
    add_linear(prefix + "fc2", layer.feed_forward.outer, width_, inner);
    add_norm(prefix + "final_layer_norm", layer.feed_forward.norm);
  }

  const TensorTable& table_;
  Axis width_;
};

}  // namespace

std::vector<NamedPart> layer_parts(const TensorTable& table, const FeedForwardSizes& feed_forward) {
  PartLister lister(table);
  lister.add_stack("encoder", table.encoder, feed_forward.encoder);
  lister.add_stack("decoder", table.decoder, feed_forward.decoder);
  return std::move(lister.parts);
}

}  // namespace verto::huggingface
