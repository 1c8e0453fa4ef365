#include "run/pair_edits.h"

#include "train/both_directions.h"

namespace verto {

PairEdit pair_edit_for(const Assignment& assignment) {
  const Assignment::Settings& settings = assignment.settings;
  const std::uint64_t seed = settings.objective.seed;
  const BothDirections directions{settings.both_directions, count_places(assignment.corpora)};
  std::shared_ptr<PairSampler> sampler;
  if (settings.sampling.smoothing > 0)
    sampler = std::make_shared<PairSampler>(*assignment.tokenizers, settings.sampling, seed);
  return [=](DataPosition position, std::int64_t number, EncodedPair& pair) {
    if (sampler) sampler->resample(position, pair);
    if (directions.reverses(position, number, seed)) pair.source.swap(pair.target);
  };
}

}  // namespace verto
