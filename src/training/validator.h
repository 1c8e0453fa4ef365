#pragma once

#include <functional>
#include <optional>

#include "common/reporter.h"
#include "data/shards/validation_text.h"
#include "metrics/bleu.h"
#include "model/model_folder.h"
#include "search/backend.h"
#include "training/checkpoint.h"
#include "training/memory_probe.h"

namespace verto::training {

// Measures a model on the validation pairs, as `score`, `translate` and `evaluate` would.
class Validator {
 public:
  // `tags` has one for each pair, which may be empty.
  Validator(const data::ValidationText& text, std::vector<std::string> tags,
            tokenizer::TokenizerPair tokenizers, model::ModelInfo info);

  // The searcher on the CPU, which translates as `verto translate` will: in int8. The scorer stays the
  // training's own model, which saves a copy of its float32 weights.
  [[nodiscard]] std::unique_ptr<search::InferenceBackend> engine_for(std::span<const float> weights,
                                                                     int threads) const;

  // Nothing if `should_stop` said so on the way. Otherwise `translations`, if given, gets one for each pair.
  [[nodiscard]] std::optional<ValidationResult> measure(
      const search::InferenceBackend& scorer, const search::InferenceBackend& searcher,
      const std::function<bool()>& should_stop, Reporter& reporter,
      std::vector<std::string>* translations = nullptr) const;

  // Fills in the fields that concern validation.
  void describe_worst_case(WorstCase& worst) const;

 private:
  [[nodiscard]] std::int64_t search_batch_tokens() const;
  // The numbers of pairs of like length and one tag.
  [[nodiscard]] std::vector<std::vector<std::size_t>> batches() const;

  tokenizer::TokenizerPair tokenizers_;
  model::ModelInfo info_;
  data::ValidationText text_;
  std::vector<std::string> tags_;
  std::vector<std::int64_t> source_lengths_;  // with the end marker
  metrics::BleuTokenizer bleu_tokenizer_;
};

}  // namespace verto::training
