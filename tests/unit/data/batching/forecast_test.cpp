#include "data/batching/forecast.h"

#include <gtest/gtest.h>

#include "data/batching/batch_stream.h"
#include "made_up_store.h"

namespace verto {
namespace {

TEST(BatchForecast, IsExactWhenOnlySentencesBind) {
  const BatchForecast large = forecast_batches({40'000'000, 400'000'000, 440'000'000}, {2048, 64});
  EXPECT_EQ(large.steps_per_epoch, 625'000);
  EXPECT_EQ(large.pairs_per_step, 64);
  EXPECT_NEAR(large.fullness, 64.0 * 11 / 2048, 0.002);
  EXPECT_EQ(forecast_batches({8305, 83'050, 83'050}, {2048, 16}).steps_per_epoch, 520);
  EXPECT_EQ(forecast_batches({40'000'001, 400'000'000, 400'000'000}, {2048, 7}).steps_per_epoch, 5'714'286);
}

TEST(BatchForecast, CopesWithExtremes) {
  EXPECT_EQ(forecast_batches({}, {100}).steps_per_epoch, 0);
  EXPECT_EQ(forecast_batches({3, 30, 30}, {1000}).steps_per_epoch, 1);
  EXPECT_DOUBLE_EQ(forecast_batches({3, 30, 30}, {1000}).fullness, 0.03);
  EXPECT_EQ(forecast_batches({1'000'000, 10'000'000, 10'000'000}, {1}).steps_per_epoch, 1'000'000);
  EXPECT_EQ(forecast_batches({40'000'000, 400'000'000, 400'000'000}, {2048, {}, 100'000'000}).steps_per_epoch,
            4);
}

TEST(BatchForecast, IsWithinTwoPercentOfTheStream) {
  constexpr std::int64_t pairs = 30'000;
  const std::vector<BatchLimits> all_limits{{100}, {1800}, {1000, 75}, {300, {}, 2000}, {4000, 32, 1500}};
  for (const double target_ratio : {1.0, 1.7}) {
    const testing::MadeUpStore store(pairs, target_ratio);
    for (const BatchLimits& limits : all_limits) {
      EpochTotals totals{pairs};
      double steps = 0;
      double batches = 0;
      double tokens = 0;
      for (BatchStream stream(store, {{pairs}}, {0, 0}, limits, 1); stream.position().epoch == 0; ++steps) {
        for (const Batch& batch : stream.next().batches) {
          totals.source_tokens += batch.source.tokens();
          totals.target_tokens += batch.target.tokens();
          tokens += static_cast<double>(std::max(batch.source.tokens(), batch.target.tokens()));
          ++batches;
        }
      }
      const BatchForecast forecast = forecast_batches(totals, limits);
      SCOPED_TRACE(limits.batch_tokens);
      EXPECT_NEAR(forecast.steps_per_epoch, steps, 0.02 * steps);
      EXPECT_NEAR(forecast.batches_per_epoch, batches, 0.02 * batches);
      EXPECT_NEAR(forecast.fullness, tokens / batches / static_cast<double>(limits.batch_tokens), 0.02);
    }
  }
}

}  // namespace
}  // namespace verto
