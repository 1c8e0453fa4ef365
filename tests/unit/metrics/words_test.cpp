#include "metrics/words.h"

#include <gtest/gtest.h>

#include "metrics/unspaced_text.h"

namespace verto {
namespace {

// Expected values are those of sacreBLEU 2.6.0.
void expect_words(BleuTokenizer tokenizer, std::string_view line, std::string_view with_bars) {
  std::u32string joined;
  for (const std::u32string& word : split_words(line, tokenizer))
    joined += (joined.empty() ? U"" : U"|") + word;
  EXPECT_EQ(joined, code_points(with_bars)) << line;
}

TEST(BleuWords, Mteval13aKeepsNumbersApostrophesAndHyphensWhole) {
  expect_words(BleuTokenizer::mteval_13a, "Hello, world! It's 3.5-4,000 km (a-b).",
               "Hello|,|world|!|It's|3.5|-|4,000|km|(|a-b|)|.");
  expect_words(BleuTokenizer::mteval_13a, "a..b 1.,2 .5 5. x...", "a|.|.|b|1|.|,|2|.|5|5|.|x|.|.|.");
}

TEST(BleuWords, Mteval13aUndoesFourEntitiesInTurn) {
  expect_words(BleuTokenizer::mteval_13a, "&amp;lt;b&amp;quot; &quot;x&quot; &apos;<skipped>y",
               "<|b|&|quot|;|\"|x|\"|&|apos|;|y");
}

TEST(BleuWords, EveryKindOfSpaceSeparatesButAZeroWidthOne) {
  expect_words(BleuTokenizer::mteval_13a, "„Gut“ – 5\u00a0€\u2028b\u001cc\u200bd", "„Gut“|–|5|€|b|c\u200bd");
  expect_words(BleuTokenizer::characters, "a b\u3000好.", "a|b|好|.");
  expect_words(BleuTokenizer::none, "a,  b.\t", "a,|b.");
}

TEST(BleuWords, InternationalLeavesAMarkOnANumberThatEndsTheLine) {
  expect_words(BleuTokenizer::international, "„Gut“, sagte er: 3,5€ in 2020. ",
               "„|Gut|“|,|sagte|er|:|3,5|€|in|2020.");
  expect_words(BleuTokenizer::international, "a..b &amp; ٣.٥ (1)", "a|.|.|b|&|amp|;|٣.٥|(|1)");
}

TEST(BleuWords, ChineseSetsDashesApartButNotTheSupplementaryIdeographs) {
  expect_words(BleuTokenizer::chinese, " .5“你好”，GPU—x\U00020000y 2020. ",
               ".5|“|你|好|”|，|GPU|—|x\U00020000y|2020.");
  expect_words(BleuTokenizer::chinese, "a&amp;b かな", "a|&|amp|;|b|かな");
}

TEST(UnspacedText, ChoosesTheTokenizerByScript) {
  const auto fitting = [](const char* line) {
    return fitting_bleu_tokenizer(std::vector<std::string>{line});
  };
  EXPECT_EQ(fitting("我们今天用GPU训练模型。"), BleuTokenizer::chinese);
  EXPECT_EQ(fitting("今日はとても良い天気です。"), BleuTokenizer::characters);
  EXPECT_EQ(fitting("วันนี้อากาศดีมาก"), BleuTokenizer::characters);
  EXPECT_EQ(fitting("오늘 날씨가 좋습니다."), BleuTokenizer::mteval_13a);
  EXPECT_EQ(fitting("The sign said 出口, which means exit."), BleuTokenizer::mteval_13a);
  EXPECT_EQ(fitting(""), BleuTokenizer::mteval_13a);
}

}  // namespace
}  // namespace verto
