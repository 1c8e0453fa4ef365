#include "convert/huggingface/position_order.h"

#include <algorithm>
#include <set>

#include "model/tensor_table.h"

namespace verto::convert::huggingface {
namespace {

// Only the axes that read or write the residual stream move; heads and feed-forward units stay.
class StreamReorderer {
 public:
  StreamReorderer(const model::TensorTable& table, std::span<float> weights, std::int64_t width)
      : table_(table), weights_(weights), width_(width) {}

  void reorder_stack(const model::Stack& stack) {
    for (const model::Sublayer& sublayer : stack.sublayers) {
      reorder_norm(sublayer.norm);
      for (const model::Linear& projection : sublayer.projections()) reorder(projection.weight);
      reorder(sublayer.output.weight, table_.tensors[sublayer.output.weight].shape.sizes().back());
      if (sublayer.output.bias) reorder(*sublayer.output.bias);
    }
    if (stack.final_norm) reorder_norm(*stack.final_norm);
  }

  // Along the last axis, or along one that has `inner` values in each of its elements.
  void reorder(model::TensorSlot slot, std::int64_t inner = 1) {
    const model::TensorSpec& spec = table_.tensors[slot];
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
  void reorder_norm(const model::Norm& norm) {
    reorder(norm.gain);
    if (norm.bias) reorder(*norm.bias);
  }

  const model::TensorTable& table_;
  std::span<float> weights_;
  std::int64_t width_;
};

}  // namespace

void put_positions_in_halves(model::Model& model) {
  model::Architecture& architecture = model.description.info.architecture;
  if (architecture.position_layout == model::PositionLayout::halves) return;
  architecture.position_layout = model::PositionLayout::halves;
  const model::TensorTable table(architecture);
  StreamReorderer reorderer(table, model.weights, architecture.width);
  for (const model::TensorSlot slot :
       std::set{table.encoder.embedding, table.decoder.embedding, table.output})
    reorderer.reorder(slot);
  reorderer.reorder_stack(table.encoder);
  reorderer.reorder_stack(table.decoder);
}

}  // namespace verto::convert::huggingface
