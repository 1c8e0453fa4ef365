#include "libtorch/inference.h"

#include <ATen/ops/cat.h>

#include <algorithm>

#include "libtorch/cached_decoding.h"
#include "libtorch/runtime.h"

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

}  // namespace verto::libtorch
