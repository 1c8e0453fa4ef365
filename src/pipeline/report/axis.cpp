#include "pipeline/report/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace verto::pipeline {
namespace {

constexpr double most_intervals_up = 5;
constexpr double most_intervals_across = 6;  // as many labels as fit on a phone
constexpr double rounding_slack = 1e-9;

// The least of 1, 2 or 5 times a power of ten that cuts `span` into at most this many `intervals`.
double round_interval(double span, double intervals) {
  const double least = span / intervals * (1 - rounding_slack);
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

// The multiples of `interval` from the last at or below `least` to the first at or above `most`.
std::vector<double> multiples_around(double least, double most, double interval) {
  const auto first = std::llround(std::floor((least / interval) + rounding_slack));
  const auto last = std::llround(std::ceil((most / interval) - rounding_slack));
  std::vector<double> multiples;
  for (auto index = first; index <= last; ++index) multiples.push_back(static_cast<double>(index) * interval);
  return multiples;
}

}  // namespace

ChartAxis ChartAxis::counting(double most) {
  most = std::max(most, 1.0);
  ChartAxis axis{
      .most = most,
      .ticks = multiples_around(0, most, std::max(round_interval(most, most_intervals_across), 1.0))};
  if (axis.ticks.back() > most) axis.ticks.pop_back();
  return axis;
}

ChartAxis ChartAxis::linear(double least, double most) {
  // Values that are all but equal would give ticks that no label tells apart.
  const double size = std::max(std::abs(least), std::abs(most));
  if (size < 1e-30) {
    most = 1;
  } else if (most - least < size / 100) {
    most += size / 100;
    least -= size / 100;
  }
  const std::vector<double> ticks =
      multiples_around(least, most, round_interval(most - least, most_intervals_up));
  return {.least = ticks.front(), .most = ticks.back(), .ticks = ticks};
}

ChartAxis ChartAxis::logarithmic(double least, double most) {
  const double low = std::log10(least);
  const double high = std::log10(most);
  const bool is_narrow = high - low < 1.5;
  std::vector<double> ticks;
  for (const double exponent : multiples_around(low, high, std::ceil((high - low) / most_intervals_up))) {
    const double power = std::pow(10, exponent);
    ticks.push_back(power);
    if (is_narrow) ticks.insert(ticks.end(), {2 * power, 5 * power});
  }
  while (ticks[1] <= least) ticks.erase(ticks.begin());
  while (ticks[ticks.size() - 2] >= most) ticks.pop_back();
  return {.least = ticks.front(), .most = ticks.back(), .is_logarithmic = true, .ticks = ticks};
}

double ChartAxis::place(double value) const {
  const double share =
      is_logarithmic ? std::log(value / least) / std::log(most / least) : (value - least) / (most - least);
  return share > 0 ? std::min(share, 1.0) : 0;
}

std::string ChartAxis::label(double tick) const {
  if (tick == 0) return "0";
  const double size = is_logarithmic ? tick : std::max(std::abs(least), std::abs(most));
  if (size < 0.01 || size >= 1e9) {
    const double exponent = std::floor(std::log10(std::abs(tick)) + rounding_slack);
    return fmt::format("{:.4g}e{:.0f}", tick / std::pow(10, exponent), exponent);
  }
  if (size >= 1e6) return fmt::format("{:.4g}M", tick / 1e6);
  if (size >= 1e4) return fmt::format("{:.4g}k", tick / 1e3);
  return fmt::format("{:.4g}", tick);
}

}  // namespace verto::pipeline
