#include "search/beam_search.h"

#include <algorithm>
#include <cmath>

#include "search/beam.h"

namespace verto {
namespace {

// `barred_first` are excluded from the first step, besides those excluded from all.
std::vector<Hypothesis> search_batch(const InferenceBackend& backend, std::span<const SearchInput> inputs,
                                     const OutputRules& rules, const SearchOptions& options,
                                     TokenIds barred_first) {
  if (inputs.empty()) return {};
  std::vector<TokenIds> sources;
  std::vector<Beam> beams;
  for (const SearchInput& input : inputs) {
    beams.emplace_back(static_cast<std::int32_t>(sources.size()), input.max_length, rules, options);
    sources.push_back(input.source);
  }
  barred_first.insert(barred_first.end(), rules.excluded.begin(), rules.excluded.end());

  // One more than the beam, since one candidate of each row may be the end.
  const auto count = static_cast<int>(std::min(options.beam + 1, rules.vocabulary));
  const std::unique_ptr<Decoding> decoding = backend.start(sources);
  std::vector<DecoderRow> rows;
  for (std::span<const TokenId> excluded = barred_first;; excluded = rules.excluded) {
    rows.clear();
    for (Beam& beam : beams) beam.append_rows(rows);
    if (rows.empty()) break;
    const std::vector<Candidate> candidates = decoding->step(rows, count, excluded);
    for (Beam& beam : beams) {
      if (!beam.is_done()) beam.advance(candidates, count);
    }
  }

  std::vector<Hypothesis> results;
  results.reserve(beams.size());
  for (const Beam& beam : beams) results.push_back(beam.best());
  return results;
}

}  // namespace

double normalized_score(double log_probability, std::int64_t length, double length_penalty) {
  return log_probability / std::pow(static_cast<double>(length), length_penalty);
}

std::vector<Hypothesis> beam_search(const InferenceBackend& backend, std::span<const SearchInput> inputs,
                                    const OutputRules& rules, const SearchOptions& options) {
  std::vector<Hypothesis> results = search_batch(backend, inputs, rules, options, {});

  // Sound translations often start with a lone space or a byte, so those are barred only on a second try,
  // for the sentences on which the model wrote nothing but blanks.
  std::vector<SearchInput> blank;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (results[index].tokens.empty()) blank.push_back(inputs[index]);
  }
  std::vector<Hypothesis> retried = search_batch(backend, blank, rules, options, rules.maybe_blank);
  auto next = retried.begin();
  for (Hypothesis& result : results) {
    if (result.tokens.empty()) result = std::move(*next++);
  }
  return results;
}

}  // namespace verto
