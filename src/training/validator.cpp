#include "training/validator.h"

#include <algorithm>
#include <numeric>

#include "common/text.h"
#include "cpu/engine/engine.h"
#include "metrics/chrf.h"
#include "metrics/unspaced_text.h"
#include "training/memory_forecast.h"
#include "translate/length_batches.h"
#include "translate/text_translator.h"

namespace verto::training {

Validator::Validator(const data::ValidationText& text, std::vector<std::string> tags,
                     tokenizer::TokenizerPair tokenizers, model::ModelInfo info)
    : tokenizers_(std::move(tokenizers)),
      info_(std::move(info)),
      text_(text),
      tags_(std::move(tags)),
      bleu_tokenizer_(metrics::fitting_bleu_tokenizer(text.targets)) {
  source_lengths_.reserve(text.sources.size());
  for (const std::string& source : text.sources)
    source_lengths_.push_back(std::ssize(tokenizers_.source.encode(source)) + 1);
}

std::unique_ptr<search::InferenceBackend> Validator::engine_for(std::span<const float> weights,
                                                                int threads) const {
  if (!cpu::engine_supports(info_.architecture)) return nullptr;
  return cpu::open_engine(info_.architecture, weights, cpu::EnginePrecision::int8, threads);
}

std::optional<ValidationResult> Validator::measure(const search::InferenceBackend& scorer,
                                                   const search::InferenceBackend& searcher,
                                                   const std::function<bool()>& should_stop,
                                                   Reporter& reporter,
                                                   std::vector<std::string>* translations) const {
  const translate::TextTranslator scoring(scorer, tokenizers_, info_);
  const translate::TextTranslator translator(searcher, tokenizers_, info_);
  LossSum loss;
  std::vector<std::string> hypotheses(text_.sources.size());
  const auto all_tokens = static_cast<double>(std::reduce(source_lengths_.begin(), source_lengths_.end()));
  double tokens_done = 0;
  for (const auto& batch : batches()) {
    if (should_stop()) return std::nullopt;
    reporter.progress({"validating", tokens_done / all_tokens, format_count(std::ssize(hypotheses), "pair")});
    std::vector<std::string> sources;
    std::vector<std::string> targets;
    for (const std::size_t pair : batch) {
      sources.push_back(text_.sources[pair]);
      targets.push_back(text_.targets[pair]);
      tokens_done += static_cast<double>(source_lengths_[pair]);
    }
    const std::string& tag = tags_[batch.front()];
    for (const PairScore& score :
         scoring.score(sources, targets, {.batch_tokens = validation_search_tokens / 2, .tag = tag})) {
      loss.loss -= score.log_probability;
      loss.tokens += score.tokens;
    }
    std::vector<Translation> outputs =
        translator.translate(sources, {.batch_tokens = search_batch_tokens(), .tag = tag});
    for (std::size_t row = 0; row < batch.size(); ++row)
      hypotheses[batch[row]] = std::move(outputs[row].text);
  }
  if (translations != nullptr) *translations = hypotheses;
  return ValidationResult{
      .loss = loss.mean(),
      .bleu = metrics::corpus_bleu(hypotheses, text_.targets, {.tokenizer = bleu_tokenizer_}),
      .chrf = metrics::corpus_chrf(hypotheses, text_.targets)};
}

void Validator::describe_worst_case(WorstCase& worst) const {
  const translate::LengthLimits limits(info_.text);
  worst.beam = info_.search.beam;
  worst.valid_longest = std::ranges::max(source_lengths_);
  for (const std::string& target : text_.targets) {
    worst.valid_longest = std::max(worst.valid_longest, std::ssize(tokenizers_.target.encode(target)) + 1);
  }
  for (const std::vector<std::size_t>& batch :
       translate::batches_by_length(source_lengths_, search_batch_tokens())) {
    const std::int64_t length = source_lengths_[batch.front()];
    if (std::ssize(batch) * limits.output(length) <= worst.valid_sentences * worst.valid_output_length)
      continue;
    worst.valid_sentences = std::ssize(batch);
    worst.valid_source_length = length;
    worst.valid_output_length = limits.output(length);
  }
}

std::vector<std::vector<std::size_t>> Validator::batches() const {
  std::vector<std::vector<std::size_t>> all;
  for (const auto& batch : translate::batches_by_length(source_lengths_, search_batch_tokens())) {
    std::map<std::string_view, std::vector<std::size_t>> by_tag;
    for (const std::size_t pair : batch) by_tag[tags_[pair]].push_back(pair);
    for (auto& [tag, pairs] : by_tag) all.push_back(std::move(pairs));
  }
  return all;
}

std::int64_t Validator::search_batch_tokens() const {
  return std::max<std::int64_t>(validation_search_tokens / info_.search.beam, 1);
}

}  // namespace verto::training
