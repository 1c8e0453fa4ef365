#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <functional>
#include "common/spin_pool.h"
#include "cpu/engine/aligned_array.h"
#include "cpu/engine/model.h"
#include "model/positions.h"

namespace verto::cpu {

// Up to this many rows go through the model together, which keeps their activations in cache.
inline constexpr std::size_t rows_in_pass = 128;

// One token on its way through a stack. The pointers are to a token's place in the AttentionCache.
struct PassRow {
  std::optional<TokenId> token;  // unset: a zero embedding
  std::size_t position = 0;
  std::span<float* const> own_side;  // what self-attention sees; in the decoder, the last is this token's
  std::span<float* const> source;
};

// Rows of floats with room for whole panels.
struct FloatRows {
  float* first = nullptr;
  std::size_t stride = 0;

  [[nodiscard]] float* operator[](std::size_t row) const { return first + (row * stride); }
};

// Is shown one token's cross-attention in one layer: [heads, source tokens].
using AttentionWatcher = std::function<void(std::size_t layer, std::size_t position, FloatRows weights)>;

// The Transformer's arithmetic, with one thread's working memory.
class ForwardPass {
 public:
  explicit ForwardPass(const EngineModel& model);

  // Writes the keys and values that each decoder layer reads of each token. `places` is [all tokens].
  void encode(std::span<const TokenIds> sources, std::span<float* const> places);

  // Writes each row's own keys and values, and keeps its final state. A row may attend to others of the call.
  void decode(std::span<const PassRow> rows, const AttentionWatcher& watcher = {});

  // [rows of the last decode(), count]. `first` is a multiple of widest_panel.
  FloatRows logits(std::size_t first, std::size_t count);
  // [ids], for one of those rows. The model has a shortlist.
  const float* listed_logits(std::size_t row, std::span<const TokenId> ids);

  // From the first of these on, the rows give only estimates by the model's first pass, and listed logits.
  void begin_estimates();
  FloatRows estimates(std::size_t first, std::size_t count);

 private:
  void encode_together(std::span<const TokenIds> sources, std::span<float* const> places);
  void run_stack(const model::Stack& stack, std::span<const PassRow> rows,
                 const AttentionWatcher& watcher = {});
  void embed(const model::Stack& stack, std::span<const PassRow> rows);
  const model::BiasByDistance* relative_bias(const model::Stack& stack,
                                             std::span<const PassRow> rows);  // null if it has none

  // Each of these takes the sublayer's input packed, and leaves that of its last linear map so.
  void attend_to_self(const model::SelfAttention& body, const model::BiasByDistance* bias,
                      std::optional<std::size_t> cache_offset, std::span<const PassRow> rows);
  void attend_to_source(const model::CrossAttention& body, std::size_t layer, std::span<const PassRow> rows,
                        const AttentionWatcher& watcher);
  void feed_forward(const model::FeedForward& body);

  void pack_stream(const model::Norm* norm);
  void normalize(float* out, const float* in, const model::Norm& norm) const;
  // Returns the weights of that row.
  FloatRows pack_attention(std::size_t row, std::span<float* const> keys, std::size_t offset,
                           const float* bias = nullptr, std::size_t bias_stride = 0);
  void begin_packing(std::size_t depth);
  void pack(std::size_t row, const float* values);
  void project(const model::Linear& slots);
  FloatRows project(PackedMatrix matrix, const float* bias, std::size_t first, std::size_t count);
  void multiply(PackedMatrix matrix, const float* bias, FloatRows out, bool adds);

  const EngineModel& model_;
  const EngineWeights& weights_;
  const model::Architecture& architecture_;
  const InferenceKernels& kernels_;
  const Arithmetic& arithmetic_;
  std::size_t width_;
  std::size_t attention_width_;
  ThreadShare share_;
  SpinPool pool_;

  std::size_t rows_ = 0;
  FloatRows stream_;     // [rows, width]
  FloatRows projected_;  // what the last product gave
  std::size_t packed_depth_ = 0;
  std::size_t tile_bytes_ = 0;

  AlignedArray<float> stream_memory_;
  AlignedArray<float> projected_memory_;
  AlignedArray<std::byte> packed_;  // the next product's inputs
  AlignedArray<float> one_row_;
  AlignedArray<std::byte> one_tile_;
  AlignedArray<float> attention_scratch_;
  std::vector<float*> encoder_keys_;                      // [rows], into projected_
  std::array<model::BiasByDistance, 2> relative_biases_;  // by side; they grow on demand
};

}  // namespace verto::cpu
