#include "cpu/engine/forward_pass.h"

#include <algorithm>

namespace verto {
namespace {

FloatRows make_rows(AlignedArray<float>& memory, std::size_t rows, std::size_t columns) {
  // A spare cache line keeps rows of a round length out of each other's cache sets.
  const std::size_t stride = ((columns + widest_panel - 1) / widest_panel * widest_panel) + 16;
  return {memory.reserve(rows * stride), stride};
}

}  // namespace

ForwardPass::ForwardPass(const EngineModel& model)
    : model_(model),
      weights_(model.weights()),
      architecture_(weights_.architecture()),
      kernels_(weights_.kernels()),
      arithmetic_(weights_.arithmetic()),
      width_(architecture_.width),
      share_(model.thread_budget()),
      one_row_(width_) {}

void ForwardPass::encode(std::span<const TokenIds> sources, std::span<float* const> places) {
  while (!sources.empty()) {
    std::size_t count = 0;
    std::size_t tokens = 0;
    while (count < sources.size() && tokens < rows_in_pass) tokens += sources[count++].size();
    encode_together(sources.first(count), places.first(tokens));
    sources = sources.subspan(count);
    places = places.subspan(tokens);
  }
}

void ForwardPass::encode_together(std::span<const TokenIds> sources, std::span<float* const> places) {
  encoder_keys_.resize(places.size());
  std::vector<PassRow> rows;
  rows.reserve(places.size());
  for (const TokenIds& source : sources) {
    const auto sentence = std::span(encoder_keys_).subspan(rows.size(), source.size());
    for (std::size_t position = 0; position < source.size(); ++position)
      rows.push_back({source[position], position, sentence});
  }
  run_stack(weights_.table().encoder, rows);

  std::size_t cache_offset = 0;
  for (const LayerSlots& layer : weights_.table().decoder.layers) {
    project(layer.cross_attention->key_value);
    for (std::size_t row = 0; row < rows_; ++row)
      std::copy_n(projected_[row], 2 * width_, places[row] + cache_offset);
    cache_offset += 2 * width_;
  }
}

void ForwardPass::decode(std::span<const PassRow> rows) {
  run_stack(weights_.table().decoder, rows);
}

FloatRows ForwardPass::logits(std::size_t first, std::size_t count) {
  const PackedMatrix output = weights_.matrix(weights_.table().output);
  const std::byte* panels =
      output.panels + (first / arithmetic_.panel_columns * arithmetic_.panel_bytes(width_));
  projected_ = make_rows(projected_memory_, rows_, count);
  multiply({panels, count, width_}, model_.output_bias() + first, projected_, false);
  return projected_;
}

// Leaves the stack's output packed.
void ForwardPass::run_stack(const StackSlots& stack, std::span<const PassRow> rows) {
  embed(stack.embedding, rows);
  std::size_t cache_offset = 0;
  for (const LayerSlots& layer : stack.layers) {
    attend_to_self(layer, cache_offset, rows);
    if (layer.cross_attention) attend_to_source(*layer.cross_attention, cache_offset, rows);
    feed_forward(layer.feed_forward);
    cache_offset += 2 * width_;
  }
  pack_stream(stack.final_norm ? &*stack.final_norm : nullptr);
}

void ForwardPass::embed(TensorSlot embedding, std::span<const PassRow> rows) {
  rows_ = rows.size();
  stream_ = make_rows(stream_memory_, rows_, width_);
  const auto positions = model_.positions(std::ranges::max(rows, {}, &PassRow::position).position + 1);
  for (std::size_t row = 0; row < rows_; ++row) {
    float* end = std::copy_n(positions->data() + (rows[row].position * width_), width_, stream_[row]);
    std::fill(end, stream_[row + 1], 0.0F);
    if (const auto token = rows[row].token)
      weights_.add_embedding(stream_[row], embedding, *token,
                             static_cast<float>(architecture_.embedding_scale));
  }
}

void ForwardPass::attend_to_self(const LayerSlots& layer, std::size_t cache_offset,
                                 std::span<const PassRow> rows) {
  const SelfAttentionSlots& slots = layer.self_attention;
  begin_block(slots.norm);
  project(slots.query_key_value);
  const bool is_decoder = layer.cross_attention.has_value();
  for (std::size_t row = 0; row < rows_; ++row) {
    float* key_and_value = projected_[row] + width_;
    if (is_decoder) {
      std::copy_n(key_and_value, 2 * width_, rows[row].own_side.back() + cache_offset);
    } else {
      encoder_keys_[row] = key_and_value;
    }
  }
  for (std::size_t row = 0; row < rows_; ++row)
    pack_attention(row, rows[row].own_side, is_decoder ? cache_offset : 0);
  end_block(slots.output, slots.norm);
}

void ForwardPass::attend_to_source(const CrossAttentionSlots& slots, std::size_t cache_offset,
                                   std::span<const PassRow> rows) {
  begin_block(slots.norm);
  project(slots.query);
  for (std::size_t row = 0; row < rows_; ++row) pack_attention(row, rows[row].source, cache_offset);
  end_block(slots.output, slots.norm);
}

void ForwardPass::feed_forward(const FeedForwardSlots& slots) {
  const Activation kind = architecture_.activation;
  const auto activate = kind == Activation::relu   ? kernels_.relu
                        : kind == Activation::gelu ? kernels_.gelu
                                                   : kernels_.swish;
  begin_block(slots.norm);
  project(slots.inner);
  begin_packing(architecture_.feed_forward);
  for (std::size_t row = 0; row < rows_; ++row) {
    activate(projected_[row], packed_depth_);
    pack(row, projected_[row]);
  }
  end_block(slots.outer, slots.norm);
}

void ForwardPass::begin_block(const NormSlots& norm) {
  pack_stream(architecture_.norm == NormPlacement::pre ? &norm : nullptr);
}

void ForwardPass::end_block(const LinearSlots& last, const NormSlots& norm) {
  multiply(weights_.matrix(last.weight), weights_.vector(last.bias), stream_, true);
  if (architecture_.norm == NormPlacement::pre) return;
  for (std::size_t row = 0; row < rows_; ++row) normalize(stream_[row], stream_[row], norm);
}

void ForwardPass::pack_stream(const NormSlots* norm) {
  begin_packing(width_);
  for (std::size_t row = 0; row < rows_; ++row) {
    if (norm != nullptr) normalize(one_row_.data(), stream_[row], *norm);
    pack(row, norm != nullptr ? one_row_.data() : stream_[row]);
  }
}

void ForwardPass::normalize(float* out, const float* in, const NormSlots& norm) const {
  kernels_.normalize(out, in, weights_.vector(norm.gain), weights_.vector(norm.bias),
                     static_cast<float>(architecture_.norm_epsilon), width_);
}

// The query is at the start of the projected row.
void ForwardPass::pack_attention(std::size_t row, std::span<float* const> keys, std::size_t offset) {
  const auto heads = static_cast<std::size_t>(architecture_.heads);
  const RowAttention attention{projected_[row], keys.data(), offset, keys.size(), heads, width_ / heads};
  kernels_.attend(attention, one_row_.data(), attention_scratch_.reserve(heads * attention.scratch_stride()));
  pack(row, one_row_.data());
}

void ForwardPass::begin_packing(std::size_t depth) {
  packed_depth_ = depth;
  tile_bytes_ = arithmetic_.tile_bytes(depth);
  packed_.reserve((rows_ + arithmetic_.tile_rows - 1) / arithmetic_.tile_rows * tile_bytes_);
}

void ForwardPass::pack(std::size_t row, const float* values) {
  arithmetic_.pack_input(packed_.data() + (row / arithmetic_.tile_rows * tile_bytes_),
                         row % arithmetic_.tile_rows, values, packed_depth_);
}

void ForwardPass::project(const LinearSlots& slots) {
  const PackedMatrix matrix = weights_.matrix(slots.weight);
  projected_ = make_rows(projected_memory_, rows_, matrix.columns);
  multiply(matrix, weights_.vector(slots.bias), projected_, false);
}

void ForwardPass::multiply(PackedMatrix matrix, const float* bias, FloatRows out, bool adds) {
  const std::size_t panels = (matrix.columns + arithmetic_.panel_columns - 1) / arithmetic_.panel_columns;
  const std::size_t panel_bytes = arithmetic_.panel_bytes(matrix.depth);
  // A smaller share of the weights would take less time to multiply than to hand over.
  constexpr std::size_t least_share_bytes = 64 << 10;
  const std::size_t shares =
      std::clamp<std::size_t>(panels * panel_bytes / least_share_bytes, 1, share_.threads());
  const auto multiply_share = [&](std::size_t share) {
    const std::size_t first = panels * share / shares;
    const std::size_t column = first * arithmetic_.panel_columns;
    arithmetic_.multiply({.inputs = packed_.data(),
                          .weights = matrix.panels + (first * panel_bytes),
                          .bias = bias + column,
                          .out = out.first + column,
                          .out_stride = out.stride,
                          .rows = rows_,
                          .panels = (panels * (share + 1) / shares) - first,
                          .depth = matrix.depth,
                          .adds = adds});
  };
  if (shares == 1) {
    multiply_share(0);
  } else {
    pool_.run(static_cast<int>(shares), std::cref(multiply_share));
  }
}

}  // namespace verto
