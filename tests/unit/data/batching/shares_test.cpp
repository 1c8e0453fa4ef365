#include <gtest/gtest.h>

#include <algorithm>
#include <barrier>
#include <thread>

#include "data/batching/batch_stream.h"
#include "data/batching/forecast.h"
#include "made_up_store.h"

namespace verto {
namespace {

constexpr EndMarkers share_markers{-1, -2};

class CountingStore : public testing::MadeUpStore {
 public:
  using MadeUpStore::MadeUpStore;

  void read(std::int64_t number, EncodedPair& pair) const override {
    ++reads;
    MadeUpStore::read(number, pair);
  }

  mutable std::int64_t reads = 0;
};

struct SharedEpochs {
  std::vector<std::vector<Update>> updates;  // [workers, steps]
  std::vector<std::int64_t> reads;           // [workers]
};

// From `position` to the end of the epoch after it, with a thread for each worker.
SharedEpochs share_epochs(std::int64_t pairs, BatchLimits limits, int workers, DataPosition position = {}) {
  SharedEpochs shared{std::vector<std::vector<Update>>(workers), std::vector<std::int64_t>(workers)};
  std::vector<std::span<float>> offered(workers);
  std::barrier all_have_offered(workers, [&]() noexcept {
    for (std::size_t index = 0; index < offered.front().size(); ++index) {
      float sum = 0;
      for (const std::span<float> values : offered) sum += values[index];
      for (const std::span<float> values : offered) values[index] = sum;
    }
  });
  const auto work = [&](int rank) {
    const auto sum = [&](std::span<float> values) {
      offered[rank] = values;
      all_have_offered.arrive_and_wait();
    };
    const CountingStore store(pairs);
    BatchStream stream(store, {{pairs}}, share_markers, limits, 1, position, {rank, workers, sum});
    while (stream.position().epoch < position.epoch + 2) shared.updates[rank].push_back(stream.next());
    shared.reads[rank] = store.reads;
  };
  std::vector<std::thread> threads;
  threads.reserve(workers);
  for (int rank = 0; rank < workers; ++rank) threads.emplace_back(work, rank);
  for (std::thread& thread : threads) thread.join();
  return shared;
}

// Place, then pair number, for each pair.
void append_pairs(const Update& update, std::vector<std::int64_t>& pairs) {
  for (const Batch& batch : update.batches) {
    for (std::size_t index = 0; index < batch.places.size(); ++index) {
      pairs.insert(pairs.end(), {batch.places[index], batch.pair_numbers[index]});
    }
  }
}

Load load_of_share(const Update& update, const BatchLimits& limits) {
  Load share;
  for (const Batch& batch : update.batches) {
    const Load load{batch.source.sentences(), batch.source.tokens(), batch.target.tokens()};
    EXPECT_TRUE(load.pairs > 0 && fits_batch(load, limits));
    share = share + load;
  }
  return share;
}

TEST(Shares, TogetherTheyAreWhatOneWorkerTakes) {
  Random random(1);
  const auto up_to = [&](std::uint64_t most) { return static_cast<std::int64_t>(1 + random.below(most)); };
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const std::int64_t pairs = trial < 2 ? 8305 : up_to(trial < 10 ? 8 : 1500);
    const int workers = 1 + static_cast<int>(up_to(5));
    BatchLimits limits{up_to(300)};
    if (trial % 3 == 0) limits.batch_sentences = up_to(20);
    if (trial % 2 == 0) limits.update_tokens = up_to(trial % 4 == 0 ? 900 : 30'000);
    const DataPosition start{up_to(3), up_to(pairs) - 1};
    const std::vector<Update> alone = share_epochs(pairs, limits, 1, start).updates.front();
    const SharedEpochs shared = share_epochs(pairs, limits, workers, start);

    std::vector<std::int64_t> expected;
    for (const Update& update : alone) append_pairs(update, expected);
    std::vector<std::int64_t> taken;
    for (std::size_t step = 0; step < shared.updates.front().size(); ++step) {
      const Update& first = shared.updates.front()[step];
      EXPECT_FALSE(first.batches.empty());
      Load sum;
      for (const std::vector<Update>& own : shared.updates) {
        append_pairs(own.at(step), taken);
        sum = sum + load_of_share(own[step], limits);
        EXPECT_EQ(own[step].target_tokens, first.target_tokens);
        EXPECT_TRUE(limits.update_tokens || own[step].batches.size() <= 1);
      }
      EXPECT_EQ(first.pairs, sum.pairs);
      EXPECT_EQ(first.source_tokens, sum.source_tokens);
      EXPECT_EQ(first.target_tokens, sum.target_tokens);
      EXPECT_TRUE(!limits.update_tokens || first.pairs == alone.at(step).pairs);
    }
    EXPECT_EQ(taken, expected);
  }
}

TEST(Shares, AreEvenAndCostEachWorkerOnlyItsPartOfTheReading) {
  constexpr int workers = 64;
  constexpr std::int64_t pairs = 40'000;
  const BatchLimits limits{.batch_tokens = 3000, .update_tokens = workers * 2500};
  const SharedEpochs shared = share_epochs(pairs, limits, workers);
  for (const std::vector<Update>& own : shared.updates) {
    for (const Update& update : own) {
      constexpr double longest_pair = 200;
      const Load share = load_of_share(update, limits);
      EXPECT_NEAR(share.source_tokens + share.target_tokens,
                  static_cast<double>(update.source_tokens + update.target_tokens) / workers, longest_pair);
    }
  }
  // Two epochs, in which a pair is read once for its length and once for its batch.
  EXPECT_LT(std::ranges::max(shared.reads), 1.1 * 2 * 2 * pairs / workers);
}

TEST(Shares, TheForecastCountsOneBatchAWorker) {
  const BatchLimits limits{.batch_tokens = 10'000, .batch_sentences = 16};
  for (const int workers : {2, 3, 7}) {
    const BatchForecast forecast = forecast_batches({8305, 100'000, 100'000}, limits, workers);
    EXPECT_EQ(2 * forecast.steps_per_epoch, std::ssize(share_epochs(8305, limits, workers).updates.front()));
    EXPECT_EQ(forecast.pairs_per_step, 16 * workers);
  }
}

}  // namespace
}  // namespace verto
