#include "convert/huggingface/position_order.h"

#include <algorithm>
#include <set>

#include "model/tensor_table.h"

namespace verto::huggingface {
namespace {

// Only the axes that read or write the residual stream move; heads and feed-forward units stay.
class StreamReorderer {
 public:
  StreamReorderer(const TensorTable& table, std::span<float> weights, std::int64_t width)
      : table_(table), weights_(weights), width_(width) {}

  void reorder_stack(const StackSlots& stack) {
    for (const LayerSlots& layer : stack.layers) {
      reorder_block(layer.self_attention.norm, layer.self_attention.query_key_value,
                    layer.self_attention.output);
      reorder_block(layer.feed_forward.norm, layer.feed_forward.inner, layer.feed_forward.outer);
      if (const auto& cross = layer.cross_attention) {
        reorder_block(cross->norm, cross->query, cross->output);
        reorder(cross->key_value.weight);
      }
    }
    if (stack.final_norm) {
      reorder(stack.final_norm->gain);
      reorder(stack.final_norm->bias);
    }
  }

  // Along the last axis, or along one that has `inner` values in each of its elements.
  void reorder(TensorSlot slot, std::int64_t inner = 1) {
    const TensorSpec& spec = table_.tensors[slot];
    std::vector<float> before(width_ * inner);
    for (std::int64_t done = 0; done < spec.shape.count(); done += std::ssize(before)) {
      float* const values = &weights_[spec.offset + done];
      std::copy_n(values, before.size(), before.begin());
      for (std::int64_t from = 0; from < width_; ++from) {
        const std::int64_t to = (from / 2) + (from % 2 == 0 ? 0 : (width_ + 1) / 2);
        std::copy_n(&before[from * inner], inner, values + (to * inner));
      }
    }
  }

 private:
  void reorder_block(const NormSlots& norm, const LinearSlots& reading, const LinearSlots& writing) {
    for (const TensorSlot slot : {norm.gain, norm.bias, reading.weight, writing.bias}) reorder(slot);
    reorder(writing.weight, table_.tensors[writing.weight].shape.sizes().back());
  }

  const TensorTable& table_;
  std::span<float> weights_;
  std::int64_t width_;
};

}  // namespace

void put_positions_in_halves(Model& model) {
  Architecture& architecture = model.description.info.architecture;
  if (architecture.position_layout == PositionLayout::halves) return;
  architecture.position_layout = PositionLayout::halves;
  const TensorTable table(architecture);
  StreamReorderer reorderer(table, model.weights, architecture.width);
  for (const TensorSlot slot : std::set{table.encoder.embedding, table.decoder.embedding, table.output})
    reorderer.reorder(slot);
  reorderer.reorder_stack(table.encoder);
  reorderer.reorder_stack(table.decoder);
}

}  // namespace verto::huggingface
