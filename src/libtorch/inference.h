#pragma once

#include <vector>

#include "libtorch/transformer.h"
#include "search/backend.h"

namespace verto::libtorch {

class TorchInference : public search::InferenceBackend {
 public:
  // `parameters` are by slot, and are shared, not copied.
  TorchInference(const model::Architecture& architecture, std::vector<at::Tensor> parameters, int threads,
                 const model::Tuning& tuning = {})
      : model_(architecture, std::move(parameters), tuning), threads_(threads) {}

  [[nodiscard]] std::unique_ptr<search::Decoding> start(std::span<const TokenIds> sources) const override;
  [[nodiscard]] std::vector<std::vector<float>> score(std::span<const TokenIds> sources,
                                                      std::span<const TokenIds> targets) const override;
  [[nodiscard]] std::vector<float> attention(const TokenIds& source, const TokenIds& target,
                                             std::span<const std::int64_t> heads) const override;

 private:
  Transformer model_;
  int threads_;
};

}  // namespace verto::libtorch
