#include "model/tensor_table.h"

#include <fmt/format.h>

namespace verto {
namespace {

// The ranges of the options keep every sum here far below 2^63.
class TableBuilder {
 public:
  TableBuilder(const Architecture& architecture, TensorTable& table)
      : architecture_(architecture), table_(table), width_{"width", architecture.width} {}

  TensorSlot tensor(std::string name, Shape shape, TensorRole role) {
    constexpr std::int64_t alignment = 16;
    const std::int64_t count = shape.count();
    table_.tensors.push_back({std::move(name), std::move(shape), role, table_.buffer_size});
    table_.parameters += count;
    table_.buffer_size += (count + alignment - 1) / alignment * alignment;
    return table_.tensors.size() - 1;
  }

  TensorSlot embedding(std::string name, std::int64_t vocab) {
    return tensor(std::move(name), {{"vocab", vocab}, width_}, TensorRole::embedding);
  }

  void add_layers(StackSlots& stack, const std::string& name, std::int64_t count, bool attends_to_source) {
    for (std::int64_t index = 0; index < count; ++index) {
      stack.layers.push_back(layer(fmt::format("{}.{}", name, index), attends_to_source));
    }
    if (architecture_.norm == NormPlacement::pre) stack.final_norm = norm(name);
  }

 private:
  LinearSlots linear(const std::string& name, const Axis& out, const Axis& in) {
    return {tensor(name + ".weight", {out, in}, TensorRole::matrix),
            tensor(name + ".bias", {out}, TensorRole::bias)};
  }

  NormSlots norm(const std::string& owner) {
    return {tensor(owner + ".norm.gain", {width_}, TensorRole::gain),
            tensor(owner + ".norm.bias", {width_}, TensorRole::bias)};
  }

  LayerSlots layer(const std::string& name, bool attends_to_source) {
    LayerSlots slots;
    const std::string self = name + ".self_attention";
    slots.self_attention = {norm(self),
                            linear(self + ".query_key_value", {"3*width", 3 * width_.size}, width_),
                            linear(self + ".output", width_, width_)};
    if (attends_to_source) {
      const std::string cross = name + ".cross_attention";
      slots.cross_attention = {norm(cross), linear(cross + ".query", width_, width_),
                               linear(cross + ".key_value", {"2*width", 2 * width_.size}, width_),
                               linear(cross + ".output", width_, width_)};
    }
    const std::string block = name + ".feed_forward";
    const Axis inner{"feed_forward", architecture_.feed_forward};
    slots.feed_forward = {norm(block), linear(block + ".inner", inner, width_),
                          linear(block + ".outer", width_, inner)};
    return slots;
  }

  const Architecture& architecture_;
  TensorTable& table_;
  Axis width_;
};

}  // namespace

TensorTable::TensorTable(const Architecture& architecture) {
  TableBuilder builder(architecture, *this);
  const Tying tying = architecture.tie_embeddings;
  output = builder.embedding("decoder.output", architecture.target_vocab);
  if (architecture.output_bias) {
    output_bias =
        builder.tensor("decoder.output_bias", {{"vocab", architecture.target_vocab}}, TensorRole::bias);
  }
  encoder.embedding =
      tying == Tying::all ? output : builder.embedding("encoder.embedding", architecture.source_vocab);
  decoder.embedding =
      tying != Tying::none ? output : builder.embedding("decoder.embedding", architecture.target_vocab);
  builder.add_layers(encoder, "encoder", architecture.encoder_layers, false);
  builder.add_layers(decoder, "decoder", architecture.decoder_layers, true);
}

}  // namespace verto
