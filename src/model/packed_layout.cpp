#include "model/packed_layout.h"

namespace verto::model {

PackedLayout::PackedLayout(const TensorTable& table, std::size_t rows_in_panel,
                           const std::function<std::size_t(std::size_t)>& panel_bytes)
    : panel_rows(rows_in_panel) {
  for (const TensorSpec& tensor : table.tensors) {
    Place& place = places.emplace_back(Place{.offset = bytes});
    place.depth = tensor.shape.axes().back().size;
    if (tensor.role != TensorRole::matrix && tensor.role != TensorRole::embedding) {
      bytes += round_up(tensor.shape.count(), 32) * sizeof(float);
      continue;
    }
    place.rows = tensor.shape.count() / place.depth;
    place.panel_bytes = panel_bytes(place.depth);
    bytes += round_up(place.rows, panel_rows) / panel_rows * place.panel_bytes;
  }
}

}  // namespace verto::model
