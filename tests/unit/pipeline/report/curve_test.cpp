#include "pipeline/report/curve.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/random.h"
#include "pipeline/report/axis.h"

namespace verto::testing {
namespace {

TEST(Curve, KeepsEveryRecordWhileTheyAreFew) {
  Curve curve;
  for (int step = 1; step <= 400; ++step) curve.add(step, 2.0 * step);
  ASSERT_EQ(curve.points().size(), 400);
  EXPECT_EQ(curve.points()[9].step, 10);
  EXPECT_EQ(curve.points()[9].mean, 20);
}

TEST(Curve, AMillionRecordsKeepTheirMeansAndTheirOneSpike) {
  Curve curve;
  for (int step = 1; step <= 1'000'000; ++step) curve.add(step, step == 700'000 ? 1e9 : 3.0 * step);
  EXPECT_LE(curve.points().size(), Curve::most_points);
  EXPECT_GE(curve.points().size(), Curve::most_points / 2);
  std::int64_t records = 0;
  int spikes = 0;
  for (const Curve::Point& point : curve.points()) {
    EXPECT_NEAR(point.step, static_cast<double>((2 * records) + point.records + 1) / 2, 1e-3);
    EXPECT_EQ(point.least, 3.0 * static_cast<double>(records + 1));
    records += point.records;
    spikes += point.most == 1e9 ? 1 : 0;
    EXPECT_TRUE(point.most == 1e9 || std::abs(point.mean - (3 * point.step)) < 1e-3);
  }
  EXPECT_EQ(records, 1'000'000);
  EXPECT_EQ(spikes, 1);
}

TEST(Curve, CountsValuesThatAreNotFiniteAndLeavesThemOutOfMeans) {
  Curve curve;
  for (int step = 0; step < 1600; ++step)
    curve.add(step, std::array{std::nan(""), 1.0, HUGE_VAL, 3.0}[step % 4]);
  for (const Curve::Point& point : curve.points()) {
    EXPECT_EQ(point.records, 4);
    EXPECT_EQ(point.finite, 2);
    EXPECT_EQ(point.mean, 2);
  }
}

std::string labels_of(const ChartAxis& axis) {
  std::string labels;
  for (const double tick : axis.ticks) labels += axis.label(tick) + ' ';
  return labels;
}

TEST(ChartAxis, MarksRoundValues) {
  EXPECT_EQ(labels_of(ChartAxis::linear(1.3, 8.4)), "0 2 4 6 8 10 ");
  EXPECT_EQ(labels_of(ChartAxis::linear(0, 0.0014)), "0 5e-4 1e-3 1.5e-3 ");
  EXPECT_EQ(labels_of(ChartAxis::linear(0, 0)), "0 0.2 0.4 0.6 0.8 1 ");
  EXPECT_EQ(labels_of(ChartAxis::counting(2640)), "0 500 1000 1500 2000 2500 ");
  EXPECT_EQ(labels_of(ChartAxis::counting(100'000)), "0 20k 40k 60k 80k 100k ");
  EXPECT_EQ(labels_of(ChartAxis::counting(2)), "0 1 2 ");
  EXPECT_EQ(labels_of(ChartAxis::logarithmic(2, 30'000)), "1 10 100 1000 10k 100k ");
  EXPECT_EQ(labels_of(ChartAxis::logarithmic(0.6, 8.4)), "0.5 1 2 5 10 ");
  EXPECT_DOUBLE_EQ(ChartAxis::logarithmic(1, 100).place(10), 0.5);
}

TEST(ChartAxis, CoversAnyRangeWithAFewDistinctLabels) {
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const double least = std::pow(10, (50 * random.uniform()) - 25);
    const double most = trial % 5 == 0 ? least : least * (1 + std::pow(10, (20 * random.uniform()) - 12));
    for (const ChartAxis& axis : {ChartAxis::linear(least, most), ChartAxis::linear(-most, -least),
                                  ChartAxis::logarithmic(least, 2 * most)}) {
      std::set<std::string> labels;
      for (const double tick : axis.ticks) labels.insert(axis.label(tick));
      ASSERT_EQ(labels.size(), axis.ticks.size()) << labels_of(axis);
      ASSERT_TRUE(labels.size() >= 2 && labels.size() <= 7) << labels_of(axis);
      ASSERT_GE(std::max(axis.most, -axis.least), most * (1 - 1e-6));
    }
  }
}

}  // namespace
}  // namespace verto::testing
