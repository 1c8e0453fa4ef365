#pragma once

#include <string>
#include <vector>

namespace verto::pipeline {

// A range of finite values, with round ones marked.
struct ChartAxis {
  double least = 0;
  double most = 1;
  bool is_logarithmic = false;
  std::vector<double> ticks;

  // From 0 to exactly `most`, marked at whole numbers: for steps and lengths.
  static ChartAxis counting(double most);
  // Widened to round ends.
  static ChartAxis linear(double least, double most);
  // Likewise. `least` is above 0, and `most` at least twice that.
  static ChartAxis logarithmic(double least, double most);

  // From 0 at `least` to 1 at `most`.
  [[nodiscard]] double place(double value) const;
  // Short, and in one manner for all ticks: 2.5, 20k, 5e-4.
  [[nodiscard]] std::string label(double tick) const;
};

}  // namespace verto::pipeline
