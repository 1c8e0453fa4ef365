#include "support/locations.h"
#include "surveyed.h"

namespace verto::testing {
namespace {

class RealCorpora : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!real_data()) GTEST_SKIP() << "VERTO_TEST_DATA is unset";
  }

  static TextPairs read(const std::string& source, const std::string& target) {
    return read_pairs({.source = *real_data() / source, .target = *real_data() / target});
  }
  static TextPairs english_german(const std::string& stem) { return read(stem + ".en.gz", stem + ".de.gz"); }
  static TextPairs read_form(const std::string& name, const DataOptions& data = {}) {
    return read_pairs({.path = *real_data() / "formats" / name}, data);
  }
  static void expect_quiet(const TextPairs& pairs, const std::string& name) {
    EXPECT_EQ(survey_report(pairs), "") << name;
    EXPECT_EQ(survey_report(swapped(pairs)), "") << name;
  }
};

TEST_F(RealCorpora, RaiseNoAlarm) {
  for (const char* stem :
       {"multi30k/train", "multi30k/train.tok", "multi30k/val", "multi30k/val.tok", "multi30k/test2016",
        "multi30k/test2016.tok", "tatoeba/train", "tatoeba/dev", "newstest/newstest2014"}) {
    expect_quiet(english_german(stem), stem);
  }
  expect_quiet(read("europarl/train.en.gz", "europarl/train.fr.gz"), "europarl");
  for (const std::string source : {"arb", "eng", "tah", "zho-CN"}) {
    for (const std::string target : {"arb", "eng", "tah", "zho-CN"}) {
      if (source < target)
        expect_quiet(read("ntrex/ntrex." + source, "ntrex/ntrex." + target), source + target);
    }
  }
  const std::string wmt22 = "wmt22/generaltest2022.";
  expect_quiet(read(wmt22 + "en-de.ref.A.de", wmt22 + "en-de.ref.B.de"), "wmt22 German");
  expect_quiet(read(wmt22 + "en-zh.ref.A.zh", wmt22 + "en-zh.hyp.DLUT.zh"), "wmt22 Chinese");
}

TEST_F(RealCorpora, TablesAndMemoriesReadWhole) {
  const TextPairs table = read_form("mlqe.dev.en-de.tsv");
  ASSERT_EQ(table.size(), 1000);
  EXPECT_TRUE(table[829].first.starts_with("\", \""));
  expect_quiet(table, "mlqe");
  const TextPairs memory = read_form("tico19.en-fr.tmx.gz");
  EXPECT_EQ(memory.size(), 3071);
  expect_quiet(memory, "tico19");
  const TextPairs records = read_form("wmt21.de-en.jsonl", languages("de", "en"));
  EXPECT_EQ(records.size(), 1002);
  expect_quiet(records, "wmt21");
}

TEST_F(RealCorpora, ValidationSetsAreSoundUnlessSwapped) {
  for (const auto& [valid_stem, train_stem] : {std::pair{"multi30k/val", "multi30k/train"},
                                               {"multi30k/val.tok", "multi30k/train.tok"},
                                               {"multi30k/test2016", "multi30k/train"},
                                               {"tatoeba/dev", "tatoeba/train"},
                                               {"newstest/newstest2014", "multi30k/train"}}) {
    const TextPairs valid = english_german(valid_stem);
    const TextPairs train = english_german(train_stem);
    EXPECT_EQ(validation_report(valid, train), "") << valid_stem;
    EXPECT_TRUE(mentions(validation_report(swapped(valid), train), {"valid-swapped"})) << valid_stem;
  }
}

TEST_F(RealCorpora, OneDeletedLineIsFound) {
  for (TextPairs pairs :
       {english_german("multi30k/train"), english_german("multi30k/val"), english_german("tatoeba/dev"),
        english_german("newstest/newstest2014"), read("ntrex/ntrex.eng", "ntrex/ntrex.zho-CN"),
        read("ntrex/ntrex.tah", "ntrex/ntrex.arb")}) {
    pairs.resize(1000);
    EXPECT_NEAR(reported_slip(slipped(pairs, 300)), 300, 25) << pairs[0].second;
  }
  const TextPairs sorted_by_length = english_german("tatoeba/train");
  for (const int line : {300, 50'000, 150'000}) {
    EXPECT_NEAR(reported_slip(slipped(sorted_by_length, line)), line, 150);
  }
  EXPECT_NEAR(reported_slip(slipped({sorted_by_length.begin(), sorted_by_length.begin() + 1000}, 300)), 300,
              150);
}

}  // namespace
}  // namespace verto::testing
