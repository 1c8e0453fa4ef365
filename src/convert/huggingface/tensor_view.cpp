#include "convert/huggingface/tensor_view.h"

namespace verto::convert::huggingface {
void TensorView::read_row(std::int64_t row, std::span<float> values) const {
  model::widen(type, &bytes[row * strides.front() * model::bytes_of(type)], values.first(sizes.back()),
               strides.back());
}

}  // namespace verto::convert::huggingface
