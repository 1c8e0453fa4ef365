#include "libtorch/inference.h"

#include <ATen/ops/cat.h>

#include <algorithm>

#include "libtorch/cached_decoding.h"
#include "libtorch/runtime.h"
#include "libtorch/tensors.h"

namespace verto::libtorch {
namespace {

Sentences pack_on(at::Device device, std::span<const TokenIds> sentences) {
  data::PackedSentences packed;
  for (const TokenIds& sentence : sentences) packed.add(sentence, std::nullopt);
  return {packed, device};
}

}  // namespace

std::unique_ptr<search::Decoding> TorchInference::start(std::span<const TokenIds> sources) const {
  return in_libtorch(threads_, [&] {
    return std::make_unique<CachedDecoding>(model_, pack_on(model_.device(), sources), threads_);
  });
}

std::vector<std::vector<float>> TorchInference::score(std::span<const TokenIds> sources,
                                                      std::span<const TokenIds> targets) const {
  if (targets.empty()) return {};
  const at::Tensor scores = in_libtorch(threads_, [&] {
    const Sentences target = pack_on(model_.device(), targets);
    const at::Tensor states = model_.decode(pack_on(model_.device(), sources), target);
    constexpr std::int64_t tile = 256;  // rows whose logits exist at once
    std::vector<at::Tensor> parts;
    for (std::int64_t row = 0; row < states.size(0); row += tile) {
      const at::Tensor ids = target.ids.slice(0, row, row + tile).unsqueeze(1);  // [tile, 1]
      parts.push_back(model_.log_probabilities(states.slice(0, row, row + tile)).gather(1, ids));
    }
    return at::cat(parts).cpu();  // [target tokens, 1]
  });

  std::vector<std::vector<float>> by_sentence;
  const float* next = scores.const_data_ptr<float>();
  for (const TokenIds& target : targets) {
    by_sentence.emplace_back(next, next + target.size());
    next += target.size();
  }
  return by_sentence;
}

std::vector<float> TorchInference::attention(const TokenIds& source, const TokenIds& target,
                                             std::span<const std::int64_t> heads) const {
  const at::Tensor weights = in_libtorch(threads_, [&] {
    std::vector<at::Tensor> layers;  // each [heads, target, source]
    // The hook for dropout is shown the weights of every attention.
    const Dropout watch = [&](const at::Tensor& values, const model::Site& site) {
      if (site.kind == model::Site::Kind::attention_weights && site.side == Side::target &&
          site.key_side == Side::source)
        layers.push_back(values[0]);
      return values;
    };
    std::ignore =
        model_.decode(pack_on(model_.device(), {&source, 1}), pack_on(model_.device(), {&target, 1}), watch);
    return at::cat(layers)
        .index_select(0, index_tensor({heads.begin(), heads.end()}, model_.device()))
        .to(at::kCPU, at::kFloat)
        .contiguous();
  });
  return {weights.const_data_ptr<float>(), weights.const_data_ptr<float>() + weights.numel()};
}

}  // namespace verto::libtorch
