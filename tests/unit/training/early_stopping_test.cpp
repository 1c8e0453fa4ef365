#include "training/early_stopping.h"

#include <gtest/gtest.h>

#include <vector>

namespace verto {
namespace {

TEST(EarlyStopping, TheLossDecidesUntilScoresMeanSomething) {
  EXPECT_TRUE(
      is_better({.loss = 5, .bleu = 0.1, .chrf = 3}, {.loss = 6, .bleu = 0.2, .chrf = 9}, ValidMetric::chrf));
  const ValidationResult fluent{.loss = 3, .bleu = 30, .chrf = 50};
  const ValidationResult likely{.loss = 2, .bleu = 29, .chrf = 51};
  EXPECT_TRUE(is_better(fluent, likely, ValidMetric::bleu));
  EXPECT_TRUE(is_better(likely, fluent, ValidMetric::chrf));
  EXPECT_TRUE(is_better(likely, fluent, ValidMetric::loss));
}

TEST(EarlyStopping, ATieIsNoNewBest) {
  const std::vector<ValidationResult> history{{.loss = 3}, {.loss = 2}, {.loss = 2}, {.loss = 2.5}};
  EXPECT_EQ(validations_since_best(history, ValidMetric::loss), 2);
  EXPECT_EQ(validations_since_best({}, ValidMetric::loss), 0);
}

TEST(EarlyStopping, OverfittingIsARiseOverManyChecksWhileTrainingLossFalls) {
  const auto history = [](int checks, double rise, double fall) {
    std::vector<ValidationResult> results;
    results.reserve(checks);
    for (int check = 0; check < checks; ++check) {
      results.push_back({.step = check, .loss = 2 + (rise * check), .training_loss = 2 - (fall * check)});
    }
    return results;
  };
  EXPECT_TRUE(notice_overfitting(history(5, 0.1, 0.1)));
  EXPECT_FALSE(notice_overfitting(history(4, 0.1, 0.1)));
  EXPECT_FALSE(notice_overfitting(history(9, 0.001, 0.1)));
  EXPECT_FALSE(notice_overfitting(history(9, 0.1, 0)));
  EXPECT_FALSE(notice_overfitting({}));
}

}  // namespace
}  // namespace verto
