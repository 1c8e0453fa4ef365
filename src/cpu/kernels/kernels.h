#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/kernels/dropout.h"
#include "cpu/kernels/matrix_product.h"

namespace verto::cpu {

// What layer normalization keeps of one row for its backward pass.
struct NormalizedRow {
  float* standardized = nullptr;  // [size]: zero mean, unit variance
  float* inverse_deviation = nullptr;
  bool is_centred = true;  // RMSNorm leaves the mean in
};

// The columns of one head, within the rows of one sentence.
struct HeadRows {
  float* first = nullptr;
  std::size_t stride = 0;
};

// One head of one sentence's attention.
struct HeadAttention {
  HeadRows query;  // [queries, head_size]
  HeadRows key;    // [keys, head_size]
  HeadRows value;  // [keys, head_size]
  std::size_t queries = 0;
  std::size_t keys = 0;
  std::size_t head_size = 0;
  bool causal = false;
  DropoutSite dropout;           // token_keys starts at this sentence's first query
  std::size_t first_column = 0;  // of this head within a query's mask: head * keys
  bool scales = true;            // the scores, by one over the root of the head size
  const float* bias = nullptr;   // on the scores, indexed by a key's place less its query's
};

struct HeadGradients {
  HeadRows query;
  HeadRows key;
  HeadRows value;
  float* bias = nullptr;  // if given, it is added to
};

// The floats of working space that either attention kernel needs.
std::size_t attention_scratch_size(std::size_t queries, std::size_t keys, std::size_t head_size);

struct SmoothedTarget {
  std::size_t token = 0;
  float at_target = 1;   // probability given to the right token, besides its even share
  float even_share = 0;  // probability given to each token that is not banned
};

// Single-threaded vector kernels. Most work on one row, so that callers fuse them while the row is in cache.
struct Kernels {
  // sum += scale * values
  void (*add_scaled)(float* sum, const float* values, float scale, std::size_t size);
  // values *= factors
  void (*multiply)(float* values, const float* factors, std::size_t size);
  // out = mask * in; they may be the same row
  void (*drop)(float* out, const float* in, RowMask mask, std::size_t size);
  // stream += mask * (branch + bias)
  void (*add_dropped)(float* stream, const float* branch, const float* bias, RowMask mask, std::size_t size);

  // `out` may be `in`.
  void (*normalize)(float* out, const float* in, const float* gain, const float* bias, float epsilon,
                    const NormalizedRow& kept, std::size_t size);
  // Turns the output's gradient into the input's, in place, and adds to the two parameter gradients.
  void (*normalize_backward)(float* gradient, const float* gain, const NormalizedRow& kept,
                             float* gain_gradient, float* bias_gradient, std::size_t size);

  // values = mask * activation(values + bias). The smooth ones also write the derivative of that to `slope`.
  void (*relu)(float* values, const float* bias, RowMask mask, std::size_t size);
  void (*gelu)(float* values, const float* bias, RowMask mask, float* slope, std::size_t size);
  void (*swish)(float* values, const float* bias, RowMask mask, float* slope, std::size_t size);
  void (*gelu_tanh)(float* values, const float* bias, RowMask mask, float* slope, std::size_t size);
  // ReLU needs no slope: it is `scale` wherever the output is positive.
  void (*relu_backward)(float* gradient, const float* output, float scale, std::size_t size);

  // Replaces `logits` by `weight` times the gradient of the smoothed cross-entropy of logits + bias, and
  // returns the right token's negative log-probability. A banned token has a bias of minus infinity.
  float (*cross_entropy)(float* logits, const float* bias, SmoothedTarget target, float weight,
                         std::size_t size);

  // The same for the mean over two passes, whose logits are [2, size], plus `consistency` times the mean of
  // their two directed KL divergences. `scratch` is [size].
  float (*consistent_cross_entropy)(float* logits, const float* bias, SmoothedTarget target, float weight,
                                    float consistency, float* scratch, std::size_t size);

  // `scratch` holds product_scratch_size floats, and starts on a cache line.
  void (*multiply_matrices)(const MatrixProduct& product, float* scratch);

  void (*attend)(const HeadAttention& head, HeadRows out, float* scratch);
  // Recomputes the attention weights instead of keeping them. Overwrites the three gradients.
  void (*attend_backward)(const HeadAttention& head, HeadRows out_gradient, const HeadGradients& gradients,
                          float* scratch);
};

// The kernels for the widest vectors that this processor has.
const Kernels& kernels();

}  // namespace verto::cpu
