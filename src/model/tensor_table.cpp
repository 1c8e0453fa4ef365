#include "model/tensor_table.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>

namespace verto::model {
namespace {

std::int64_t aligned_count(const Shape& shape) {
  constexpr std::int64_t alignment = 16;
  return (shape.count() + alignment - 1) / alignment * alignment;
}

// The ranges of the options keep every sum here far below 2^63.
class TableBuilder {
 public:
  TableBuilder(const Architecture& architecture, TensorTable& table)
      : architecture_(architecture), table_(table), width_{"width", architecture.width} {}

  TensorSlot tensor(std::string name, Shape shape, TensorRole role) {
    table_.tensors.push_back({std::move(name), std::move(shape), role, table_.buffer_size});
    table_.buffer_size += aligned_count(table_.tensors.back().shape);
    return table_.tensors.size() - 1;
  }

  TensorSlot embedding(std::string name, std::int64_t vocab) {
    return tensor(std::move(name), {{"vocab", vocab}, width_}, TensorRole::embedding);
  }

  // Tensors are numbered as they are made. Dropout and stored runs depend on that order.
  void add_layers(Stack& stack, const std::string& name, std::size_t count) {
    const std::int64_t heads = architecture_.heads;
    const Axis inner{"feed_forward", architecture_.feed_forward};
    const Axis attention =
        architecture_.head_size > 0 ? Axis{"attention", architecture_.attention_width()} : width_;
    for (std::size_t layer = 0; layer < count; ++layer) {
      const auto add = [&](const char* kind, const char* output, const Axis& body_size, const auto& body) {
        const std::string block = fmt::format("{}.{}.{}", name, layer, kind);
        stack.sublayers.push_back(
            {layer, norm(block), is_pre_norm(), body(block), linear(block + output, width_, body_size)});
      };
      add("self_attention", ".output", attention, [&](const std::string& block) {
        return SelfAttention{linear(block + ".query_key_value", times(3, attention), width_, 3), heads};
      });
      if (stack.side == Side::target) {
        add("cross_attention", ".output", attention, [&](const std::string& block) {
          return CrossAttention{linear(block + ".query", attention, width_),
                                linear(block + ".key_value", times(2, attention), width_, 2), heads};
        });
      }
      add("feed_forward", ".outer", inner, [&](const std::string& block) {
        const bool gated = architecture_.gated;
        return FeedForward{linear(block + ".inner", gated ? times(2, inner) : inner, width_, gated ? 2 : 1),
                           inner.size, architecture_.activation, gated};
      });
    }
    if (is_pre_norm()) stack.final_norm = norm(name);
    if (const std::int64_t rows = architecture_.learned_positions; rows > 0)
      stack.positions = tensor(name + ".positions", {{"positions", rows}, width_}, TensorRole::table);
    if (const std::int64_t rows = architecture_.relative_buckets; rows > 0)
      stack.relative_bias =
          tensor(name + ".relative_bias", {{"buckets", rows}, {"heads", heads}}, TensorRole::table);
    if (architecture_.embedding_norm) stack.embedding_norm = norm(name + ".input");
  }

  void add_adapter(TensorSlot slot, std::int64_t rank) {
    const TensorSpec matrix = table_.tensors[slot];
    const std::int64_t parts = parts_.at(slot);
    const Adapter adapter{
        tensor(matrix.name + ".down", {{"rank", parts * rank}, matrix.shape.axes().back()},
               TensorRole::matrix),
        tensor(matrix.name + ".up", {matrix.shape.axes().front(), {"rank", rank}}, TensorRole::update),
        parts};
    table_.tensors[slot].adapter = adapter;
  }

  void add_new_rows(TensorSlot slot, std::int64_t rows) {
    const Axis count{"rows", std::min(rows, table_.tensors[slot].shape.sizes().front())};
    const TensorSlot update =
        tensor(table_.tensors[slot].name + ".new_rows", {count, width_}, TensorRole::update);
    table_.tensors[slot].new_rows = update;
  }

 private:
  // `parts` projections of the same input are stacked in it.
  Linear linear(const std::string& name, const Axis& out, const Axis& in, std::int64_t parts = 1) {
    Linear linear{tensor(name + ".weight", {out, in}, TensorRole::matrix)};
    if (architecture_.linear_bias) linear.bias = tensor(name + ".bias", {out}, TensorRole::bias);
    parts_[linear.weight] = parts;
    return linear;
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
  std::map<TensorSlot, std::int64_t> parts_;
};

}  // namespace

TensorTable::TensorTable(const Architecture& architecture, const Tuning& tuning) {
  TableBuilder builder(architecture, *this);
  const Tying tying = architecture.tie_embeddings;
  output = builder.embedding("decoder.output", architecture.target_vocab);
  if (architecture.output_bias) {
    output_bias =
        builder.tensor("decoder.output_bias", {{"vocab", architecture.target_vocab}}, TensorRole::bias);
  }
  encoder.embedding = decoder.embedding = output;
  if (tying == Tying::inputs) {
    encoder.embedding = decoder.embedding = builder.embedding(shared_input_name, architecture.target_vocab);
  } else if (tying != Tying::all) {
    encoder.embedding = builder.embedding("encoder.embedding", architecture.source_vocab);
  }
  if (tying == Tying::none)
    decoder.embedding = builder.embedding("decoder.embedding", architecture.target_vocab);
  builder.add_layers(encoder, "encoder", architecture.encoder_layers);
  builder.add_layers(decoder, "decoder", architecture.decoder_layers);
  decoder.output_scale = architecture.output_scale;
  own_tensors = tensors.size();

  const auto is_listed = [&](TensorSlot slot) { return std::ranges::binary_search(tuning.frozen, slot); };
  for (TensorSlot slot = 0; slot < own_tensors && tuning.lora_rank > 0; ++slot) {
    if (is_listed(slot)) continue;
    const std::int64_t new_rows = slot == encoder.embedding ? tuning.new_source_rows : tuning.new_target_rows;
    if (tensors[slot].role == TensorRole::matrix) builder.add_adapter(slot, tuning.lora_rank);
    if (tensors[slot].role == TensorRole::embedding && new_rows > 0) builder.add_new_rows(slot, new_rows);
  }
  for (TensorSlot slot = 0; slot < tensors.size(); ++slot) {
    TensorSpec& spec = tensors[slot];
    if (slot < own_tensors) parameters += spec.shape.count();
    if (slot < own_tensors && (tuning.lora_rank > 0 || is_listed(slot))) continue;
    spec.trained_offset = trained_size;
    trained_size += aligned_count(spec.shape);
    trained_parameters += spec.shape.count();
  }
}

std::vector<TensorSlot> TensorTable::slots(bool trained) const {
  std::vector<TensorSlot> chosen;
  for (TensorSlot slot = 0; slot < tensors.size(); ++slot) {
    if (tensors[slot].trained_offset.has_value() == trained) chosen.push_back(slot);
  }
  return chosen;
}

bool TensorTable::trains_encoder() const {
  const auto is_trained_there = [](const TensorSpec& spec) {
    return spec.trained_offset && spec.name.starts_with("encoder.");
  };
  return tensors[encoder.embedding].trained_offset || tensors[encoder.embedding].new_rows ||
         std::ranges::any_of(tensors, is_trained_there);
}

}  // namespace verto::model
