#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/report/curve.h"

namespace verto::pipeline {

// Charts as HTML figures. Positions are percentages and there is no scaling of the whole, so a chart fills
// any width while its text keeps its size. Titles and names are HTML.

struct ChartLine {
  std::string name;
  const Curve* curve = nullptr;
  std::string colour;  // a class of the style sheet
  std::string latest;  // its last value, as text
};

struct LineChart {
  enum class Scale {
    from_zero,
    fitted,  // to the values, and logarithmic where they span a wide range
  };

  std::string title;
  std::string unit;
  Scale scale = Scale::from_zero;
  std::vector<ChartLine> lines;
  std::int64_t last_step = 0;
  std::optional<std::int64_t> best_step;
};

std::string line_chart_html(const LineChart& chart);

// `counts` is by length. Lengths from `cut` on share the last bar.
std::string histogram_html(const std::string& title, const std::string& caption,
                           std::span<const std::int64_t> counts, std::int64_t cut, const std::string& colour);

// Bars of scores, each `width` wide, of which the second half lie above a threshold at 0. The outer two hold
// all beyond.
std::string threshold_histogram_html(const std::string& title, const std::string& caption,
                                     std::span<const std::int64_t> bars, double width);

}  // namespace verto::pipeline
