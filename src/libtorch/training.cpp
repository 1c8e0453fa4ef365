#include "libtorch/training.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <array>
#include <cmath>

#include "common/huge_pages.h"
#include "cpu/training/pass.h"
#include "libtorch/autograd_pass.h"
#include "libtorch/cpu_runtime.h"
#include "libtorch/runtime.h"
#include "libtorch/tensors.h"

namespace verto::libtorch {
namespace {

FlatTensors zeroed_tensors(const model::TensorTable& table, at::Device device) {
  const auto zeros = [&](std::int64_t size) {
    const at::Tensor values = at::empty({size}, at::TensorOptions(at::kFloat).device(device));
    if (device.is_cpu()) prefer_huge_pages(values.data_ptr(), values.nbytes());
    return values.zero_();
  };
  return {zeros(table.buffer_size), zeros(table.trained_size), zeros(table.trained_size),
          zeros(table.trained_size)};
}

std::span<float> values_of(const at::Tensor& host) {
  if (!host.defined()) return {};
  return {host.data_ptr<float>(), static_cast<std::size_t>(host.numel())};
}

}  // namespace

TorchTraining::TorchTraining(const model::Architecture& architecture, const model::Objective& objective,
                             const training::AdamSettings& adam, const model::Placement& placement,
                             training::Workers& workers, const model::Tuning& tuning)
    : TorchTraining(
          architecture, adam, nullptr,
          training_type(placement.precision.value_or(model::Precision::float32), processor_has_bfloat16()),
          placement.threads, workers, tuning) {
  const auto use = [this](const auto& pass) {
    accumulate_ = [pass](const data::Batch& batch, double weight, std::int64_t step) {
      return pass->accumulate(batch, weight, step);
    };
  };
  if (cpu::Pass::supports(architecture)) {
    use(std::make_shared<cpu::Pass>(
        architecture, objective, values_of(tensors_.weights), values_of(tensors_.gradients),
        cpu::Multiplier{lend_runtime(), placement.precision.value_or(model::Precision::float32)}, tuning));
  } else {
    use(std::make_shared<AutogradPass>(architecture, objective, tensors_.weights, tensors_.gradients,
                                       tuning));
  }
}

TorchTraining::TorchTraining(const model::Architecture& architecture, const training::AdamSettings& adam,
                             const gpu::GpuDevice* gpu, at::ScalarType product_type, int threads,
                             training::Workers& workers, const model::Tuning& tuning)
    : threads_(threads),
      workers_(workers),
      table_(architecture, tuning),
      tensors_(zeroed_tensors(table_, gpu == nullptr ? at::kCPU : gpu->device())),
      optimizer_(table_, tensors_, adam, product_type),
      inference_(architecture, tensor_views(table_, tensors_.weights), threads_, tuning, gpu) {
  if (adam.average_decay > 0 && workers.rank().is_first())
    average_.emplace(architecture, tuning, tensors_.weights, adam.average_decay, threads_, gpu);
}

training::Gradient TorchTraining::compute_gradient(const data::Update& update, std::int64_t step) {
  return in_libtorch(threads_, [&] {
    tensors_.gradients.zero_();
    double loss = 0;
    for (const data::Batch& batch : update.batches) {
      loss += accumulate_(batch, 1 / static_cast<double>(update.target_tokens), step);
    }

    workers_.sum(values_of(tensors_.gradients));
    // All take the first worker's norm, since another's may round differently and clip differently.
    std::array stats{loss, 0.0};
    if (workers_.rank().is_first())
      stats[1] = std::sqrt(tensors_.gradients.dot(tensors_.gradients).item<double>());
    workers_.sum(stats);
    return training::Gradient{.loss = stats[0], .norm = stats[1]};
  });
}

void TorchTraining::apply_gradient(double scale, double learning_rate, std::int64_t update_number) {
  in_libtorch(threads_, [&] {
    optimizer_.step(scale, learning_rate, update_number);
    if (average_) average_->follow(update_number);
  });
}

const search::InferenceBackend& TorchTraining::outcome() const {
  return average_ ? average_->inference() : inference();
}

std::shared_ptr<void> TorchTraining::reserve(std::int64_t bytes) const {
  return in_libtorch(threads_, [&] {
    return std::make_shared<at::Tensor>(at::zeros({bytes}, tensors_.weights.options().dtype(at::kByte)));
  });
}

// On the CPU, cpu() is the tensor itself and copying it back does nothing.
void TorchTraining::write_tensors(const std::function<void(const training::TrainingTensors<float>&)>& write) {
  in_libtorch(threads_, [&] {
    const at::Tensor weights = tensors_.weights.cpu();
    const at::Tensor first_moment = tensors_.first_moment.cpu();
    const at::Tensor second_moment = tensors_.second_moment.cpu();
    const at::Tensor average = average_ ? average_->values().cpu() : at::Tensor();
    write({values_of(weights), values_of(first_moment), values_of(second_moment), values_of(average)});
    tensors_.weights.copy_(weights);
    tensors_.first_moment.copy_(first_moment);
    tensors_.second_moment.copy_(second_moment);
    if (average_) average_->values().copy_(average);
  });
}

void TorchTraining::read_tensors(
    const std::function<void(const training::TrainingTensors<const float>&)>& read) const {
  in_libtorch(threads_, [&] {
    read({values_of(tensors_.weights.cpu()), values_of(tensors_.first_moment.cpu()),
          values_of(tensors_.second_moment.cpu()),
          values_of(average_ ? average_->values().cpu() : at::Tensor())});
  });
}

}  // namespace verto::libtorch
