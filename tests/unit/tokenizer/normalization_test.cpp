#include <gtest/gtest.h>

#include "common/random.h"
#include "tokenizer/normalization.h"
#include "tokenizer/training.h"

namespace verto::testing {
namespace {

std::string normalized(std::string_view text, Side side = Side::source,
                       Normalization form = Normalization::nfc) {
  std::string storage;
  return std::string(normalize(text, side, form, storage));
}

TEST(Normalization, ComposesAccentsAndRemovesIdleMarks) {
  EXPECT_EQ(normalized("\u200ecafe\u00ad\u0301\u00a0a \u200bb\u2060c Auf\u200clage\u3000"),
            "caf\u00e9 a bc Auflage");
  EXPECT_EQ(normalized("caf\u00e9", Side::source, Normalization::nfd), "cafe\u0301");
  EXPECT_EQ(normalized("mot\u202f? 5\u00a0km\u00ad", Side::target), "mot\u202f? 5\u00a0km");
}

TEST(Normalization, KeepsWhatCarriesMeaning) {
  for (const std::string text :
       {"می\u200cخواهم", "ශ්\u200dරී", "👩🏽\u200d💻 ❤\ufe0f\u200d🔥", "ខ្ញុំ\u200bទៅ", "ＡＢ，ﬁ²"}) {
    EXPECT_EQ(normalized(text), text);
    EXPECT_EQ(normalized(text, Side::target), text);
  }
}

TEST(Normalization, ChangesNothingTheSecondTime) {
  const std::vector<std::string> parts{"a",      "e",      " ",      "\u0301", "\u0323", "\u00e9",
                                       "\u00ad", "\u00a0", "\u200b", "\u200e", "ی",      "😀"};
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text;
    for (int part = 0; part < 12; ++part) text += parts[random.below(parts.size())];
    ASSERT_EQ(normalized(normalized(text)), normalized(text));
  }
}

TEST(Normalization, FollowsTheSpellingThatATokenizerLearnt) {
  for (const std::string line : {"un caf\u00e9 noir", "un cafe\u0301 noir"}) {
    const TokenizerText text{"the text", std::vector(50, line)};
    const Tokenizer tokenizer = train_tokenizers({&text, 1}, {.type = TokenizerType::bpe}, {}).front();
    EXPECT_EQ(tokenizer.encode("un caf\u00e9\u00a0noir", Side::source), tokenizer.encode(line));
    EXPECT_EQ(tokenizer.encode("un cafe\u0301 noir", Side::target), tokenizer.encode(line));
  }
}

}  // namespace

}  // namespace verto::testing
