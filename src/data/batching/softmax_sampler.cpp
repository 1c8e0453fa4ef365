#include "data/batching/softmax_sampler.h"

#include <algorithm>
#include <cmath>
#include "common/random.h"

namespace verto::data {

SoftmaxSampler::SoftmaxSampler(const std::vector<std::int64_t>& counts, std::int64_t size)
    : chances_(counts.size()) {
  std::vector<double> weights(counts.size());
  std::ranges::transform(counts, weights.begin(),
                         [](std::int64_t count) { return std::sqrt(static_cast<double>(count) + 1); });
  // The sum of the chances grows with the factor, which is found by halving.
  double low = 0;
  double high = 1;
  for (int round = 0; round < 40; ++round) {
    const double factor = (low + high) / 2;
    double sum = 0;
    for (std::size_t id = 0; id < weights.size(); ++id)
      sum += chances_[id] = std::min(1.0, factor * weights[id]);
    (sum > static_cast<double>(size) ? high : low) = factor;
  }
}

SoftmaxSample SoftmaxSampler::draw(std::uint64_t key) const {
  SoftmaxSample sample;
  // Marks a whole unit apart on the line of chances: each piece has its chance, and the size hardly varies.
  double to_mark = Random(key).uniform();
  for (std::size_t id = 0; id < chances_.size(); ++id) {
    to_mark -= chances_[id];
    if (to_mark >= 0) continue;
    to_mark += 1;
    sample.ids.push_back(static_cast<TokenId>(id));
    sample.log_chances.push_back(static_cast<float>(std::log(chances_[id])));
  }
  return sample;
}

}  // namespace verto::data
