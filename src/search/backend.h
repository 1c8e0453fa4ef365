#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/tokens.h"

namespace verto {

// What search needs from a model. It sees no tensors.

struct Candidate {
  TokenId token = 0;
  float log_probability = 0;
};

// One hypothesis to extend.
struct DecoderRow {
  std::int32_t parent = 0;  // its row in the step before or, in the first step, its sentence
  TokenId last_token = 0;   // ignored in the first step, where the backend feeds the model's own start
};

// The decoding of one batch of sentences, with its cached keys and values.
class Decoding {
 public:
  virtual ~Decoding() = default;

  // Returns [rows, count]: each row's likeliest next tokens, best first. Rows of one sentence are adjacent
  // and sentences keep their order; a row that no one names as parent is dropped. `excluded` tokens keep
  // their share of the probability, but come last with minus infinity. `count` is at most the vocabulary.
  virtual std::vector<Candidate> step(std::span<const DecoderRow> rows, int count,
                                      std::span<const TokenId> excluded) = 0;
};

// An immutable model, safe to use from many threads. Sentences arrive with their end markers, if any.
class InferenceBackend {
 public:
  virtual ~InferenceBackend() = default;

  [[nodiscard]] virtual std::unique_ptr<Decoding> start(std::span<const TokenIds> sources) const = 0;

  // [sentences][target tokens]: the log-probability of each token, given the source and those before it.
  [[nodiscard]] virtual std::vector<std::vector<float>> score(std::span<const TokenIds> sources,
                                                              std::span<const TokenIds> targets) const = 0;
};

}  // namespace verto
