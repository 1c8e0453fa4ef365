#pragma once

#include <cstddef>

namespace verto::cpu {

// A packed block of the right factor is 256 kB: half of the smallest second-level cache in common use.
inline constexpr std::size_t product_block_depth = 256;
inline constexpr std::size_t product_block_columns = 256;
inline constexpr std::size_t product_block_rows = 48;
// Beside that block lie some rows of the left factor or, while it is packed, one of its panels of up to 64
// columns.
inline constexpr std::size_t product_scratch_size = product_block_depth * (product_block_columns + 64);

// A row-major matrix, or the transpose of one.
struct ProductFactor {
  const float* first = nullptr;
  std::size_t stride = 0;
  bool is_transposed = false;

  [[nodiscard]] const float* at(std::size_t row, std::size_t column) const {
    return first + (is_transposed ? (column * stride) + row : (row * stride) + column);
  }
};

// out[rows, columns] (+)= left[rows, depth] right[depth, columns]
struct MatrixProduct {
  float* out = nullptr;
  std::size_t out_stride = 0;
  ProductFactor left;
  ProductFactor right;
  std::size_t rows = 0;
  std::size_t depth = 0;
  std::size_t columns = 0;
  bool adds = false;

  // A rectangle of the output. Its values are the same bits as in the whole.
  [[nodiscard]] MatrixProduct part(std::size_t top, std::size_t height, std::size_t first_column,
                                   std::size_t width) const {
    MatrixProduct part = *this;
    part.out += (top * out_stride) + first_column;
    part.left.first = left.at(top, 0);
    part.right.first = right.at(0, first_column);
    part.rows = height;
    part.columns = width;
    return part;
  }

  // The sum over `count` places of the depth.
  [[nodiscard]] MatrixProduct terms(std::size_t first, std::size_t count) const {
    MatrixProduct part = *this;
    part.left.first = left.at(0, first);
    part.right.first = right.at(first, 0);
    part.depth = count;
    return part;
  }
};

}  // namespace verto::cpu
