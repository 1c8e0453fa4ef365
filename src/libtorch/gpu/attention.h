#pragma once

#include "libtorch/gpu/device.h"
#include "libtorch/transformer.h"

namespace verto::libtorch::gpu {

// The size at which the GPU sees a head: zeros make it up to a multiple of 8.
std::int64_t padded_head(const model::Architecture& architecture);

// Attention through the GPU's fused kernel. The offsets are read on the device, when the kernel runs.
AttentionFunction fused_attention(const GpuDevice& gpu, const model::Architecture& architecture,
                                  const at::Tensor& source_offsets, const at::Tensor& target_offsets,
                                  std::int64_t longest, double dropout);

// Attention in any precision and for any head. Neighbouring pairs share a row of the grid, with a mask
// between them, so that one long sentence does not pad all the others.
AttentionFunction binned_attention(const data::Batch& batch, std::int64_t heads, double dropout,
                                   at::Device device);

}  // namespace verto::libtorch::gpu
