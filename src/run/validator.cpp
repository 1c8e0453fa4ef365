#include "run/validator.h"

#include <algorithm>

#include "metrics/chrf.h"
#include "metrics/unspaced_text.h"
#include "train/memory_forecast.h"
#include "translate/length_batches.h"
#include "translate/text_translator.h"

namespace verto {

Validator::Validator(const ValidationText& text, TokenizerPair tokenizers, ModelInfo info)
    : tokenizers_(std::move(tokenizers)),
      info_(std::move(info)),
      bleu_tokenizer_(fitting_bleu_tokenizer(text.targets)) {
  std::vector<std::pair<std::int64_t, std::size_t>> by_length;
  by_length.reserve(text.sources.size());
  for (std::size_t pair = 0; pair < text.sources.size(); ++pair) {
    by_length.emplace_back(std::ssize(tokenizers_.source.encode(text.sources[pair])) + 1, pair);
  }
  std::ranges::sort(by_length);
  for (const auto& [length, pair] : by_length) {
    text_.sources.push_back(text.sources[pair]);
    text_.targets.push_back(text.targets[pair]);
    source_lengths_.push_back(length);
  }
}

std::optional<ValidationResult> Validator::measure(const InferenceBackend& backend,
                                                   const std::function<bool()>& should_stop) const {
  constexpr std::size_t stretch = 256;  // pairs between looks at should_stop
  const TextTranslator translator(backend, tokenizers_, info_);
  LossSum loss;
  std::vector<std::string> hypotheses;
  for (std::size_t first = 0; first < text_.sources.size(); first += stretch) {
    if (should_stop()) return std::nullopt;
    const std::size_t count = std::min(stretch, text_.sources.size() - first);
    const auto sources = std::span(text_.sources).subspan(first, count);
    const auto targets = std::span(text_.targets).subspan(first, count);
    for (const PairScore& score :
         translator.score(sources, targets, {.batch_tokens = validation_search_tokens / 2})) {
      loss.loss -= score.log_probability;
      loss.tokens += score.tokens;
    }
    for (Translation& translation : translator.translate(sources, {.batch_tokens = search_batch_tokens()})) {
      hypotheses.push_back(std::move(translation.text));
    }
  }
  return ValidationResult{.loss = loss.mean(),
                          .bleu = corpus_bleu(hypotheses, text_.targets, {.tokenizer = bleu_tokenizer_}),
                          .chrf = corpus_chrf(hypotheses, text_.targets)};
}

void Validator::describe_worst_case(WorstCase& worst) const {
  const LengthLimits limits(info_.text);
  worst.beam = info_.search.beam;
  worst.valid_longest = source_lengths_.back();
  for (const std::string& target : text_.targets) {
    worst.valid_longest = std::max(worst.valid_longest, std::ssize(tokenizers_.target.encode(target)) + 1);
  }
  for (const std::vector<std::size_t>& batch : batches_by_length(source_lengths_, search_batch_tokens())) {
    const std::int64_t length = source_lengths_[batch.front()];
    if (std::ssize(batch) * limits.output(length) <= worst.valid_sentences * worst.valid_output_length)
      continue;
    worst.valid_sentences = std::ssize(batch);
    worst.valid_source_length = length;
    worst.valid_output_length = limits.output(length);
  }
}

std::int64_t Validator::search_batch_tokens() const {
  return std::max<std::int64_t>(validation_search_tokens / info_.search.beam, 1);
}

}  // namespace verto
