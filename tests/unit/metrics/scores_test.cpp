#include <gtest/gtest.h>

#include "metrics/metric.h"
#include "verto/version.h"

namespace verto {
namespace {

using Lines = std::vector<std::string>;

// Each row is a hypothesis and then its references. Expected values are those of sacreBLEU 2.6.0.
double score_of(const Metric& metric, const std::vector<Lines>& rows) {
  Counts sum = metric.count("", Lines(1));
  for (const Lines& row : rows) sum += metric.count(row.front(), std::span(row).subspan(1));
  return metric.score(sum);
}

void expect_scores(const std::vector<Lines>& rows, double bleu_score, double chrf_score,
                   bool lowercase = false) {
  EXPECT_NEAR(score_of(bleu(BleuTokenizer::mteval_13a, lowercase), rows), bleu_score, 1e-5)
      << rows.back().front();
  EXPECT_NEAR(score_of(chrf(lowercase), rows), chrf_score, 1e-5) << rows.back().front();
}

TEST(Scores, TerCountsAMovedPhraseOnceAndIgnoresCase) {
  EXPECT_DOUBLE_EQ(score_of(ter(), {{"C d a b e", "a b c d e"}}), 20);
  EXPECT_DOUBLE_EQ(score_of(ter(), {{"a b", "a b c d", "x b"}}), 100.0 / 3);
  EXPECT_DOUBLE_EQ(score_of(ter(), {{"a b", ""}}), 100);
  EXPECT_DOUBLE_EQ(score_of(ter(), {{"", ""}}), 0);
}

TEST(Scores, SumOverTheCorpus) {
  const Lines hypotheses{"the cat sat on the mat", "a dog barks"};
  const Lines references{"the cat sat on a mat", "the dog barks loudly"};
  EXPECT_NEAR(bleu().corpus_score(hypotheses, references), 44.150346, 1e-5);
  EXPECT_NEAR(chrf().corpus_score(hypotheses, references), 56.849864, 1e-5);
}

TEST(Scores, SmoothOrdersWithoutMatches) {
  expect_scores({{"a b c d e", "a x c y e"}}, 14.058533, 12);
}

TEST(Scores, AreZeroWithoutAnyMatch) {
  expect_scores({{"a b c d", "w x y z"}}, 0, 0);
  expect_scores({{"", ""}}, 0, 0);
}

TEST(Scores, TreatLinesShorterThanAnOrderDifferently) {
  expect_scores({{"a b c", "a b c"}}, 0, 100);
  expect_scores({{"abcdefgh", "abc"}, {"xyz", "xyzxyzxyz"}}, 0, 39.103459);
}

TEST(Scores, CountEmptyLinesAndEmptyReferences) {
  expect_scores(
      {{"", "lost line here"}, {"one two three four five", "one two three four five"}, {"stray words", ""}},
      75.369983, 68.687629);
  expect_scores({{"a b", "", "a b c d e"}, {"one two three four", "one two three four", "one two"}}, 100,
                90.018913);
}

TEST(Scores, ClipByTheMostGenerousReferenceAndTakeTheShorterOfEquallyCloseLengths) {
  expect_scores({{"the the the cat is here", "the cat is here now ok yes", "the the dog is here"}}, 57.735027,
                55.956126);
}

TEST(Scores, LowerCaseByUnicodeRules) {
  const std::vector<Lines> rows{{"ÜBER ΟΔΟΣ İyi Straße Da", "über οδος i\u0307yi straße da"}};
  expect_scores(rows, 100, 100, true);
  expect_scores(rows, 0, 17.01464);
}

TEST(Scores, SignTheirSettings) {
  const std::string release(version());
  EXPECT_EQ(bleu(BleuTokenizer::chinese, true).signature(2),
            "nrefs:2|case:lc|eff:no|tok:zh|smooth:exp|version:verto-" + release);
  EXPECT_EQ(chrf().signature(2), "nrefs:2|case:mixed|eff:yes|nc:6|nw:0|space:no|version:verto-" + release);
}

}  // namespace
}  // namespace verto
