#pragma once

#include <span>
#include <string>
#include <vector>

#include "bundle/model_folder.h"
#include "search/backend.h"
#include "search/beam_search.h"
#include "translate/assembly.h"
#include "translate/length_limits.h"
#include "verto/translator.h"

namespace verto {

// What concerns one stretch of a longer input.
struct LinesContext {
  std::int64_t lines_before = 0;
  std::span<const std::string> prefixes;  // none, or one for each line
  ShareDone on_progress;
};

// Lines of text through a model, in batches of like length. It reports nothing: the results say what
// happened. Immutable, and safe to share between threads. The backend must outlive it.
class TextTranslator {
 public:
  TextTranslator(const InferenceBackend& backend, TokenizerPair tokenizers, ModelInfo info);

  // One for each line. Prefixes come from the context. If the model's arithmetic overflows, the text is empty
  // and the score is not finite.
  [[nodiscard]] std::vector<Translation> translate(std::span<const std::string> lines,
                                                   const TranslateOptions& options = {},
                                                   const LinesContext& context = {}) const;

  // The spans are of one length.
  [[nodiscard]] std::vector<PairScore> score(std::span<const std::string> sources,
                                             std::span<const std::string> targets,
                                             const ScoreOptions& options = {}) const;

  // Throws Error, as translate and score do, unless the model takes this tag, or can do without one.
  std::optional<TokenId> tag_id(const std::string& tag) const;  // NOLINT(modernize-use-nodiscard)

  [[nodiscard]] const TokenizerPair& tokenizers() const { return tokenizers_; }
  [[nodiscard]] const ModelInfo& info() const { return info_; }
  [[nodiscard]] const LengthLimits& limits() const { return limits_; }

 private:
  [[nodiscard]] TokenIds with_markers(TokenIds source, const std::string& tag) const;
  [[nodiscard]] Prefix prefix_of(std::string text) const;
  [[nodiscard]] SearchInput search_input(TokenIds source, const Prefix& prefix,
                                         const TranslateOptions& options) const;
  [[nodiscard]] std::vector<Ranking> search(std::vector<SearchInput> parts, SearchPlan plan,
                                            std::int64_t n_best, const ShareDone& on_progress) const;

  const InferenceBackend& backend_;
  TokenizerPair tokenizers_;
  ModelInfo info_;
  LengthLimits limits_;
  OutputRules rules_;
};

}  // namespace verto
