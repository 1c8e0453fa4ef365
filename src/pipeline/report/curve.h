#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "pipeline/report/metric_record.h"

namespace verto::pipeline {

// A figure by step, in bounded memory: whenever there are too many points, neighbours are joined in twos.
class Curve {
 public:
  static constexpr std::size_t most_points = 400;

  // Stands for consecutive records. The figures are of those with a finite value.
  struct Point {
    std::int64_t records = 0;
    std::int64_t finite = 0;
    double step = 0;  // the mean, of all its records
    double mean = 0;
    double least = 0;
    double most = 0;
  };

  void add(std::int64_t step, double value);

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] std::int64_t records_in_a_point() const { return records_in_a_point_; }
  [[nodiscard]] double last_value() const { return last_value_; }

 private:
  std::vector<Point> points_;
  std::int64_t records_in_a_point_ = 1;
  double last_value_ = 0;
};

// What the page shows of metrics.jsonl.
struct History {
  static constexpr std::size_t most_listed_validations = 20;

  Curve loss;
  Curve valid_loss;
  Curve bleu;
  Curve chrf;
  Curve learning_rate;
  Curve speed;
  Curve gradient_norm;
  struct Set {
    std::string name;
    Curve bleu;
    Curve chrf;
  };
  std::vector<Set> sets;                        // those that are scored by name
  std::deque<MetricRecord> latest_validations;  // newest first
  std::int64_t validations = 0;

  void add(const MetricRecord& record);
};

}  // namespace verto::pipeline
