// Attention within one sentence, where the products are too small for a matrix library to pay.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_ATTENTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_ATTENTION_INL_H
#undef VERTO_KERNELS_ATTENTION_INL_H
#else
#define VERTO_KERNELS_ATTENTION_INL_H
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "cpu/kernels/elementwise-inl.h"
#include "cpu/kernels/matrix_product-inl.h"
#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

// A left factor, read one value at a time, so that either of its axes may be the contiguous one.
struct Factor {
  const float* first;
  std::size_t row_stride;
  std::size_t depth_stride;
};

HWY_INLINE Factor as_is(HeadRows rows) {
  return {rows.first, rows.stride, 1};
}

HWY_INLINE Factor transposed(HeadRows rows) {
  return {rows.first, 1, rows.stride};
}

// out[rows, columns] = scale * left[rows, depth] right[depth, columns]
inline void small_product(HeadRows out, Factor left, HeadRows right, std::size_t rows, std::size_t depth,
                          std::size_t columns, float scale) {
  constexpr std::size_t tile = 8;  // independent sums enough to hide the latency of a multiply-add
  for (std::size_t top = 0; top < rows; top += tile) {
    // A short last tile repeats its last row, which costs less than a second loop would.
    std::array<std::size_t, tile> row{};
    std::array<const float*, tile> factors{};
    for (std::size_t i = 0; i < tile; ++i) {
      row[i] = std::min(top + i, rows - 1);
      factors[i] = left.first + (row[i] * left.row_stride);
    }
    for_vectors(columns, [&](auto part) HWY_ATTR {
      std::array<Vector, tile> sums;
      sums.fill(splat(0));
      for (std::size_t k = 0; k < depth; ++k) {
        const Vector values = part.load(right.first + (k * right.stride));
#pragma GCC unroll 8
        for (std::size_t i = 0; i < tile; ++i) {
          sums[i] = hn::MulAdd(splat(factors[i][k * left.depth_stride]), values, sums[i]);
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < tile; ++i) {
        part.store(hn::Mul(sums[i], splat(scale)), out.first + (row[i] * out.stride));
      }
    });
  }
}

// The working space of one head. Rows are padded to whole vectors.
struct AttentionScratch {
  AttentionScratch(const HeadAttention& head, float* space)
      : columns(hwy::RoundUpTo(head.keys, hn::Lanes(Floats()))),
        turned{space, columns},
        weights{turned.first + (head.head_size * columns), columns},
        gradients{weights.first + (head.queries * columns), columns} {}

  std::size_t columns;
  HeadRows turned;     // [head_size, keys]
  HeadRows weights;    // [queries, keys]
  HeadRows gradients;  // [queries, keys]
};

// out[queries, keys] = scale * per_query[queries, head_size] per_key[keys, head_size]^T
inline void all_dot_products(HeadRows out, HeadRows per_query, HeadRows per_key, const HeadAttention& head,
                             const AttentionScratch& scratch, float scale) {
  std::fill_n(scratch.turned.first, head.head_size * scratch.columns, 0.0F);
  transpose(scratch.turned.first, scratch.columns, per_key.first, per_key.stride, head.keys, head.head_size);
  small_product(out, as_is(per_query), scratch.turned, head.queries, head.head_size, scratch.columns, scale);
}

HWY_INLINE float score_scale(const HeadAttention& head) {
  return head.scales ? 1 / std::sqrt(static_cast<float>(head.head_size)) : 1;
}

HWY_INLINE RowMask mask_of_query(const HeadAttention& head, std::size_t query) {
  RowMask mask = head.dropout.of_token(static_cast<std::int64_t>(query));
  mask.key += static_cast<std::uint32_t>(head.first_column) * dropout_column_step;
  return mask;
}

// Fills scratch.weights with the softmax of the scores, before dropout. Hidden keys get zero.
inline void attention_weights(const HeadAttention& head, const AttentionScratch& scratch) {
  all_dot_products(scratch.weights, head.query, head.key, head, scratch, score_scale(head));
  for (std::size_t query = 0; head.bias != nullptr && query < head.queries; ++query)
    add_scaled(scratch.weights.first + (query * scratch.columns), head.bias - query, 1, head.keys);
  // A row is often one vector, and each step waits for the last. Step by step over all rows, the waits
  // overlap.
  const auto for_rows = [&](const auto& body) HWY_ATTR {
    for (std::size_t query = 0; query < head.queries; ++query) {
      body(scratch.weights.first + (query * scratch.columns), head.causal ? query + 1 : head.keys);
    }
  };
  for_rows([&](float* row, std::size_t seen) HWY_ATTR {
    const auto scores = [&](auto part) HWY_ATTR {
      const auto is_seen = hn::FirstN(Floats(), seen - std::min(seen, part.column));
      return hn::IfThenElse(is_seen, part.load(row), splat(minus_infinity));
    };
    Vector largest = splat(minus_infinity);
    for_vectors(scratch.columns, [&](auto part) HWY_ATTR { largest = hn::Max(largest, scores(part)); });
    largest = hn::MaxOfLanes(Floats(), largest);
    for_vectors(scratch.columns,
                [&](auto part) HWY_ATTR { part.store(hn::Sub(scores(part), largest), row); });
  });
  for_vectors(head.queries * scratch.columns, [&](auto part) HWY_ATTR {
    part.store(exp_of_negative(part.load(scratch.weights.first)), scratch.weights.first);
  });
  for_rows([&](float* row, std::size_t /*seen*/) HWY_ATTR {
    Vector sum = splat(0);
    for_vectors(scratch.columns, [&](auto part) HWY_ATTR { sum = hn::Add(sum, part.load(row)); });
    const Vector share = splat(1 / sum_of(sum));
    for_vectors(scratch.columns,
                [&](auto part) HWY_ATTR { part.store(hn::Mul(part.load(row), share), row); });
  });
}

inline void attend(const HeadAttention& head, HeadRows out, float* space) {
  const AttentionScratch scratch(head, space);
  attention_weights(head, scratch);
  for (std::size_t query = 0; query < head.queries; ++query) {
    float* row = scratch.weights.first + (query * scratch.columns);
    drop(row, row, mask_of_query(head, query), scratch.columns);
  }
  small_product(out, as_is(scratch.weights), head.value, head.queries, head.keys, head.head_size, 1);
}

inline void attend_backward(const HeadAttention& head, HeadRows out_gradient, const HeadGradients& gradients,
                            float* space) {
  const AttentionScratch scratch(head, space);
  attention_weights(head, scratch);
  all_dot_products(scratch.gradients, out_gradient, head.value, head, scratch, 1);
  for (std::size_t query = 0; query < head.queries; ++query) {
    float* weights = scratch.weights.first + (query * scratch.columns);
    float* gradient = scratch.gradients.first + (query * scratch.columns);
    const RowMask mask = mask_of_query(head, query);
    drop(gradient, gradient, mask, scratch.columns);
    Vector weighted = splat(0);
    for_vectors(scratch.columns, [&](auto part) HWY_ATTR {
      weighted = hn::MulAdd(part.load(weights), part.load(gradient), weighted);
    });
    const Vector mean = splat(sum_of(weighted));
    for_vectors(scratch.columns, [&](auto part) HWY_ATTR {
      part.store(hn::Mul(part.load(weights), hn::Sub(part.load(gradient), mean)), gradient);
    });
    if (gradients.bias != nullptr) add_scaled(gradients.bias - query, gradient, 1, head.keys);
    drop(weights, weights, mask, scratch.columns);
  }
  const float scale = score_scale(head);
  small_product(gradients.value, transposed(scratch.weights), out_gradient, head.keys, head.queries,
                head.head_size, 1);
  small_product(gradients.query, as_is(scratch.gradients), head.key, head.queries, head.keys, head.head_size,
                scale);
  small_product(gradients.key, transposed(scratch.gradients), head.query, head.keys, head.queries,
                head.head_size, scale);
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
