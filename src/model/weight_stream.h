#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/tensor_table.h"

namespace verto::model {

// Receives whole rows of a tensor, from its value number `first` on. A tensor of one axis is one row.
using TensorSink = std::function<void(TensorSlot slot, std::size_t first, std::span<const float> values)>;

// Hands tensors to a sink a few rows at a time, so that a large model need never be whole in memory.
using WeightStream = std::function<void(const TensorSink&)>;

// Views of each tensor, by slot.
using TensorValues = std::vector<std::span<const float>>;

// `weights` is [buffer_size]. Trained tensors are taken from `trained`, [trained_size], if that is given.
TensorValues tensor_values(const TensorTable& table, std::span<const float> weights,
                           std::span<const float> trained = {});

// How many values to hand over at once: whole rows, which stay in cache.
std::int64_t stream_step(const TensorSpec& spec);

// Adds what a tuning has learnt, which `values` holds, to some rows of a frozen tensor.
void merge_update(const TensorTable& table, const TensorValues& values, TensorSlot slot, std::size_t first,
                  std::span<float> rows);

// The model's own tensors in order, with any tuning merged in. The result refers to the table and the values.
WeightStream merged_weights(const TensorTable& table, TensorValues values);

// The same for a flat buffer without a tuning. The result refers to `weights`.
WeightStream stream_of(const Architecture& architecture, std::span<const float> weights);

}  // namespace verto::model
