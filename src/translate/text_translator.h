#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/model_folder.h"
#include "search/backend.h"
#include "search/beam_search.h"
#include "translate/assembly.h"
#include "translate/length_limits.h"
#include "verto/translator.h"

namespace verto::translate {

// A line as the model will take it.
struct PreparedLine {
  SourceLine source;
  Prefix prefix;
  std::uint64_t seed = 0;  // for sampling
};

// Lines of text through a model, in batches of like length. It reports nothing: the results say what
// happened. Immutable, and safe to share between threads. The backend must outlive it.
class TextTranslator {
 public:
  TextTranslator(const search::InferenceBackend& backend, tokenizer::TokenizerPair tokenizers,
                 model::ModelInfo info);

  // The same model between the languages of a settled direction.
  [[nodiscard]] TextTranslator between(const model::Direction& direction) const;

  // `number` is the line's place in its input, from 0. A blank prefix leaves the line free.
  [[nodiscard]] PreparedLine prepare(std::string_view line, const TranslateOptions& options,
                                     std::int64_t number = 0, std::string prefix = {}) const;

  // One for each line. If the model's arithmetic overflows, the text is empty and the score is not finite.
  [[nodiscard]] std::vector<Translation> translate(std::span<const PreparedLine> lines,
                                                   const TranslateOptions& options,
                                                   const search::ShareDone& on_progress = {}) const;
  [[nodiscard]] std::vector<Translation> translate(std::span<const std::string> lines,
                                                   const TranslateOptions& options = {}) const;

  // The spans are of one length.
  [[nodiscard]] std::vector<PairScore> score(std::span<const std::string> sources,
                                             std::span<const std::string> targets,
                                             const ScoreOptions& options = {}) const;

  // Throws Error, as translate and score do, unless the model takes this tag, or can do without one.
  std::optional<TokenId> tag_id(const std::string& tag) const;  // NOLINT(modernize-use-nodiscard)

  [[nodiscard]] const tokenizer::TokenizerPair& tokenizers() const { return tokenizers_; }
  [[nodiscard]] const model::ModelInfo& info() const { return info_; }
  [[nodiscard]] const LengthLimits& limits() const { return limits_; }
  [[nodiscard]] const FrontEnd& front_end() const { return front_end_; }

 private:
  [[nodiscard]] model::SequenceTemplate template_with(const std::string& tag) const;
  [[nodiscard]] TokenIds with_markers(TokenIds source, const model::SequenceTemplate& ids) const;
  [[nodiscard]] search::SearchInput search_input(const TokenIds& source, const PreparedLine& line,
                                                 const TranslateOptions& options) const;
  [[nodiscard]] std::vector<search::Ranking> search(std::vector<search::SearchInput> parts,
                                                    search::SearchPlan plan, std::int64_t n_best,
                                                    const search::ShareDone& on_progress) const;

  const search::InferenceBackend& backend_;
  tokenizer::TokenizerPair tokenizers_;
  model::ModelInfo info_;
  LengthLimits limits_;
  FrontEnd front_end_;
  search::OutputRules rules_;
};

// Settles the options' languages, and refuses in the terms of the flags.
model::Direction direction_of(const model::ModelInfo& info, const model::Direction& wanted);

}  // namespace verto::translate
