#include "translate/text_translator.h"

#include <algorithm>
#include <numeric>

#include "corpus/sentence.h"
#include "translate/length_batches.h"
#include "translate/line_text.h"
#include "translate/splitting.h"

namespace verto {
namespace {

OutputRules output_rules(const TokenizerPair& tokenizers, const ModelInfo& info) {
  OutputRules rules{.vocabulary = info.architecture.target_vocab,
                    .end = info.architecture.target_end,
                    .excluded = tokenizers.target.forbidden_ids(),
                    .maybe_blank = tokenizers.target.blank_ids()};
  if (tokenizers.is_joint()) {
    for (const auto& [name, id] : info.tags) rules.excluded.push_back(id);
  }
  std::erase(rules.excluded, rules.end);
  rules.is_blank = [target = tokenizers.target,
                    maybe_blank = rules.maybe_blank](std::span<const TokenId> ids) {
    return std::ranges::all_of(ids,
                               [&](TokenId id) { return std::ranges::binary_search(maybe_blank, id); }) &&
           !has_visible_text(target.decode(ids));
  };
  return rules;
}

}  // namespace

TextTranslator::TextTranslator(const InferenceBackend& backend, TokenizerPair tokenizers, ModelInfo info)
    : backend_(backend),
      tokenizers_(std::move(tokenizers)),
      info_(std::move(info)),
      limits_(info_.text),
      rules_(output_rules(tokenizers_, info_)) {}

std::vector<Translation> TextTranslator::translate(std::span<const std::string> lines,
                                                   const TranslateOptions& options) const {
  const SearchOptions search_options{options.beam.value_or(info_.search.beam),
                                     options.length_penalty.value_or(info_.search.length_penalty)};
  constexpr std::int64_t usual_beam = 4;
  const std::int64_t batch_tokens = options.batch_tokens.value_or(default_batch_tokens * usual_beam /
                                                                  std::max(search_options.beam, usual_beam));

  LineSplitter splitter(tokenizers_.source, limits_, info_.source_language, options.split);
  std::vector<TokenIds> parts;
  std::vector<std::size_t> starts{0};  // [lines + 1], into parts
  for (const std::string& line : lines) {
    std::ranges::move(splitter.parts_of(line), std::back_inserter(parts));
    starts.push_back(parts.size());
  }

  const std::vector<Hypothesis> found = search(std::move(parts), search_options, batch_tokens);
  std::vector<Translation> translations;
  translations.reserve(lines.size());
  for (std::size_t line = 0; line < lines.size(); ++line) {
    translations.push_back(join(std::span(found).subspan(starts[line], starts[line + 1] - starts[line]),
                                search_options.length_penalty));
  }
  return translations;
}

TokenIds TextTranslator::with_source_end(TokenIds source) const {
  // Attention needs something to attend to, even in a model that marks no end.
  if (info_.architecture.source_end || source.empty()) {
    source.push_back(info_.architecture.source_end.value_or(tokenizers_.source.unknown_id()));
  }
  return source;
}

std::vector<Hypothesis> TextTranslator::search(std::vector<TokenIds> parts, const SearchOptions& options,
                                               std::int64_t batch_tokens) const {
  std::vector<std::int64_t> lengths;
  lengths.reserve(parts.size());
  for (const TokenIds& part : parts) lengths.push_back(std::ssize(part) + 1);

  std::vector<Hypothesis> found(parts.size());
  for (const std::vector<std::size_t>& batch : batches_by_length(lengths, batch_tokens)) {
    std::vector<SearchInput> inputs;
    for (const std::size_t index : batch) {
      const std::int64_t cap = limits_.output(std::ssize(parts[index]));
      inputs.push_back({with_source_end(std::move(parts[index])), cap});
    }
    std::vector<Hypothesis> results = beam_search(backend_, inputs, rules_, options);
    for (std::size_t row = 0; row < batch.size(); ++row) found[batch[row]] = std::move(results[row]);
  }
  return found;
}

Translation TextTranslator::join(std::span<const Hypothesis> parts, double length_penalty) const {
  Translation joined{.parts = std::ssize(parts)};
  double log_probability = 0;
  std::int64_t length = 0;
  for (const Hypothesis& part : parts) {
    if (part.tokens.empty()) return {.score = part.log_probability, .parts = joined.parts};
    append_part(joined.text, as_valid_utf8(trim_sentence(tokenizers_.target.decode(part.tokens))));
    log_probability += part.log_probability;
    length += part.length;
    joined.piece_count += std::ssize(part.tokens);
    joined.reached_limit = joined.reached_limit || part.reached_limit;
  }
  if (length > 0) joined.score = normalized_score(log_probability, length, length_penalty);
  return joined;
}

std::vector<PairScore> TextTranslator::score(std::span<const std::string> sources,
                                             std::span<const std::string> targets,
                                             const ScoreOptions& options) const {
  std::vector<TokenIds> source_ids;
  std::vector<TokenIds> target_ids;
  std::vector<std::int64_t> lengths;
  for (std::size_t pair = 0; pair < sources.size(); ++pair) {
    source_ids.push_back(with_source_end(tokenizers_.source.encode(trim_sentence(sources[pair]))));
    target_ids.push_back(tokenizers_.target.encode(trim_sentence(targets[pair])));
    target_ids.back().push_back(info_.architecture.target_end);
    lengths.push_back(std::max(std::ssize(source_ids.back()), std::ssize(target_ids.back())));
  }

  std::vector<PairScore> scores(sources.size());
  for (const auto& batch : batches_by_length(lengths, options.batch_tokens.value_or(default_batch_tokens))) {
    std::vector<TokenIds> batch_sources;
    std::vector<TokenIds> batch_targets;
    for (const std::size_t pair : batch) {
      batch_sources.push_back(std::move(source_ids[pair]));
      batch_targets.push_back(std::move(target_ids[pair]));
    }
    const std::vector<std::vector<float>> terms = backend_.score(batch_sources, batch_targets);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      scores[batch[row]] = {std::accumulate(terms[row].begin(), terms[row].end(), 0.0),
                            std::ssize(terms[row])};
    }
  }
  return scores;
}

}  // namespace verto
