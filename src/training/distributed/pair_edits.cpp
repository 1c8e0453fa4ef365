#include "training/distributed/pair_edits.h"

#include <algorithm>

#include "data/transforms/both_directions.h"

namespace verto::training {

data::PairEdit pair_edit_for(const Assignment& assignment) {
  const Assignment::Settings& settings = assignment.settings;
  const std::uint64_t seed = settings.objective.seed;
  const data::BothDirections directions{settings.both_directions, data::count_places(assignment.corpora)};
  std::shared_ptr<data::PairSampler> sampler;
  if (settings.sampling.smoothing > 0)
    sampler = std::make_shared<data::PairSampler>(*assignment.tokenizers, settings.sampling, seed);
  std::vector<std::int64_t> ends;  // [corpora], in the numbering of pairs
  ends.reserve(assignment.corpora.size());
  for (const data::CorpusExtent& corpus : assignment.corpora)
    ends.push_back((ends.empty() ? 0 : ends.back()) + corpus.pairs);
  return
      [=, recasing = settings.recasing, tokenizers = assignment.tokenizers, templates = assignment.templates](
          data::DataPosition position, std::int64_t number, data::EncodedPair& pair) {
        const bool is_reversed = directions.reverses(position, number, seed);
        if (recasing.share > 0 && !is_reversed)
          recasing.apply(tokenizers->source, seed, position, pair.source);
        if (sampler) sampler->resample(position, pair);
        if (is_reversed) {
          pair.source.swap(pair.target);
          return;
        }
        const model::SequenceTemplate& ids = templates[std::ranges::upper_bound(ends, number) - ends.begin()];
        ids.wrap_source(pair.source);
        ids.wrap_target(pair.target);
      };
}

}  // namespace verto::training
