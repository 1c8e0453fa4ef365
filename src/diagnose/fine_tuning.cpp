#include "diagnose/fine_tuning.h"

#include <algorithm>

#include "config/inheritance.h"
#include "train/freezing.h"

namespace verto {
namespace {

Diagnostic frozen_at_random(const Config& config) {
  return Diagnostic::warning("frozen-untrained", "some frozen weights are random, and will stay so")
      .at(config.origins.of("train.freeze"), "is set");
}

void check_frozen_are_trained(const Review& review, const TensorTable& table, Findings& findings) {
  const Config& config = review.config;
  if (review.frozen.empty() || review.checkpoint) return;
  if (config.train.init_from.empty()) {
    findings.add(
        frozen_at_random(config)
            .at(config.origins.of("train.init_from"), "is unset")
            .fixed_by("name a trained model in train.init_from, or freeze nothing", {"train.freeze=[]"}));
    return;
  }
  Findings reported_on_loading;
  const std::optional<Ancestor> ancestor = find_ancestor(config, reported_on_loading);
  if (!ancestor) return;
  const auto is_frozen = [&](TensorSlot slot) { return std::ranges::binary_search(review.frozen, slot); };
  const TokenizerPair& old = ancestor->model.tokenizers;
  if ((is_frozen(table.encoder.embedding) &&
       review.data.source_tokenizer.identity != old.source.identity()) ||
      ((is_frozen(table.decoder.embedding) || is_frozen(table.output)) &&
       review.data.target_tokenizer.identity != old.target.identity())) {
    findings.add(frozen_at_random(config)
                     .at("the tokenizer", "is new, and pieces that " + config.train.init_from +
                                              " lacks start with random embeddings")
                     .fixed_by("leave the embeddings out of train.freeze, or remove the tokenizer section"));
  }
}

}  // namespace

void settle_freezing(Review& review, Findings& findings) {
  const Config& config = review.config;
  if (config.train.freeze.empty()) return;
  findings.attempt([&] {
    const TensorTable table(review.architecture);
    review.frozen = frozen_tensors(table, config.train.freeze, config.origins.of("train.freeze"));
    check_frozen_are_trained(review, table, findings);
  });
}

}  // namespace verto
