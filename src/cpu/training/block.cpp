#include "cpu/training/block.h"

#include <algorithm>

namespace verto::cpu {

void Block::forward(Matrix stream) {
  const Matrix input = input_.resize(stream.rows, stream.columns);
  if (is_pre_norm_) {
    norm_.forward(input, stream);
  } else {
    context_.runtime.for_rows(
        stream.rows, [&](std::int64_t row) { std::copy_n(stream.row(row), stream.columns, input.row(row)); });
  }
  inner_ = body(input);

  const Matrix branch = context_.branch.resize(stream.rows, stream.columns);
  apply_weight(context_, last_.weight, branch, inner_);
  const float* bias = context_.bias(last_.bias);
  const DropoutSite site = dropout(model::Site::Kind::block_output);
  context_.runtime.for_rows(stream.rows, [&](std::int64_t row) {
    context_.kernel.add_dropped(stream.row(row), branch.row(row), bias, site.of_token(row), stream.columns);
  });
  if (!is_pre_norm_) norm_.forward(stream, stream);
}

void Block::backward(Matrix gradient) {
  if (!is_pre_norm_) norm_.backward(gradient);
  const Matrix branch = context_.branch.resize(gradient.rows, gradient.columns);
  const DropoutSite site = dropout(model::Site::Kind::block_output);
  context_.sum_over_rows(gradient.rows, gradient.columns, {last_.bias}, [&](std::int64_t row, Matrix sums) {
    context_.kernel.drop(branch.row(row), gradient.row(row), site.of_token(row), branch.columns);
    context_.kernel.add_scaled(sums.data, branch.row(row), 1, sums.columns);
  });

  const Matrix inner_gradient = context_.inner_gradient.resize(inner_.rows, inner_.columns);
  apply_weight_backward(context_, last_.weight, inner_gradient, Write::replace, branch, inner_);

  if (is_pre_norm_) {
    body_backward(branch, Write::replace, inner_gradient, input_.matrix());
    norm_.backward(branch, gradient);
  } else {
    body_backward(gradient, Write::add, inner_gradient, input_.matrix());
  }
}

Matrix FeedForwardBlock::body(Matrix input) {
  const std::int64_t size = body_.size;
  const bool is_relu = body_.activation == model::Activation::relu;
  const Matrix values = activated_.resize(input.rows, body_.gated ? 2 * size : size);
  const Matrix slopes = slopes_.resize(is_relu ? 0 : values.rows, size);
  const Matrix products = gated_.resize(body_.gated ? values.rows : 0, size);
  apply_weight(context_, body_.inner.weight, values, input);

  const Kernels& kernel = context_.kernel;
  const auto smooth = body_.activation == model::Activation::gelu    ? kernel.gelu
                      : body_.activation == model::Activation::swish ? kernel.swish
                                                                     : kernel.gelu_tanh;
  const float* bias = context_.bias(body_.inner.bias);
  const DropoutSite site = dropout(model::Site::Kind::activation);
  context_.runtime.for_rows(values.rows, [&](std::int64_t row) {
    float* active = values.row(row);
    if (is_relu) {
      kernel.relu(active, bias, site.of_token(row), size);
    } else {
      smooth(active, bias, site.of_token(row), slopes.row(row), size);
    }
    if (!body_.gated) return;
    kernel.add_scaled(active + size, bias + size, 1, size);
    std::copy_n(active, size, products.row(row));
    kernel.multiply(products.row(row), active + size, size);
  });
  return body_.gated ? products : values;
}

void FeedForwardBlock::body_backward(Matrix input_gradient, Write write, Matrix inner_gradient,
                                     Matrix input) {
  const std::int64_t size = body_.size;
  const Kernels& kernel = context_.kernel;
  const float kept_scale = dropout(model::Site::Kind::activation).of_token(0).scale;
  const Matrix gradient =
      body_.gated ? context_.projection_gradient.resize(input.rows, 2 * size) : inner_gradient;
  context_.sum_over_rows(gradient.rows, gradient.columns, {body_.inner.bias},
                         [&](std::int64_t row, Matrix sums) {
                           float* values = gradient.row(row);
                           const float* active = activated_.matrix().row(row);
                           if (body_.gated) {
                             // Each factor's gradient is the other factor times the product's.
                             std::rotate_copy(active, active + size, active + (2 * size), values);
                             kernel.multiply(values, inner_gradient.row(row), size);
                             kernel.multiply(values + size, inner_gradient.row(row), size);
                           }
                           if (body_.activation == model::Activation::relu) {
                             kernel.relu_backward(values, active, kept_scale, size);
                           } else {
                             kernel.multiply(values, slopes_.matrix().row(row), size);
                           }
                           kernel.add_scaled(sums.data, values, 1, sums.columns);
                         });
  apply_weight_backward(context_, body_.inner.weight, input_gradient, write, gradient, input);
}

}  // namespace verto::cpu
