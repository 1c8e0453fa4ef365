#include "model/tensor_table.h"

#include <fmt/format.h>

namespace verto::model {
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

  // Tensors are numbered as they are made. Dropout and stored runs depend on that order.
  void add_layers(Stack& stack, const std::string& name, std::size_t count) {
    const std::int64_t heads = architecture_.heads;
    const Axis inner{"feed_forward", architecture_.feed_forward};
    for (std::size_t layer = 0; layer < count; ++layer) {
      const auto add = [&](const char* kind, const char* output, const Axis& body_size, const auto& body) {
        const std::string block = fmt::format("{}.{}.{}", name, layer, kind);
        stack.sublayers.push_back(
            {layer, norm(block), is_pre_norm(), body(block), linear(block + output, width_, body_size)});
      };
      add("self_attention", ".output", width_, [&](const std::string& block) {
        return SelfAttention{linear(block + ".query_key_value", times(3, width_), width_), heads};
      });
      if (stack.side == Side::target) {
        add("cross_attention", ".output", width_, [&](const std::string& block) {
          return CrossAttention{linear(block + ".query", width_, width_),
                                linear(block + ".key_value", times(2, width_), width_), heads};
        });
      }
      add("feed_forward", ".outer", inner, [&](const std::string& block) {
        const bool gated = architecture_.gated;
        return FeedForward{linear(block + ".inner", gated ? times(2, inner) : inner, width_), inner.size,
                           architecture_.activation, gated};
      });
    }
    if (is_pre_norm()) stack.final_norm = norm(name);
  }

 private:
  Linear linear(const std::string& name, const Axis& out, const Axis& in) {
    return {tensor(name + ".weight", {out, in}, TensorRole::matrix),
            tensor(name + ".bias", {out}, TensorRole::bias)};
  }

  Norm norm(const std::string& owner) {
    Norm norm{architecture_.norm_type,
              tensor(owner + ".norm.gain", {width_}, TensorRole::gain),
              {},
              architecture_.norm_epsilon};
    if (norm.type == NormType::layer) norm.bias = tensor(owner + ".norm.bias", {width_}, TensorRole::bias);
    return norm;
  }

  static Axis times(int factor, const Axis& axis) {
    return {fmt::format("{}*{}", factor, axis.name), factor * axis.size};
  }
  [[nodiscard]] bool is_pre_norm() const { return architecture_.norm == NormPlacement::pre; }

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
  builder.add_layers(encoder, "encoder", architecture.encoder_layers);
  builder.add_layers(decoder, "decoder", architecture.decoder_layers);
}

}  // namespace verto::model
