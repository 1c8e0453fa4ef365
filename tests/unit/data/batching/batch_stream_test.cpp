#include "data/batching/batch_stream.h"

#include <algorithm>

#include "made_up_store.h"
#include "support/assertions.h"

namespace verto {
namespace {

using testing::MadeUpStore;

constexpr EndMarkers end_markers{-1, -2};

std::vector<std::int64_t> numbers_in(const Update& update) {
  std::vector<std::int64_t> numbers;
  for (const Batch& batch : update.batches)
    numbers.insert(numbers.end(), batch.pair_numbers.begin(), batch.pair_numbers.end());
  return numbers;
}

BatchLimits random_limits(Random& random) {
  const auto up_to = [&](std::uint64_t most) { return static_cast<std::int64_t>(1 + random.below(most)); };
  BatchLimits limits{up_to(300)};
  if (random.below(2) == 0) limits.batch_sentences = up_to(20);
  if (random.below(2) == 0) limits.update_tokens = up_to(900);
  return limits;
}

void expect_within(const Update& update, const BatchLimits& limits) {
  Update sum;
  for (const Batch& batch : update.batches) {
    const std::int64_t pairs = batch.source.sentences();
    EXPECT_GE(pairs, 1);
    EXPECT_LE(pairs, limits.batch_sentences.value_or(pairs));
    EXPECT_TRUE(pairs == 1 || std::max(batch.source.tokens(), batch.target.tokens()) <= limits.batch_tokens);
    sum.pairs += pairs;
    sum.source_tokens += batch.source.tokens();
    sum.target_tokens += batch.target.tokens();
  }
  EXPECT_EQ(update.pairs, sum.pairs);
  EXPECT_EQ(update.source_tokens, sum.source_tokens);
  EXPECT_EQ(update.target_tokens, sum.target_tokens);
  EXPECT_TRUE(update.batches.size() == 1 || limits.update_tokens);
  EXPECT_TRUE(update.pairs == 1 || std::max(sum.source_tokens, sum.target_tokens) <=
                                       limits.update_tokens.value_or(limits.batch_tokens));
}

TEST(BatchStream, EachPairComesOnceAnEpochAcrossResumesAndChangedBudgets) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const auto size = static_cast<std::int64_t>(trial == 0 ? 8305 : 1 + random.below(trial < 20 ? 8 : 700));
    const MadeUpStore store(size);
    std::vector<int> uses(size);
    const auto epoch = static_cast<std::int64_t>(random.below(5));
    for (DataPosition position{epoch, 0}; position.epoch == epoch;) {
      const BatchLimits limits = random_limits(random);
      BatchStream stream(store, {{size}}, end_markers, limits, trial, position);
      for (auto steps = 1 + random.below(30); steps > 0 && position.epoch == epoch; --steps) {
        const Update update = stream.next();
        expect_within(update, limits);
        ASSERT_EQ(update.batches.front().places.front(), position.place);
        for (const std::int64_t number : numbers_in(update)) ++uses[number];
        const std::int64_t place = position.place + update.pairs;
        position = stream.position();
        ASSERT_EQ(position, (place == size ? DataPosition{epoch + 1, 0} : DataPosition{epoch, place}));
      }
    }
    ASSERT_EQ(uses, std::vector(size, 1)) << trial;
  }
}

TEST(BatchStream, KeepsTheShortLastBatch) {
  const MadeUpStore store(8305);
  BatchStream stream(store, {{8305}}, end_markers, {100'000, 16}, 1);
  for (int step = 0; step < 519; ++step) ASSERT_EQ(stream.next().pairs, 16);
  EXPECT_EQ(stream.next().pairs, 1);
  EXPECT_EQ(stream.position(), (DataPosition{1, 0}));
}

TEST(BatchStream, AResumedStreamGoesOnAsTheFirstWould) {
  const MadeUpStore store(90);
  const std::vector<CorpusExtent> corpora{{50, 1.5}, {40, 1}};
  BatchStream whole(store, corpora, end_markers, {100, {}, 250}, 3);
  EXPECT_EQ(whole.epoch_pairs(), 115);
  for (int step = 0; step < 40; ++step) {
    BatchStream resumed(store, corpora, end_markers, {100, {}, 250}, 3, whole.position());
    ASSERT_EQ(numbers_in(resumed.next()), numbers_in(whole.next()));
  }
  EXPECT_GE(whole.position().epoch, 3);
}

TEST(BatchStream, AnUpdateDoesNotDependOnTheSizeOfBatches) {
  const MadeUpStore store(500);
  BatchStream one(store, {{500}}, end_markers, {600, {}, 600}, 1);
  BatchStream many(store, {{500}}, end_markers, {70, 3, 600}, 1);
  for (int step = 0; step < 30; ++step) ASSERT_EQ(numbers_in(one.next()), numbers_in(many.next()));
}

TEST(BatchStream, AnUpdateIsAsFullAsItCanBe) {
  const MadeUpStore store(2000);
  BatchStream stream(store, {{2000}}, end_markers, {200}, 1);
  Update last = stream.next();
  for (int step = 0; step < 50; ++step) {
    Update next = stream.next();
    const Batch& batch = next.batches.front();
    EXPECT_GT(
        std::max(last.source_tokens + batch.source.offsets[1], last.target_tokens + batch.target.offsets[1]),
        200);
    last = std::move(next);
  }
}

TEST(BatchStream, PacksSentencesWithTheirEndMarkers) {
  const MadeUpStore store(3);
  const Batch batch = BatchStream(store, {{3}}, {std::nullopt, -2}, {1000}, 1).next().batches.at(0);
  Batch expected;
  for (const std::int64_t number : batch.pair_numbers) {
    EncodedPair pair;
    store.read(number, pair);
    expected.source.add(pair.source, std::nullopt);
    expected.target.add(pair.target, -2);
  }
  EXPECT_EQ(batch.places, (std::vector<std::int64_t>{0, 1, 2}));
  EXPECT_EQ(batch.source.ids, expected.source.ids);
  EXPECT_EQ(batch.target.ids, expected.target.ids);
  EXPECT_EQ(batch.target.offsets, expected.target.offsets);
}

TEST(BatchStream, StopsAtTheMostPairsAskedFor) {
  const MadeUpStore store(100);
  BatchStream stream(store, {{100}}, end_markers, {10'000}, 1);
  EXPECT_EQ(stream.next(7).pairs, 7);
  EXPECT_EQ(stream.next(1000).pairs, 93);
}

TEST(BatchStream, RefusesAnEmptyEpoch) {
  const MadeUpStore store(3);
  EXPECT_TRUE(testing::refuses([&] { BatchStream(store, {{3, 0.1}}, end_markers, {100}, 1); }, "empty-epoch",
                               {"repeat"}));
}

}  // namespace
}  // namespace verto
