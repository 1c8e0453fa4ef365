#include "model/weight_stream.h"

#include <algorithm>

namespace verto::model {

TensorValues tensor_values(const TensorTable& table, std::span<const float> weights,
                           std::span<const float> trained) {
  if (!weights.empty() || trained.empty())
    require_shape("the buffer of tensors", {{"values", std::ssize(weights)}},
                  {{"values", table.buffer_size}});
  TensorValues values(table.tensors.size());
  for (TensorSlot slot = 0; slot < values.size(); ++slot) {
    const TensorSpec& spec = table.tensors[slot];
    if (!weights.empty()) values[slot] = weights.subspan(spec.offset, spec.shape.count());
    if (!trained.empty() && spec.trained_offset)
      values[slot] = trained.subspan(*spec.trained_offset, spec.shape.count());
  }
  return values;
}

std::int64_t stream_step(const TensorSpec& spec) {
  constexpr std::int64_t values_in_cache = 1 << 15;
  const std::int64_t columns = spec.shape.axes().back().size;
  return std::max<std::int64_t>(values_in_cache / columns, 1) * columns;
}

void merge_update(const TensorTable& table, const TensorValues& values, TensorSlot slot, std::size_t first,
                  std::span<float> rows) {
  const TensorSpec& spec = table.tensors[slot];
  if (spec.new_rows) {
    const std::span<const float> update = values[*spec.new_rows];
    const std::size_t start = spec.shape.count() - update.size();
    for (std::size_t at = std::max(first, start); at < first + rows.size(); ++at)
      rows[at - first] += update[at - start];
  }
  if (!spec.adapter) return;
  const std::size_t out = spec.shape.axes().front().size;
  const std::size_t in = spec.shape.axes().back().size;
  const std::size_t rank = values[spec.adapter->up].size() / out;
  for (std::size_t row = first / in; !rows.empty(); ++row, rows = rows.subspan(in)) {
    const float* down = &values[spec.adapter->down][row * spec.adapter->parts / out * rank * in];
    for (const float factor : values[spec.adapter->up].subspan(row * rank, rank)) {
      for (std::size_t column = 0; column < in; ++column) rows[column] += factor * down[column];
      down += in;
    }
  }
}

WeightStream merged_weights(const TensorTable& table, TensorValues values) {
  return [&table, values = std::move(values)](const TensorSink& sink) {
    std::vector<float> rows;
    for (TensorSlot slot = 0; slot < table.own_tensors; ++slot) {
      const std::size_t step = stream_step(table.tensors[slot]);
      for (std::size_t first = 0; first < values[slot].size(); first += step) {
        const auto part = values[slot].subspan(first, std::min(step, values[slot].size() - first));
        rows.assign(part.begin(), part.end());
        merge_update(table, values, slot, first, rows);
        sink(slot, first, rows);
      }
    }
  };
}

WeightStream stream_of(const Architecture& architecture, std::span<const float> weights) {
  return [table = TensorTable(architecture), weights](const TensorSink& sink) {
    merged_weights(table, tensor_values(table, weights))(sink);
  };
}

}  // namespace verto::model
