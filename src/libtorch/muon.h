#pragma once

#include <ATen/core/Tensor.h>
#include <optional>
#include <vector>

namespace verto::libtorch {

// Muon: a matrix steps along its Nesterov momentum, with all singular values brought near to one.
class Muon {
 public:
  // `type` is that of the matrix products.
  Muon(double weight_decay, at::ScalarType type) : weight_decay_(weight_decay), type_(type) {}

  void add(const at::Tensor& weight, const at::Tensor& gradient, const at::Tensor& momentum);
  // As Optimizer::step_unless. It uses up the gradients.
  void step_unless(const std::optional<at::Tensor>& skip, const std::optional<at::Tensor>& divisor,
                   double learning_rate);

 private:
  // Each is [blocks, rows, columns].
  struct Matrix {
    at::Tensor weight;
    at::Tensor gradient;
    at::Tensor momentum;
  };

  double weight_decay_;
  at::ScalarType type_;
  std::vector<std::vector<Matrix>> groups_;  // whose blocks have one shape, and so are multiplied together
};

}  // namespace verto::libtorch
