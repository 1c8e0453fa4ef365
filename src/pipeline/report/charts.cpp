#include "pipeline/report/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "common/text.h"
#include "pipeline/report/axis.h"

namespace verto::pipeline {
namespace {

struct Frame {
  ChartAxis across;
  ChartAxis up;

  // In percent of the plot, from its top left corner.
  [[nodiscard]] double x(double value) const { return 100 * across.place(value); }
  [[nodiscard]] double y(double value) const { return 100 * (1 - up.place(value)); }
};

std::string plot_svg(const Frame& frame, std::string_view title, std::string_view across_name,
                     std::string_view up_suffix, std::string_view marks) {
  std::string svg =
      fmt::format(R"(<div class="plot"><svg role="img" aria-label="{}, by {}">)", title, across_name);
  for (const double tick : frame.up.ticks) {
    svg += fmt::format(R"(<line class="grid" x2="100%" y1="{0:.2f}%" y2="{0:.2f}%"/>)"
                       R"(<text class="up" x="-7" y="{0:.2f}%" dy="4">{1}{2}</text>)",
                       frame.y(tick), frame.up.label(tick), up_suffix);
  }
  for (const double tick : frame.across.ticks) {
    svg += fmt::format(R"(<svg x="{:.2f}%" y="100%"><line class="rule" y2="4"/><text y="17">{}</text></svg>)",
                       frame.x(tick), frame.across.label(tick));
  }
  return svg + fmt::format(R"(<line class="rule" x2="100%" y1="100%" y2="100%"/>)"
                           R"(<text x="50%" y="100%" dy="33">{}</text>{}</svg></div>)",
                           across_name, marks);
}

// Nothing if there is no finite value.
std::optional<ChartAxis> value_axis(const LineChart& chart) {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  for (const ChartLine& line : chart.lines) {
    for (const Curve::Point& point : line.curve->points()) {
      if (point.finite == 0) continue;
      least = std::min(least, point.least);
      most = std::max(most, point.most);
    }
  }
  if (least > most) return std::nullopt;
  if (chart.scale == LineChart::Scale::from_zero)
    return ChartAxis::linear(std::min(least, 0.0), std::max(most, 0.0));
  return least > 1e-30 && most > 4 * least ? ChartAxis::logarithmic(least, most)
                                           : ChartAxis::linear(least, most);
}

// The line breaks where nothing was finite. Behind a point that stands for many records is their range.
std::string curve_svg(const Frame& frame, const Curve& curve) {
  std::string line;
  std::string band;
  std::string band_return;
  for (std::size_t index = 0; index < curve.points().size(); ++index) {
    const Curve::Point& point = curve.points()[index];
    if (point.finite == 0) continue;
    const auto at = [&](double value) {
      return fmt::format("{:.2f} {:.2f}", frame.x(point.step), frame.y(value));
    };
    const bool starts = index == 0 || curve.points()[index - 1].finite == 0;
    const bool ends = index + 1 == curve.points().size() || curve.points()[index + 1].finite == 0;
    line += (starts ? "M" : "L") + at(point.mean) + (starts && ends ? "h0" : "");
    if (curve.records_in_a_point() == 1) continue;
    band += (starts ? "M" : "L") + at(point.most);
    band_return.insert(0, "L" + at(point.least));
    if (ends) band += std::exchange(band_return, {}) + "Z";
  }
  return fmt::format(R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none">)"
                     R"(<path class="band" d="{}"/><path class="line" d="{}"/></svg>)",
                     band, line);
}

std::string point_marks_svg(const Frame& frame, const ChartLine& line) {
  constexpr std::size_t most_dots = 30;
  const std::vector<Curve::Point>& points = line.curve->points();
  std::string marks;
  for (const Curve::Point& point : points) {
    const std::string step = format_count(std::llround(point.step));
    if (point.finite < point.records) {
      marks +=
          fmt::format(R"(<text class="lost" x="{:.2f}%" dy="4">×<title>not finite at step {}</title></text>)",
                      frame.x(point.step), step);
    } else if (points.size() <= most_dots) {
      marks += fmt::format(
          R"(<circle cx="{:.2f}%" cy="{:.2f}%" r="3.5"><title>{:.4g} at step {}</title></circle>)",
          frame.x(point.step), frame.y(point.mean), point.mean, step);
    }
  }
  return marks;
}

std::string best_mark_svg(const Frame& frame, std::int64_t step) {
  return fmt::format(R"(<line class="best" x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)"
                     R"(<text x="{0:.2f}%" dy="-6">best</text>)",
                     frame.x(static_cast<double>(step)));
}

std::string figure_html(std::string_view title, std::string_view unit, std::string_view legend,
                        std::string_view plot) {
  return fmt::format("<figure><figcaption><h3>{} <small>{}</small></h3><p>{}</p></figcaption>\n{}</figure>\n",
                     title, unit, legend, plot);
}

}  // namespace

std::string line_chart_html(const LineChart& chart) {
  std::string legend;
  std::int64_t not_finite = 0;
  for (const ChartLine& line : chart.lines) {
    if (line.curve->points().empty()) continue;
    legend +=
        fmt::format(R"(<span class="key {}">{} <b>{}</b></span> )", line.colour, line.name, line.latest);
    for (const Curve::Point& point : line.curve->points()) not_finite += point.records - point.finite;
  }
  if (not_finite > 0)
    legend += fmt::format(R"(<span class="lost">× {} not finite</span>)", format_count(not_finite));

  const std::optional<ChartAxis> up = value_axis(chart);
  if (!up)
    return figure_html(chart.title, chart.unit, legend,
                       R"(<div class="plot empty">Nothing to plot yet</div>)");
  const Frame frame{ChartAxis::counting(static_cast<double>(chart.last_step)), *up};
  std::string marks = chart.best_step ? best_mark_svg(frame, *chart.best_step) : "";
  for (const ChartLine& line : chart.lines) {
    marks += fmt::format("\n<g class=\"{}\">{}{}</g>", line.colour, curve_svg(frame, *line.curve),
                         point_marks_svg(frame, line));
  }
  return figure_html(chart.title, chart.unit + (up->is_logarithmic ? ", log scale" : ""), legend,
                     plot_svg(frame, chart.title, "step", "", marks));
}

std::string histogram_html(const std::string& title, const std::string& caption,
                           std::span<const std::int64_t> counts, std::int64_t cut,
                           const std::string& colour) {
  constexpr std::int64_t most_bars = 64;
  const std::int64_t width = (cut / most_bars) + 1;  // in lengths
  const auto all = static_cast<double>(std::max<std::int64_t>(std::reduce(counts.begin(), counts.end()), 1));
  std::vector<std::int64_t> bars((cut / width) + 1);
  for (std::int64_t length = 0; length < std::ssize(counts); ++length) {
    bars[std::min(length, cut) / width] += counts[length];
  }

  const Frame frame{ChartAxis::counting(static_cast<double>(std::ssize(bars) * width)),
                    ChartAxis::linear(0, 100 * static_cast<double>(std::ranges::max(bars)) / all)};
  std::string marks;
  for (std::int64_t bar = 0; bar < std::ssize(bars); ++bar) {
    if (bars[bar] == 0) continue;
    const double share = static_cast<double>(bars[bar]) / all;
    const std::int64_t first = bar * width;
    const std::int64_t last = bar + 1 < std::ssize(bars) ? first + width - 1 : std::ssize(counts) - 1;
    const double height = std::max(100 - frame.y(100 * share), 0.6);  // a rare length stays visible
    const double breadth = frame.x(static_cast<double>(width));
    marks += fmt::format(R"(<rect x="{:.2f}%" y="{:.2f}%" width="{:.2f}%" height="{:.2f}%">)"
                         "<title>length {}{}: {}</title></rect>",
                         frame.x(static_cast<double>(first) - 0.5) + (0.07 * breadth), 100 - height,
                         0.86 * breadth, height, first, last > first ? fmt::format(" to {}", last) : "",
                         format_share(share));
  }
  return figure_html(title, "share of sentences", caption,
                     plot_svg(frame, title, "length in pieces", "%",
                              fmt::format("\n<g class=\"{}\">{}</g>", colour, marks)));
}

std::string threshold_histogram_html(const std::string& title, const std::string& caption,
                                     std::span<const std::int64_t> bars, double width) {
  const double reach = width * static_cast<double>(bars.size()) / 2;
  const Frame frame{
      ChartAxis::linear(-reach, reach),
      ChartAxis::logarithmic(0.5, static_cast<double>(std::max<std::int64_t>(std::ranges::max(bars), 10)))};
  std::string marks = fmt::format(
      R"(<line class="best" x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/><text x="{0:.2f}%" dy="-6">threshold</text>)",
      frame.x(0));
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    if (bars[bar] == 0) continue;
    const double start = (width * static_cast<double>(bar)) - reach;
    const double top = frame.y(static_cast<double>(bars[bar]));
    marks += fmt::format(
        R"(<rect class="{}" x="{:.2f}%" y="{:.2f}%" width="{:.2f}%" height="{:.2f}%"><title>{}</title></rect>)",
        start < 0 ? "blue" : "orange", frame.x(start), top, 0.86 * (frame.x(width) - frame.x(0)), 100 - top,
        format_count(bars[bar], "pair"));
  }
  return figure_html(title, "pairs, log scale", caption, plot_svg(frame, title, "score", "", marks));
}

}  // namespace verto::pipeline
