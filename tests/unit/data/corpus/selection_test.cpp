#include <algorithm>

#include "data/checks/sample.h"
#include "data/filters/duplicates.h"
#include "data/filters/hold_out.h"
#include "surveyed.h"

namespace verto::testing {
namespace {

std::string drop_report(std::int64_t kept, DropReason reason, std::int64_t dropped) {
  DropCounts counts{.kept = kept};
  counts[reason] = dropped;
  Findings findings;
  report_drops(counts, names_for("data.train[0]", "train"), {}, {}, findings, 300);
  return printed(findings);
}

TEST(Drops, JudgesTextAndLengths) {
  EXPECT_EQ(judge_text({"a", "\u00a0\u3000"}), DropReason::empty);
  EXPECT_EQ(judge_text({"", "\xff", 1, true, false}), DropReason::invalid_text);
  EXPECT_EQ(judge_text({"a", "b"}), std::nullopt);
  EXPECT_EQ(judge_lengths(256, 256, {}), std::nullopt);
  EXPECT_EQ(judge_lengths(256, 257, {}), DropReason::too_long);
  EXPECT_EQ(judge_lengths(1, 12, {}), std::nullopt);
  EXPECT_EQ(judge_lengths(18, 2, {}), std::nullopt);
  EXPECT_EQ(judge_lengths(19, 2, {}), DropReason::length_ratio);
}

TEST(Drops, WarnsAboveATwentiethAndRefusesAboveHalf) {
  EXPECT_EQ(drop_report(95, DropReason::empty, 5), "");
  EXPECT_EQ(drop_report(1, DropReason::duplicate, 99), "");
  EXPECT_TRUE(
      mentions(drop_report(94, DropReason::empty, 6), {"warning[many-dropped]", "94 kept", "6 empty"}));
  EXPECT_TRUE(mentions(drop_report(50, DropReason::too_long, 50), {"warning[many-dropped]"}));
  EXPECT_TRUE(
      mentions(drop_report(49, DropReason::too_long, 51), {"error[many-dropped]", "data.max_length to 300"}));
  EXPECT_TRUE(mentions(drop_report(0, DropReason::empty, 5), {"error[no-usable-pairs]"}));
  EXPECT_TRUE(mentions(drop_report(0, DropReason::empty, 0), {"error[no-usable-pairs]"}));
}

TEST(DuplicateFilter, KnowsEachPairTheSecondTime) {
  DuplicateFilter filter;
  for (const int expected : {0, 40'000}) {
    int repeats = 0;
    for (int i = 0; i < 40'000; ++i) {
      repeats += filter.is_repeat({std::to_string(i / 200), std::to_string(i % 200)}) ? 1 : 0;
    }
    EXPECT_EQ(repeats, expected);
  }
}

std::vector<int> sampled_numbers(int count, std::int64_t most_pairs, std::int64_t most_bytes) {
  PairSample sample(most_pairs, most_bytes);
  for (int i = 0; i < count; ++i) sample.add({std::to_string(10'000 + i), "fives"});
  std::vector<int> numbers;
  for (const SampledPair& pair : sample.take()) numbers.push_back(std::stoi(pair.source) - 10'000);
  return numbers;
}

TEST(PairSample, IsBoundedEvenAndInOrder) {
  EXPECT_EQ(sampled_numbers(3, 3, 30), (std::vector{0, 1, 2}));
  const std::vector<int> numbers = sampled_numbers(20'000, 1000, 1 << 20);
  ASSERT_EQ(numbers.size(), 1000);
  EXPECT_TRUE(std::ranges::is_sorted(numbers));
  EXPECT_NEAR(numbers[500], 10'000, 1000);
  EXPECT_EQ(sampled_numbers(20'000, 1 << 20, 10'000), numbers);
}

std::int64_t count_held_out(const std::vector<std::string>& sources) {
  HoldOutChooser chooser;
  for (const std::string& source : sources) chooser.add({source});
  const HoldOut choice = chooser.for_validation();
  EXPECT_EQ(std::ranges::count_if(
                sources, [&](const std::string& source) { return choice.holds(hash_source(source)); }),
            choice.pairs);
  return choice.pairs;
}

TEST(HoldOut, TakesATwentiethWithinBounds) {
  for (const auto& [pairs, held_out] : {std::pair{1, 0}, {2, 1}, {30, 1}, {400, 20}, {50'000, 1000}}) {
    std::vector<std::string> sources(pairs);
    for (int i = 0; i < pairs; ++i) sources[i] = std::to_string(i);
    EXPECT_EQ(count_held_out(sources), held_out);
  }
}

TEST(HoldOut, TakesTheTestPairsApartFromValidationWithoutMovingIt) {
  for (const int pairs : {200, 50'000}) {
    HoldOutChooser with_test(pairs / 4);
    HoldOutChooser without;
    for (int i = 0; i < pairs; ++i) {
      with_test.add({std::to_string(i)});
      without.add({std::to_string(i)});
    }
    const HoldOut valid = with_test.for_validation();
    const HoldOut test = with_test.for_test(valid);
    EXPECT_EQ(valid.first, without.for_validation().first);
    EXPECT_EQ(valid.last, without.for_validation().last);
    EXPECT_EQ(test.pairs, pairs / 4);
    EXPECT_TRUE(test.first > valid.last || test.last < valid.first);
  }
}

TEST(HoldOut, LeavesAFrequentSourceInTraining) {
  for (int seed = 0; seed < 20; ++seed) {
    std::vector<std::string> sources(100, "often " + std::to_string(seed));
    EXPECT_EQ(count_held_out(sources), 0);
    sources.emplace_back("once");
    EXPECT_EQ(count_held_out(sources), 1);
  }
}

}  // namespace
}  // namespace verto::testing
