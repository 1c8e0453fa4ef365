#include <gtest/gtest.h>

#include "pipeline/report/charts.h"
#include "pipeline/report/length_counts.h"
#include "support/assertions.h"
#include "verto/diagnostic.h"

namespace verto::testing {
namespace {

// Sorted by length: sources of 1 to 10 pieces in equal shares, and targets twice as long.
class SortedPairs : public PairStore {
 public:
  explicit SortedPairs(std::int64_t size, std::int64_t damaged = -1) : size_(size), damaged_(damaged) {}

  [[nodiscard]] std::int64_t size() const override { return size_; }
  void read(std::int64_t number, EncodedPair& pair) const override {
    ++reads;
    if (number == damaged_) throw Error(Diagnostic::error("damaged-file", "a block is damaged"));
    pair.source.resize(1 + (number * 10 / size_));
    pair.target.resize(2 * pair.source.size());
  }

  mutable std::int64_t reads = 0;

 private:
  std::int64_t size_;
  std::int64_t damaged_;
};

TEST(LengthCounts, ASmallCorpusIsCountedWhole) {
  const LengthCounts counts = count_lengths(SortedPairs(70));
  EXPECT_EQ(counts.pairs, 70);
  EXPECT_EQ(counts.source, (std::vector<std::int64_t>{0, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7}));
  EXPECT_EQ(counts.target.at(20), 7);
  EXPECT_EQ(counts.target.at(19), 0);
}

TEST(LengthCounts, AHugeCorpusIsSampledEvenly) {
  const SortedPairs pairs(40'000'000);
  const LengthCounts counts = count_lengths(pairs);
  EXPECT_EQ(pairs.reads, 20'000);
  for (int length = 1; length <= 10; ++length) EXPECT_EQ(counts.source.at(length), 2000);
}

TEST(LengthCounts, DamageIsLeftForTrainingToReport) {
  EXPECT_EQ(count_lengths(SortedPairs(70, /*damaged=*/5)).pairs, 69);
}

TEST(Histogram, LongSentencesShareTheLastBar) {
  const std::vector<std::int64_t> counts{0, 6, 0, 1, 0, 0, 0, 0, 0, 1};
  const std::string html = histogram_html("Lengths", "", counts, 3, "blue");
  EXPECT_TRUE(mentions(html, {"length 1: 75%", "length 3 to 9: 25%"}));
  EXPECT_EQ(html.find("length 2"), std::string::npos);
}

}  // namespace
}  // namespace verto::testing
