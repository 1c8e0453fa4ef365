#include "model/dropout_sites.h"

#include "common/random.h"

namespace verto::model {

std::uint64_t Site::number() const {
  return (owner * 4) + static_cast<std::uint64_t>(kind);
}

double Site::rate(const Objective& objective) const {
  if (kind == Kind::attention_weights) return objective.attention_dropout;
  return kind == Kind::activation ? objective.activation_dropout : objective.dropout;
}

std::vector<std::uint64_t> token_keys(const data::Batch& batch, Side side, std::uint64_t seed,
                                      std::int64_t step) {
  const data::PackedSentences& sentences = side == Side::source ? batch.source : batch.target;
  std::vector<std::uint64_t> keys(sentences.tokens());
  for (std::int64_t pair = 0; pair < sentences.sentences(); ++pair) {
    Random random(
        derive_key({seed, static_cast<std::uint64_t>(step), static_cast<std::uint64_t>(batch.places[pair]),
                    static_cast<std::uint64_t>(side)}));
    for (std::int32_t token = sentences.offsets[pair]; token < sentences.offsets[pair + 1]; ++token) {
      keys[token] = random.next();
    }
  }
  return keys;
}

}  // namespace verto::model
