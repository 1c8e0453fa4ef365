#include "metrics/bootstrap.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace verto::metrics {
namespace {

constexpr std::size_t resamplings = 1000;

// PCG64, in the state that NumPy gives it for the seed 12345, read 32 bits at a time.
class LineDraws {
 public:
  // Lemire's method, which rejects the few draws that would favour some lines.
  std::uint32_t below(std::uint32_t bound) {
    std::uint64_t product = std::uint64_t{next()} * bound;
    while (static_cast<std::uint32_t>(product) < -bound % bound) product = std::uint64_t{next()} * bound;
    return product >> 32U;
  }

 private:
  using Wide = unsigned __int128;
  static constexpr Wide wide(std::uint64_t high, std::uint64_t low) { return (Wide{high} << 64U) | low; }

  std::uint32_t next() {
    has_half_ = !has_half_;
    if (!has_half_) return output_ >> 32U;
    state_ = (state_ * wide(0x2360ed051fc65da4, 0x4385df649fccf645)) +
             wide(0xc9c7353e6e2b1f28, 0x7d761f2d4027fae7);
    output_ =
        std::rotr(static_cast<std::uint64_t>(state_ ^ (state_ >> 64U)), static_cast<int>(state_ >> 122U));
    return static_cast<std::uint32_t>(output_);
  }

  Wide state_ = wide(0x1905e0335aae9634, 0x9199b0d09775add5);
  std::uint64_t output_ = 0;
  bool has_half_ = false;
};

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

std::vector<double> resampled_scores(const Metric& metric, const std::vector<Counts>& lines) {
  LineDraws draws;
  std::vector<double> scores(resamplings);
  for (double& score : scores) {
    Counts sum(lines.front().size());
    for (std::size_t taken = 0; taken < lines.size(); ++taken) sum += lines[draws.below(lines.size())];
    score = metric.score(sum);
  }
  return scores;
}

Interval interval_of(std::vector<double> resampled) {
  std::ranges::sort(resampled);
  const std::size_t tail = resampled.size() / 40;
  return {mean_of(resampled), resampled[tail], resampled[resampled.size() - 1 - tail]};
}

double p_value(double difference, const std::vector<double>& resampled, const std::vector<double>& others) {
  // sacreBLEU calls two equal systems significantly different.
  if (resampled == others) return 1;
  std::vector<double> gaps(resampled.size());
  std::ranges::transform(resampled, others, gaps.begin(), [](double a, double b) { return std::abs(a - b); });
  const auto larger = std::ranges::count_if(
      gaps, [difference, mean = mean_of(gaps)](double gap) { return gap - mean > std::abs(difference); });
  return static_cast<double>(larger + 1) / static_cast<double>(gaps.size() + 1);
}

}  // namespace verto::metrics
