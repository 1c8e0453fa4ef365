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
  context_.multiplier.forward(branch, inner_, context_.weight(last_.weight));
  const float* bias = context_.weight(last_.bias).data;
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
  context_.sum_over_rows(gradient.rows, {last_.bias}, [&](std::int64_t row, Matrix sums) {
    context_.kernel.drop(branch.row(row), gradient.row(row), site.of_token(row), branch.columns);
    context_.kernel.add_scaled(sums.data, branch.row(row), 1, sums.columns);
  });
  context_.multiplier.add_weight_gradient(context_.gradient(last_.weight), branch, inner_);
  const Matrix inner_gradient = context_.inner_gradient.resize(inner_.rows, inner_.columns);
  context_.multiplier.backward(inner_gradient, Write::replace, branch, context_.weight(last_.weight));

  if (is_pre_norm_) {
    body_backward(branch, Write::replace, inner_gradient, input_.matrix());
    norm_.backward(branch, gradient);
  } else {
    body_backward(gradient, Write::add, inner_gradient, input_.matrix());
  }
}

Matrix FeedForwardBlock::body(Matrix input) {
  const model::Activation activation = body_.activation;
  const Matrix values = activated_.resize(input.rows, body_.size);
  const Matrix slopes =
      slopes_.resize(activation == model::Activation::relu ? 0 : values.rows, values.columns);
  context_.multiplier.forward(values, input, context_.weight(body_.inner.weight));

  const Kernels& kernel = context_.kernel;
  const auto smooth = activation == model::Activation::gelu ? kernel.gelu : kernel.swish;
  const float* bias = context_.weight(body_.inner.bias).data;
  const DropoutSite site = dropout(model::Site::Kind::activation);
  context_.runtime.for_rows(values.rows, [&](std::int64_t row) {
    if (activation == model::Activation::relu) {
      kernel.relu(values.row(row), bias, site.of_token(row), values.columns);
    } else {
      smooth(values.row(row), bias, site.of_token(row), slopes.row(row), values.columns);
    }
  });
  return values;
}

void FeedForwardBlock::body_backward(Matrix input_gradient, Write write, Matrix inner_gradient,
                                     Matrix input) {
  const Kernels& kernel = context_.kernel;
  const float kept_scale = dropout(model::Site::Kind::activation).of_token(0).scale;
  context_.sum_over_rows(inner_gradient.rows, {body_.inner.bias}, [&](std::int64_t row, Matrix sums) {
    if (body_.activation == model::Activation::relu) {
      kernel.relu_backward(inner_gradient.row(row), activated_.matrix().row(row), kept_scale, sums.columns);
    } else {
      kernel.multiply(inner_gradient.row(row), slopes_.matrix().row(row), sums.columns);
    }
    kernel.add_scaled(sums.data, inner_gradient.row(row), 1, sums.columns);
  });
  context_.multiplier.add_weight_gradient(context_.gradient(body_.inner.weight), inner_gradient, input);
  context_.multiplier.backward(input_gradient, write, inner_gradient, context_.weight(body_.inner.weight));
}

}  // namespace verto::cpu
