#pragma once

#include <cstdint>

namespace verto::pipeline {

// The bytes of the smallest GPU that this process may use; 0 if there is none, or the build has no CUDA.
// It asks NVIDIA's driver, and does not load LibTorch.
std::int64_t usable_gpu_memory();

}  // namespace verto::pipeline
