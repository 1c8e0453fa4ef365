#include <algorithm>

#include "checking.h"
#include "common/text.h"
#include "corpus_runs.h"

namespace verto::testing {
namespace {

using CorpusText = CorpusRun;

int number_after(const std::string& message, const std::string& words) {
  const std::size_t found = message.find(words);
  return found == std::string::npos ? -1 : std::stoi(message.substr(found + words.size()));
}

TEST_F(CorpusText, UnevenFilesAreRefusedWithBothCountsAndTheLine) {
  start(1000);
  text.target.erase(text.target.begin() + 599);
  save();
  for (const Outcome& outcome : {check(), prepare_afresh()}) {
    EXPECT_TRUE(outcome.refused("line-count-mismatch", {"1,000 lines", "999 lines"}));
    EXPECT_NEAR(number_after(outcome.err, "around line "), 600, 10);
  }
  EXPECT_FALSE(std::filesystem::exists(manifest_path(folder / "run/shards")));
}

TEST_F(CorpusText, SlippedLinesAreRefusedUnlessAllowed) {
  start(1000);
  text.source.erase(text.source.begin() + 299);
  text.source.emplace_back("dog sees cat");
  save();
  const Outcome outcome = check();
  EXPECT_TRUE(outcome.refused("misaligned"));
  EXPECT_NEAR(number_after(outcome.err, "about line "), 300, 10);
  EXPECT_TRUE(prepare_afresh().refused("misaligned"));
  EXPECT_EQ(check({"allow=[misaligned]"}).err.find("misaligned"), std::string::npos);
}

TEST_F(CorpusText, OnlyLineFeedEndsALine) {
  using namespace std::string_literals;
  std::size_t line = 0;
  for (const std::string& oddity : {"\r"s, "\0"s, "\u0085"s, "\u2028"s, "\t"s, "\f"s}) {
    text.source[line].insert(1, oddity);
    line += 20;
  }
  save();
  const std::string from_lines = prepared_ids();
  EXPECT_EQ(manifest().stats.kept().pairs, 199);  // NUL is not text
  folder.write("train.csv", records("$,#\n"));
  EXPECT_EQ(prepared_ids({"data.train={path: train.csv}"}), from_lines);
}

TEST_F(CorpusText, WaysOfSavingGiveTheSameIds) {
  const std::string clean = prepared_ids();
  const std::string source = join_lines(text.source);
  const std::string target = join_lines(text.target);
  folder.write("train.en", "\ufeff" + replaced(source, "\n", "\r\n"));
  folder.write("train.de", gzipped(target.substr(0, target.size() - 1)));
  EXPECT_EQ(prepared_ids(), clean);
  folder.write("train.en", encoded("\ufeff" + source, "utf-16be"));
  folder.write("train.de", gzipped(encoded("\ufeff" + replaced(target, "\n", "\r\n"), "utf-16le")));
  EXPECT_EQ(prepared_ids(), clean);
}

TEST_F(CorpusText, LatinOneIsRefusedUntilTheEncodingIsGiven) {
  const std::string clean = prepared_ids();
  folder.write("train.de", encoded(join_lines(text.target), "latin1"));
  const auto first_accent = std::ranges::find_if_not(text.target, is_ascii) - text.target.begin() + 1;
  EXPECT_TRUE(
      prepare_afresh().refused("wrong-encoding", {"train.de:" + std::to_string(first_accent), "encoding"}));
  EXPECT_TRUE(suggested_fix_works(folder, "wrong-encoding", {}));
  EXPECT_EQ(manifest().data_identity, clean);
}

TEST_F(CorpusText, BadAndBlankLinesLoseOnlyTheirPairs) {
  text.source[9] += "\xff";
  text.source[19] = "";
  text.target[29] = " \u00a0\t";
  save();
  const std::string ids = prepared_ids();
  EXPECT_EQ(manifest().stats.dropped.at("invalid_text"), 1);
  EXPECT_EQ(manifest().stats.dropped.at("empty"), 2);
  EXPECT_TRUE(mentions(folder.read(dropped_path("run/shards")),
                       {"\t10\tinvalid_text", "\t20\tempty", "\t30\tempty"}));
  for (const int index : {29, 19, 9}) {
    text.source.erase(text.source.begin() + index);
    text.target.erase(text.target.begin() + index);
  }
  save();
  EXPECT_EQ(prepared_ids(), ids);
}

TEST_F(CorpusText, ManyDroppedPairsWarnAndMostAreRefused) {
  const ParallelText original = text;
  const auto lengthen = [&](int pairs) {
    for (int i = 0; i < pairs; ++i) {
      text.source[i] = replaced(std::string(30, '.'), ".", original.source[i] + " ");
      text.target[i] = replaced(std::string(30, '.'), ".", original.target[i] + " ");
    }
    save();
  };
  lengthen(20);
  EXPECT_TRUE(
      prepare_afresh({"data.max_length=80"}).warned("many-dropped", {"20 of 200", "180 kept", "too_long"}));
  lengthen(198);
  EXPECT_TRUE(
      prepare_afresh({"data.max_length=80"}).refused("many-dropped", {"198 of 200", "data.max_length"}));
  EXPECT_TRUE(suggested_fix_works(folder, "many-dropped", {"data.max_length=80", "train.batch_tokens=2048"}));
}

TEST_F(CorpusText, AnEmptyCorpusIsRefusedWhateverIsAllowed) {
  text = {};
  save();
  EXPECT_TRUE(check({"allow=[many-dropped]"}).refused("no-usable-pairs"));
  EXPECT_TRUE(prepare_afresh({"allow=[many-dropped]"}).refused("no-usable-pairs"));
}

TEST_F(CorpusText, CopiedLeakedAndSwappedTextDrawWarnings) {
  EXPECT_TRUE(check({"data.train[0].target=train.en"}).warned("same-text", {"200 of 200"}));
  const std::string swap = "data.valid={source: valid.de, target: valid.en}";
  EXPECT_TRUE(check({swap}).warned("valid-swapped", {"10 of 10"}));
  folder.write_lines("leak.en", {text.source.begin(), text.source.begin() + 7});
  folder.write_lines("leak.de", {text.target.begin(), text.target.begin() + 7});
  EXPECT_TRUE(check({"data.valid={source: leak.en, target: leak.de}"}).warned("valid-in-train", {"7 of 7"}));
  EXPECT_TRUE(suggested_fix_works(folder, "valid-swapped", {swap}));
}

}  // namespace
}  // namespace verto::testing
