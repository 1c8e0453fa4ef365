#pragma once

#include <span>
#include <string>
#include <vector>

#include "bundle/model_folder.h"
#include "search/backend.h"
#include "search/beam_search.h"
#include "translate/length_limits.h"
#include "verto/translator.h"

namespace verto {

// The source pieces in a batch, unless the caller says otherwise. Fewer for a wide beam.
inline constexpr std::int64_t default_batch_tokens = 2048;

// Lines of text through a model, in batches of like length. It reports nothing: the results say what
// happened. Immutable, and safe to share between threads. The backend must outlive it.
class TextTranslator {
 public:
  TextTranslator(const InferenceBackend& backend, TokenizerPair tokenizers, ModelInfo info);

  // One for each line. If the model's arithmetic overflows, the text is empty and the score is not finite.
  [[nodiscard]] std::vector<Translation> translate(std::span<const std::string> lines,
                                                   const TranslateOptions& options = {}) const;

  // The spans are of one length.
  [[nodiscard]] std::vector<PairScore> score(std::span<const std::string> sources,
                                             std::span<const std::string> targets,
                                             const ScoreOptions& options = {}) const;

  [[nodiscard]] const TokenizerPair& tokenizers() const { return tokenizers_; }
  [[nodiscard]] const ModelInfo& info() const { return info_; }
  [[nodiscard]] const LengthLimits& limits() const { return limits_; }

 private:
  [[nodiscard]] TokenIds with_source_end(TokenIds source) const;
  [[nodiscard]] std::vector<Hypothesis> search(std::vector<TokenIds> parts, const SearchOptions& options,
                                               std::int64_t batch_tokens) const;
  [[nodiscard]] Translation join(std::span<const Hypothesis> parts, double length_penalty) const;

  const InferenceBackend& backend_;
  TokenizerPair tokenizers_;
  ModelInfo info_;
  LengthLimits limits_;
  OutputRules rules_;
};

}  // namespace verto
