#include "translate/familiarity.h"

#include "support/assertions.h"
#include "support/locations.h"
#include "support/real_lines.h"
#include "tokenizer/training.h"

namespace verto::testing {
namespace {

TEST(Familiarity, TellsAnotherLanguageFromAnotherKindOfText) {
  if (!real_data()) GTEST_SKIP() << "VERTO_TEST_DATA is not set";
  const std::vector<std::string> english = first_real_lines("multi30k/train.en.gz", 5000);
  TokenizerText both{"both", first_real_lines("multi30k/train.de.gz", 5000)};
  both.sentences.insert(both.sentences.end(), english.begin(), english.end());

  for (const TokenizerText& text : {both, TokenizerText{"English", english}}) {
    const Tokenizer tokenizer =
        train_tokenizers({&text, 1}, {.vocab_size = text.name == "both" ? 6000 : 2500}, {}).front();
    ModelInfo info;
    double bytes = 0;
    for (const std::string& line : english) {
      info.text.source_pieces_per_byte += static_cast<double>(tokenizer.encode(line).size());
      bytes += static_cast<double>(line.size());
    }
    info.text.source_pieces_per_byte /= bytes;
    record_typical_pieces(info.text, {tokenizer, tokenizer}, first_real_lines("multi30k/val.en.gz", 1000),
                          first_real_lines("multi30k/val.de.gz", 1000));

    const auto verdict = [&](const std::string& name, std::size_t count) {
      Familiarity familiarity(tokenizer, info);
      for (const std::string& line : first_real_lines(name, count))
        familiarity.add(FrontEnd({tokenizer, tokenizer}, info).read(line, Split::automatic));
      const auto warning = familiarity.judge(name);
      return warning ? to_string(*warning) : "";
    };
    for (const std::size_t count : {1, 5, 50, 1000}) {
      for (const char* name : {"multi30k/test2016.en.gz", "multi30k/test2016.tok.en.gz", "tatoeba/dev.en.gz",
                               "newstest/newstest2014.en.gz", "ntrex/ntrex.eng", "europarl/train.en.gz"}) {
        EXPECT_EQ(verdict(name, count), "") << text.name << ", " << count;
      }
    }
    for (const std::size_t count : {50, 1000}) {
      for (const char* name :
           {"multi30k/test2016.de.gz", "newstest/newstest2014.de.gz", "tatoeba/dev.de.gz",
            "europarl/train.fr.gz", "ntrex/ntrex.tah", "ntrex/ntrex.zho-CN", "ntrex/ntrex.arb"}) {
        EXPECT_TRUE(mentions(verdict(name, count), {"unfamiliar-input"}))
            << text.name << ", " << name << ", " << count;
      }
    }
  }
}

}  // namespace
}  // namespace verto::testing
