#pragma once

#include <cstddef>
#include <functional>
#include <vector>
#include "model/tensor_table.h"

namespace verto::model {

// Where a model's tensors lie in one block of memory, as the CPU engine reads them. A matrix or an embedding
// is cut into panels of a few rows. Any other tensor is float32, followed by zeros up to a multiple of 32
// values.
struct PackedLayout {
  struct Place {
    std::size_t offset = 0;
    std::size_t rows = 0;  // 0 for a tensor that is not in panels
    std::size_t depth = 0;
    std::size_t panel_bytes = 0;
  };

  PackedLayout(const TensorTable& table, std::size_t rows_in_panel,
               const std::function<std::size_t(std::size_t depth)>& panel_bytes);

  // The offset of the panel that holds this row.
  [[nodiscard]] std::size_t panel_of(TensorSlot slot, std::size_t row) const {
    return places[slot].offset + (row / panel_rows * places[slot].panel_bytes);
  }

  std::size_t panel_rows;
  std::vector<Place> places;  // by slot
  std::size_t bytes = 0;
};

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

}  // namespace verto::model
