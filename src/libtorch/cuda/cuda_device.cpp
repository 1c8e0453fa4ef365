#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/native/transformers/cuda/sdp_utils.h>
#include <ATen/ops/_flash_attention_forward.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

#include "libtorch/cuda/nccl_links.h"
#include "libtorch/gpu/device.h"

namespace verto::libtorch::gpu {
namespace {

// From this generation on, GPUs have bfloat16 arithmetic and can run flash attention.
bool is_ampere_or_later(c10::DeviceIndex index) {
  return at::cuda::getDeviceProperties(index)->major >= 8;
}

// A launcher that shows each worker only its own GPU leaves a count of 1.
c10::DeviceIndex take_device(const training::Rank& rank) {
  at::globalContext().lazyInitDevice(at::kCUDA);
  const auto index = static_cast<c10::DeviceIndex>(rank.index_on_host % c10::cuda::device_count());
  c10::cuda::set_device(index);
  return index;
}

class CudaDevice : public GpuDevice {
 public:
  explicit CudaDevice(training::Workers& workers) : index_(take_device(workers.rank())), links_(workers) {}

  [[nodiscard]] at::Device device() const override { return {at::kCUDA, index_}; }
  [[nodiscard]] bool has_bfloat16() const override { return is_ampere_or_later(index_); }

  // Only some GPUs have the backward pass for larger heads. LibTorch's other kernel for packed sentences,
  // the memory-efficient one, is of no use: it drops other weights in its backward pass than in its forward.
  [[nodiscard]] bool can_attend(at::ScalarType type, std::int64_t head) const override {
    return type == at::kBFloat16 && head <= 192 && has_bfloat16() && sdp::is_flash_attention_available();
  }

  [[nodiscard]] at::Tensor attend(const PackedAttention& call) const override {
    return std::get<0>(at::_flash_attention_forward(
        call.queries, call.keys, call.values, call.query_offsets, call.key_offsets, call.longest,
        call.longest, call.dropout, call.is_causal, /*return_debug_mask=*/false, call.scale));
  }

  // The default stream cannot be captured, although a graph can be replayed on it.
  [[nodiscard]] std::function<void()> record(const std::function<void()>& work) override {
    const c10::cuda::CUDAStreamGuard on_side_stream(c10::cuda::getStreamFromPool(false, index_));
    c10::cuda::device_synchronize();
    // Handles, workspaces and tables are made on first use, which a capture does not allow.
    for (int warm_up = 0; warm_up < 2; ++warm_up) work();
    c10::cuda::device_synchronize();
    c10::cuda::CUDACachingAllocator::emptyCache();  // the graph allocates from a pool of its own

    const auto graph = std::make_shared<at::cuda::CUDAGraph>();
    // The threads of NCCL and MPI may call CUDA meanwhile.
    graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
    try {
      work();
    } catch (...) {
      graph->capture_end();  // or the stream would stay unusable
      throw;
    }
    graph->capture_end();
    c10::cuda::device_synchronize();
    return [graph] { graph->replay(); };
  }

  [[nodiscard]] bool sum_over_gpus(const at::Tensor& values) override { return links_.sum(values); }

 private:
  c10::DeviceIndex index_;
  NcclLinks links_;
};

}  // namespace

std::unique_ptr<GpuDevice> open_cuda_device(training::Workers& workers) {
  return std::make_unique<CudaDevice>(workers);
}

bool cuda_has_bfloat16() {
  return is_ampere_or_later(0);
}

}  // namespace verto::libtorch::gpu
