#include "report/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace verto {
namespace {

constexpr double most_intervals = 5;  // as many labels as fit on a phone
constexpr double rounding_slack = 1e-9;

// The least of 1, 2 or 5 times a power of ten that cuts `span` into few enough intervals.
double round_interval(double span) {
  const double least = span / most_intervals * (1 - rounding_slack);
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

Axis Axis::counting(double most) {
  most = std::max(most, 1.0);
  Axis axis{.most = most, .ticks = multiples_around(0, most, std::max(round_interval(most), 1.0))};
  if (axis.ticks.back() > most) axis.ticks.pop_back();
  return axis;
}

Axis Axis::linear(double least, double most) {
  // Values that are all but equal would give ticks that no label tells apart.
  const double size = std::max(std::abs(least), std::abs(most));
  if (size < 1e-30) {
    most = 1;
  } else if (most - least < size / 100) {
    most += size / 100;
    least -= size / 100;
  }
  const std::vector<double> ticks = multiples_around(least, most, round_interval(most - least));
  return {.least = ticks.front(), .most = ticks.back(), .ticks = ticks};
}

Axis Axis::logarithmic(double least, double most) {
  const double low = std::log10(least);
  const double high = std::max(std::log10(most), low + 1);
  std::vector<double> ticks = multiples_around(low, high, std::ceil((high - low) / most_intervals));
  for (double& tick : ticks) tick = std::pow(10, tick);
  return {.least = ticks.front(), .most = ticks.back(), .is_logarithmic = true, .ticks = ticks};
}

double Axis::place(double value) const {
  const double share =
      is_logarithmic ? std::log(value / least) / std::log(most / least) : (value - least) / (most - least);
  return share > 0 ? std::min(share, 1.0) : 0;
}

std::string Axis::label(double tick) const {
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

}  // namespace verto
