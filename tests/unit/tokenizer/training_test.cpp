#include "tokenizer/training.h"

#include <algorithm>

#include "common/io/line_reader.h"
#include "common/random.h"
#include "support/assertions.h"
#include "support/corpora.h"
#include "support/locations.h"
#include "tokenizer/training_sample.h"

namespace verto {
namespace {

constexpr std::array both_types{TokenizerType::unigram, TokenizerType::bpe};

std::string han_character(std::uint64_t index) {
  const std::uint64_t code = 0x4e00 + index;
  return {static_cast<char>(0xe0 | (code >> 12)), static_cast<char>(0x80 | ((code >> 6) & 63)),
          static_cast<char>(0x80 | (code & 63))};
}

TokenizerText han_text(int characters) {
  TokenizerText text{"the Chinese text"};
  for (int index = 0; index < characters; ++index) {
    if (index % 20 == 0) text.sentences.emplace_back();
    text.sentences.back() += han_character(index);
  }
  return text;
}

TokenizerText made_up_text(int sentences, std::uint64_t seed = 1) {
  Random random(seed);
  TokenizerText text{"the made-up text", std::vector<std::string>(sentences)};
  for (std::string& sentence : text.sentences) {
    for (int letter = 0; letter < 40; ++letter) sentence += "aaeeionnrst  ,"[random.below(14)];
  }
  return text;
}

Tokenizer train_one(const TokenizerText& text, TokenizerType type, std::optional<std::int64_t> size = {}) {
  return train_tokenizers({&text, 1}, {.type = type, .vocab_size = size}, {}).front();
}

// The size that the refusal's fix sets.
std::int64_t offered_size(const std::vector<TokenizerText>& texts, TokenizerType type, std::int64_t size,
                          const std::string& code) {
  const TokenizerOptions options{.type = type, .vocab_size = size};
  const Diagnostic problem = check_vocab_size(texts, options, {}).value();
  EXPECT_TRUE(testing::refuses([&] { train_tokenizers(texts, options, {}); }, code,
                               {to_string(problem), "tokenizer.vocab_size"}));
  const std::string& setting = problem.fix_settings.at(0);
  return std::stoll(setting.substr(setting.find('=') + 1));
}

TEST(TokenizerTraining, TooFewPiecesAreRefusedWithTheExactBound) {
  const TokenizerText text = han_text(200);
  for (const TokenizerType type : both_types) {
    EXPECT_EQ(offered_size({text}, type, 50, "vocab-too-small"), 460);
    EXPECT_EQ(offered_size({text}, type, 459, "vocab-too-small"), 460);
    EXPECT_EQ(train_one(text, type, 460).size(), 460);
  }
}

TEST(TokenizerTraining, TooManyPiecesAreRefusedWithASizeThatWorks) {
  const TokenizerText text = made_up_text(10);
  for (const TokenizerType type : both_types) {
    const std::int64_t most = offered_size({text}, type, 8000, "vocab-too-large");
    EXPECT_EQ(offered_size({text}, type, type == TokenizerType::unigram ? most + 1 : 4000, "vocab-too-large"),
              most);
    EXPECT_EQ(train_one(text, type, most).size(), most);
  }
}

TEST(TokenizerTraining, EverySizeBetweenTheBoundsWorks) {
  const TokenizerText text{"the text", testing::toy_corpus(30).source};
  const std::int64_t most = offered_size({text}, TokenizerType::unigram, 8000, "vocab-too-large");
  for (std::int64_t size = make_training_sample(text, {}).least_size(); size <= most; size += 3) {
    ASSERT_EQ(train_one(text, TokenizerType::unigram, size).size(), size);
  }
}

// SentencePiece alone can give over 4,000 pieces from these numbers, yet refuses 3,500 as too many.
TEST(TokenizerTraining, SizesThatPruningWouldOvershootAreMet) {
  TokenizerText text{"the text"};
  for (int number = 1; number <= 30'000; ++number) text.sentences.push_back(std::to_string(number));
  const Tokenizer tokenizer = train_one(text, TokenizerType::unigram, 3500);
  EXPECT_EQ(tokenizer.size(), 3500);
  EXPECT_EQ(tokenizer.decode(tokenizer.encode("1234567890 x")), "1234567890 x");
  for (const char* digit : {"0", "5", "9"}) EXPECT_TRUE(tokenizer.id_of(digit));
}

TEST(TokenizerTraining, AFixSuitsBothSides) {
  const std::vector texts{made_up_text(30), made_up_text(10)};
  const std::int64_t size = offered_size(texts, TokenizerType::bpe, 8000, "vocab-too-large");
  for (const Tokenizer& tokenizer :
       train_tokenizers(texts, {.type = TokenizerType::bpe, .vocab_size = size}, {})) {
    EXPECT_EQ(tokenizer.size(), size);
  }
  const std::vector unlike{made_up_text(2), han_text(1000)};
  for (const std::int64_t wanted : {50, 1000, 8000}) {
    EXPECT_EQ(check_vocab_size(unlike, {.vocab_size = wanted}, {}).value().fix_settings.at(0),
              "tokenizer.vocab_size=auto");
  }
  EXPECT_EQ(train_tokenizers(unlike, {}, {}).size(), 2);
}

TEST(TokenizerTraining, TheLeastSizeIsExactWhateverTheTextHolds) {
  using namespace std::string_literals;
  const std::vector<std::string> parts = {"<s>", "</s>", "<unk>", "<0x41>", "<",  "▅",    "▁",     "\t",
                                          "\0"s, "\r",   " ",     "ab",     "中", "\xff", "\ufffd"};
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    TokenizerText text{"the text", std::vector<std::string>(1 + random.below(3))};
    for (std::string& sentence : text.sentences) {
      for (auto count = random.below(6); count > 0; --count) sentence += parts[random.below(parts.size())];
    }
    const TokenizerType type = both_types.at(trial % 2);
    const std::int64_t least = make_training_sample(text, {}).least_size();
    ASSERT_EQ(train_one(text, type, least).size(), least);
    ASSERT_GE(train_one(text, type).size(), least);
  }
}

TEST(TokenizerTraining, AFittedSizeAlwaysWorks) {
  const std::vector<TokenizerText> texts = {
      {"", {"a", "b"}}, {"", std::vector<std::string>(500, "the same line")}, han_text(3000), {"", {}}};
  for (const TokenizerText& text : texts) {
    for (const TokenizerType type : both_types) {
      const Tokenizer tokenizer = train_one(text, type);
      EXPECT_EQ(tokenizer.decode(tokenizer.encode("the 中 b")), "the 中 b");
      EXPECT_TRUE(tokenizer.has_byte_fallback());
      EXPECT_EQ(tokenizer.normalizer(), "identity");
    }
  }
}

TEST(TokenizerTraining, AFittedSizeGrowsWithTheCorpusNotTheSample) {
  TokenizerText text = made_up_text(25'000);
  EXPECT_EQ(estimate_vocab_size(text, {}), 4000);
  text.corpus_sentences = 100'000;
  EXPECT_EQ(estimate_vocab_size(text, {}), 8000);
  text.corpus_sentences = 100'000'000;
  EXPECT_EQ(estimate_vocab_size(text, {}), 32'000);
  EXPECT_EQ(estimate_vocab_size(text, {.vocab_size = 500}), 500);
}

TEST(TokenizerTraining, LongSentencesAreLearntFrom) {
  std::string words;
  std::string unbroken;
  for (int index = 0; index < 3000; ++index) {
    words += index % 2 == 0 ? "zebra " : "zebras ";
    unbroken += han_character(index % 50);
  }
  const Tokenizer tokenizer = train_one({"the text", {"a", words, unbroken}}, TokenizerType::bpe);
  EXPECT_EQ(tokenizer.encode("zebra").size(), 1);
  EXPECT_TRUE(tokenizer.id_of(han_character(49)));
}

TEST(TokenizerTraining, BytesDoNotDependOnOrder) {
  TokenizerText text = made_up_text(200);
  for (const TokenizerType type : both_types) {
    const std::string first = train_one(text, type).model_bytes();
    std::ranges::reverse(text.sentences);
    EXPECT_TRUE(train_one(text, type).model_bytes() == first);
  }
}

TokenizerText read_real_text(std::initializer_list<const char*> names) {
  TokenizerText text{"the text"};
  for (const char* name : names) {
    LineReader reader(*testing::real_data() / name);
    while (const auto line = reader.next()) text.sentences.emplace_back(line->text);
  }
  return text;
}

TEST(TokenizerTraining, Multi30kIsFittedWith8000Pieces) {
  if (!testing::real_data()) GTEST_SKIP();
  const TokenizerText text = read_real_text({"multi30k/train.en.gz", "multi30k/train.de.gz"});
  EXPECT_EQ(estimate_vocab_size(text, {}), 8000);
  EXPECT_FALSE(check_vocab_size({&text, 1}, {.vocab_size = 8000}, {}));
}

TEST(TokenizerTraining, RealChineseSurvives) {
  if (!testing::real_data()) GTEST_SKIP();
  const TokenizerText text = read_real_text({"ntrex/ntrex.zho-CN"});
  const Tokenizer tokenizer = train_one(text, TokenizerType::unigram);
  EXPECT_EQ(tokenizer.size(), estimate_vocab_size(text, {}));
  for (std::string sentence : text.sentences) {
    std::string result = tokenizer.decode(tokenizer.encode(sentence));
    std::erase(sentence, ' ');
    std::erase(result, ' ');
    ASSERT_EQ(result, sentence);
  }
}

}  // namespace
}  // namespace verto
