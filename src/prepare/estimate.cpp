#include "prepare/estimate.h"

#include <algorithm>
#include <cmath>

#include "prepare/tally.h"

namespace verto {
namespace {

// Held-out pairs are too few to show in a sample of a large corpus, but their total is known.
std::int64_t share_of_held_out(const CorpusSketch& sketch, const TextSurvey& survey) {
  return std::llround(static_cast<double>(survey.hold_out.pairs) * static_cast<double>(sketch.counts.kept) /
                      static_cast<double>(survey.usable_pairs));
}

}  // namespace

DataFigures estimate_figures(const Config& config, const Corpora& corpora, const TextSurvey& survey,
                             const TokenizerPair& tokenizers) {
  Tally tally(survey.sketches.size(), config.data);
  ValidationPairs validation = survey.validation;
  bool is_complete = true;
  for (std::size_t corpus = 0; corpus < survey.sketches.size(); ++corpus) {
    const CorpusSketch& sketch = survey.sketches[corpus];
    for (const DropReason reason : drop_reasons) tally.leave_out(corpus, reason, sketch.counts[reason]);

    std::vector<const SampledPair*> candidates;
    for (const SampledPair& pair : sketch.sample) {
      if (survey.hold_out.holds(pair.source)) {
        validation.add({pair.source, pair.target}, corpora.train[corpus].names);
      } else {
        candidates.push_back(&pair);
      }
    }
    const bool is_whole = std::ssize(sketch.sample) == sketch.counts.kept;
    is_complete = is_complete && is_whole;
    const std::int64_t held_out =
        is_whole ? sketch.counts.kept - std::ssize(candidates) : share_of_held_out(sketch, survey);
    tally.leave_out(corpus, DropReason::held_out, held_out);

    // Each candidate stands for a whole number of pairs, and together they stand for exactly all.
    const std::int64_t pairs = sketch.counts.kept - held_out;
    const std::int64_t count = std::ssize(candidates);
    for (std::int64_t index = 0; index < count; ++index) {
      const SampledPair& pair = *candidates[static_cast<std::size_t>(index)];
      const PairSize size{std::ssize(tokenizers.source.encode(pair.source)),
                          std::ssize(tokenizers.target.encode(pair.target)), std::ssize(pair.source)};
      tally.judge(corpus, size, (index + 1) * pairs / count - index * pairs / count);
    }
  }
  DataFigures figures = tally.figures();
  validation.measure(tokenizers, figures);
  if (!corpora.valid && !is_complete) {
    figures.valid_pairs = figures.held_out;
    figures.valid_longest_source = std::max(figures.valid_longest_source, figures.source_lengths.longest);
    figures.valid_longest_target = std::max(figures.valid_longest_target, figures.target_lengths.longest);
  }
  return figures;
}

}  // namespace verto
