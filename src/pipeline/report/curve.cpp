#include "pipeline/report/curve.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace verto::pipeline {
namespace {

Curve::Point joined(const Curve::Point& a, const Curve::Point& b) {
  const auto share = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  Curve::Point both = a.finite > 0 ? a : b;
  both.records = a.records + b.records;
  both.finite = a.finite + b.finite;
  both.step = std::lerp(a.step, b.step, share(b.records, both.records));
  if (a.finite > 0 && b.finite > 0) {
    both.mean = std::lerp(a.mean, b.mean, share(b.finite, both.finite));
    both.least = std::min(a.least, b.least);
    both.most = std::max(a.most, b.most);
  }
  return both;
}

}  // namespace

void Curve::add(std::int64_t step, double value) {
  last_value_ = value;
  // Finite as a float, in which models compute. That also leaves room for the arithmetic of an axis.
  const bool is_finite = std::abs(value) <= std::numeric_limits<float>::max();
  const Point point{1, is_finite ? 1 : 0, static_cast<double>(step), value, value, value};
  if (!points_.empty() && points_.back().records < records_in_a_point_) {
    points_.back() = joined(points_.back(), point);
    return;
  }
  if (points_.size() == most_points) {
    for (std::size_t index = 0; index < most_points / 2; ++index) {
      points_[index] = joined(points_[2 * index], points_[(2 * index) + 1]);
    }
    points_.resize(most_points / 2);
    records_in_a_point_ *= 2;
  }
  points_.push_back(point);
}

void History::add(const MetricRecord& record) {
  if (!record.is_validation) {
    loss.add(record.step, record.loss);
    learning_rate.add(record.step, record.learning_rate);
    speed.add(record.step, record.target_tokens_per_second);
    gradient_norm.add(record.step, record.gradient_norm);
    return;
  }
  valid_loss.add(record.step, record.valid_loss);
  bleu.add(record.step, record.bleu);
  chrf.add(record.step, record.chrf);
  for (const training::SetScores& scores : record.sets) {
    const auto known = std::ranges::find(sets, scores.name, &Set::name);
    Set& set = known == sets.end() ? sets.emplace_back(scores.name) : *known;
    set.bleu.add(record.step, scores.bleu);
    set.chrf.add(record.step, scores.chrf);
  }
  ++validations;
  latest_validations.push_front(record);
  if (latest_validations.size() > most_listed_validations) latest_validations.pop_back();
}

}  // namespace verto::pipeline
