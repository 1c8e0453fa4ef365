#include "convert/huggingface/tensor_names.h"

#include <fmt/format.h>

namespace verto::convert::huggingface {
namespace {

class PartLister {
 public:
  explicit PartLister(const model::TensorTable& table)
      : table_(table), width_(table.tensors[table.output].shape.axes().back()) {}

  void add_stack(const std::string& name, const model::Stack& stack, std::int64_t feed_forward) {
    for (const model::Sublayer& sublayer : stack.sublayers)
      add_sublayer(fmt::format("{}.layers.{}.", name, sublayer.layer), sublayer,
                   {"feed_forward", feed_forward});
    if (stack.final_norm) add_norm(name + ".layer_norm", *stack.final_norm);
  }

  std::vector<NamedPart> parts;

 private:
  void add(std::string name, Shape shape, model::TensorSlot slot, std::int64_t first_row = 0) {
    const model::TensorSpec& whole = table_.tensors[slot];
    const std::int64_t stride = whole.role == model::TensorRole::matrix ? whole.shape.sizes().back() : 1;
    parts.push_back(
        {{std::move(name), std::move(shape), whole.role, whole.offset + (first_row * stride)}, stride});
  }

  void add_norm(const std::string& name, const model::Norm& norm) {
    add(name + ".weight", {width_}, norm.gain);
    add(name + ".bias", {width_}, *norm.bias);
  }

  void add_linear(const std::string& name, const model::Linear& linear, const Axis& out, const Axis& in,
                  std::int64_t first_row = 0) {
    add(name + ".weight", {out, in}, linear.weight, first_row);
    add(name + ".bias", {out}, linear.bias, first_row);
  }

  // Verto stacks projections that read the same input.
  void add_projections(const std::string& owner, const model::Linear& stacked,
                       const std::vector<std::string>& names) {
    for (std::int64_t index = 0; index < std::ssize(names); ++index)
      add_linear(fmt::format("{}.{}_proj", owner, names[index]), stacked, width_, width_,
                 index * width_.size);
  }

  void add_sublayer(const std::string& prefix, const model::Sublayer& sublayer, const Axis& inner) {
    const auto end_attention = [&](const std::string& name) {
      add_projections(name, sublayer.output, {"out"});
      add_norm(name + "_layer_norm", sublayer.norm);
    };
    sublayer.visit(
        [&](const model::SelfAttention& body) {
          add_projections(prefix + "self_attn", body.query_key_value, {"q", "k", "v"});
          end_attention(prefix + "self_attn");
        },
        [&](const model::CrossAttention& body) {
          add_projections(prefix + "encoder_attn", body.query, {"q"});
          add_projections(prefix + "encoder_attn", body.key_value, {"k", "v"});
          end_attention(prefix + "encoder_attn");
        },
        [&](const model::FeedForward& body) {
          add_linear(prefix + "fc1", body.inner, inner, width_);
          add_linear(prefix + "fc2", sublayer.output, width_, inner);
          add_norm(prefix + "final_layer_norm", sublayer.norm);
        });
  }

  const model::TensorTable& table_;
  Axis width_;
};

}  // namespace

std::vector<NamedPart> layer_parts(const model::TensorTable& table, const FeedForwardSizes& feed_forward) {
  PartLister lister(table);
  lister.add_stack("encoder", table.encoder, feed_forward.encoder);
  lister.add_stack("decoder", table.decoder, feed_forward.decoder);
  return std::move(lister.parts);
}

}  // namespace verto::convert::huggingface
