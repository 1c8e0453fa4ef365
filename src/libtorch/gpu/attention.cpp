#include "libtorch/gpu/attention.h"

#include <ATen/ops/constant_pad_nd.h>

#include <algorithm>
#include <cmath>

#include "libtorch/gpu/fixed_batch.h"
#include "libtorch/tensors.h"

namespace verto::libtorch::gpu {
namespace {

// The first pair of each bin, and then the number of pairs.
std::vector<std::int64_t> bin_starts(const data::Batch& batch) {
  const std::int64_t room = std::max<std::int64_t>(bounds_of(batch).longest, 128);
  std::vector<std::int64_t> starts{0};
  for (std::int64_t pair = 0; pair < batch.source.sentences(); ++pair) {
    const auto overflows = [&](const data::PackedSentences& side) {
      return side.offsets[pair + 1] - side.offsets[starts.back()] > room;
    };
    if (overflows(batch.source) || overflows(batch.target)) starts.push_back(pair);
  }
  starts.push_back(batch.source.sentences());
  return starts;
}

struct Bins {
  Grouping grouping;
  at::Tensor pair_of_cell;  // [bins, 1, time, 1]; -1 where the grid holds no row
};

Bins bins_of(const data::PackedSentences& side, const std::vector<std::int64_t>& starts, at::Device device) {
  std::vector<std::int32_t> offsets(starts.size());
  std::ranges::transform(starts, offsets.begin(), [&](std::int64_t pair) { return side.offsets[pair]; });
  std::vector<std::int64_t> pair_of_row;
  for (std::int64_t pair = 0; pair < side.sentences(); ++pair)
    pair_of_row.resize(side.offsets[pair + 1], pair);
  const Grouping grouping(offsets, device);
  return {grouping, grouping.to_grid(index_tensor(pair_of_row, device).unsqueeze(1), 1)
                        .masked_fill(grouping.padding().transpose(2, 3), -1)};
}

// [bins, 1, queries, keys]. A query that is padding sees everything, since seeing nothing gives NaN.
at::Tensor hidden_between(const Bins& queries, const Bins& keys, bool is_causal) {
  at::Tensor visible = queries.pair_of_cell.eq(keys.pair_of_cell.transpose(2, 3));
  if (is_causal) visible = visible.tril();
  return visible.logical_or(queries.pair_of_cell.lt(0)).logical_not();
}

}  // namespace

std::int64_t padded_head(const model::Architecture& architecture) {
  return (architecture.head_width() + 7) / 8 * 8;
}

AttentionFunction fused_attention(const GpuDevice& gpu, const model::Architecture& architecture,
                                  const at::Tensor& source_offsets, const at::Tensor& target_offsets,
                                  std::int64_t longest, double dropout) {
  const Axis width{"width", architecture.attention_width()};
  const Axis heads{"heads", architecture.heads};
  const Axis head{"head", width.size / heads.size};
  const std::int64_t zeros = padded_head(architecture) - head.size;
  return [=, &gpu](Reach reach, const AttentionRows& rows, const model::Site&) {
    const auto by_head = [&](const at::Tensor& values) {
      const Axis tokens{"tokens", values.size(0)};
      const at::Tensor split = reshaped(values, {tokens, width}, {tokens, heads, head});
      return zeros == 0 ? split : at::constant_pad_nd(split, {0, zeros});
    };
    const at::Tensor result =
        gpu.attend({.queries = by_head(rows.queries),
                    .keys = by_head(rows.keys),
                    .values = by_head(rows.values),
                    .query_offsets = reach == Reach::within_source ? source_offsets : target_offsets,
                    .key_offsets = reach == Reach::within_target ? target_offsets : source_offsets,
                    .longest = longest,
                    .scale = 1 / std::sqrt(static_cast<double>(head.size)),
                    .dropout = dropout,
                    .is_causal = reach == Reach::within_target});
    const Axis tokens{"tokens", rows.queries.size(0)};
    return reshaped(zeros == 0 ? result : result.narrow(2, 0, head.size), {tokens, heads, head},
                    {tokens, width});
  };
}

AttentionFunction binned_attention(const data::Batch& batch, std::int64_t heads, double dropout,
                                   at::Device device) {
  const std::vector<std::int64_t> starts = bin_starts(batch);
  const Bins source = bins_of(batch.source, starts, device);
  const Bins target = bins_of(batch.target, starts, device);
  return [=](Reach reach, const AttentionRows& rows, const model::Site&) {
    const Bins& queries = reach == Reach::within_source ? source : target;
    const Bins& keys = reach == Reach::within_target ? target : source;
    return queries.grouping.to_rows(Transformer::attend_fused(
        queries.grouping.to_grid(rows.queries, heads),
        {keys.grouping.to_grid(rows.keys, heads), keys.grouping.to_grid(rows.values, heads)},
        hidden_between(queries, keys, reach == Reach::within_target), dropout,
        rows.bias ? rows.bias(keys.grouping.longest()) : at::Tensor()));
  };
}

}  // namespace verto::libtorch::gpu
