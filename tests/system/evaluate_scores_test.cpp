#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "common/document.h"
#include "common/files.h"
#include "support/assertions.h"
#include "support/locations.h"
#include "support/process.h"

namespace verto::testing {
namespace {

class Evaluate : public ::testing::Test {
 protected:
  Evaluate() { folder_.write("ref", "the cat sat on a mat\nthe dog barks loudly\n"); }

  Outcome evaluate(const std::string& hypothesis, std::vector<std::string> flags = {}) {
    folder_.write("hyp", hypothesis);
    flags.insert(flags.begin(), {"evaluate", "--hypothesis", "hyp", "--reference", "ref"});
    return run_verto(folder_, flags);
  }

  Scratch folder_;
  const std::string sound_ = "the cat sat on the mat\na dog barks\n";
};

TEST_F(Evaluate, PrintsScoresWithSignatures) {
  const Outcome outcome = run_verto(folder_, {"evaluate", "--reference", "ref"}, sound_);
  ASSERT_TRUE(outcome.succeeded());
  EXPECT_TRUE(
      mentions(outcome.out, {"BLEU 44.15", "chrF 56.85", "nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp"}));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Evaluate, RefusesToReadUtf8InTheReferencesEncoding) {
  folder_.write("ref", "die M\xe4nner\nder Hund\n");
  EXPECT_TRUE(
      evaluate("die Männer\nder Hund\n", {"--encoding", "latin1"}).refused("wrong-encoding", {"hyp"}));
  EXPECT_TRUE(evaluate("die M\xe4nner\nder Hund\n", {"--encoding", "latin1"}).succeeded());
}

TEST_F(Evaluate, PrintsDetailsAsJson) {
  const Json result = parse_json(evaluate(sound_, {"--json"}).out);
  EXPECT_NEAR(result.at("bleu").get<double>(), 44.150346, 1e-5);
  EXPECT_NEAR(result.at("chrf").get<double>(), 56.849864, 1e-5);
  EXPECT_EQ(dump_json(result.at("bleu_details").at("matches")), "[7,4,2,1]");
  EXPECT_EQ(dump_json(result.at("lines")), "2");
}

TEST_F(Evaluate, ScoresAFileTheSameHoweverItWasSaved) {
  EXPECT_EQ(evaluate("\xef\xbb\xbfthe cat sat on the mat\r\na dog barks").out, evaluate(sound_).out);
  EXPECT_TRUE(mentions(evaluate("THE cat sat on the mat\na DOG barks\n", {"--lowercase"}).out,
                       {"BLEU 44.15", "case:lc"}));
}

TEST_F(Evaluate, RefusesDifferentLineCounts) {
  const Outcome outcome = evaluate(sound_ + "one more\nand another\n");
  EXPECT_TRUE(outcome.refused("line-count-mismatch", {"hyp", "4 lines", "ref", "2 lines"}));
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(evaluate("").refused("line-count-mismatch", {"0 lines"}));
  EXPECT_TRUE(evaluate(std::string("a\0\n\0b\0\n\0", 8)).refused("wrong-encoding", {"hyp", "utf-16le"}));
}

TEST_F(Evaluate, RefusesEmptyAndMissingFiles) {
  folder_.write("ref", "");
  EXPECT_TRUE(evaluate("").refused("nothing-to-score"));
  EXPECT_TRUE(evaluate("", {"lost", "gone"}).refused("file-not-found", {"lost", "gone"}));
}

TEST_F(Evaluate, RefusesPieceMarksOnEitherSide) {
  EXPECT_TRUE(evaluate("▁the ▁c at\n▁a ▁dog\n").refused("pretokenized", {"hyp:1", "2 of 2 lines"}));
  folder_.write("ref", "the c@@ at\na d@@ og\n");
  EXPECT_TRUE(evaluate(sound_).refused("pretokenized", {"ref:1", "sed"}));
  EXPECT_TRUE(evaluate(sound_, {"--allow", "pretokenized"}).succeeded());
}

TEST_F(Evaluate, AcceptsTheOddLineWithAMark) {
  const std::string text = sound_ + sound_ + "@@\nwrite to me@@ home\n";
  folder_.write("ref", text);
  EXPECT_TRUE(mentions(evaluate(text).out, {"BLEU 100.00"}));
}

TEST_F(Evaluate, RefusesBytesOfAnotherEncodingUntilItIsNamed) {
  const std::string latin1 = "ein gr\xfcner Baum steht da\n";
  folder_.write("ref", latin1);
  EXPECT_TRUE(evaluate(latin1).refused("invalid-text", {"hyp:1", "ref:1", "--encoding"}));
  EXPECT_TRUE(mentions(evaluate(latin1, {"--encoding", "latin1"}).out, {"BLEU 100.00"}));
}

TEST_F(Evaluate, TakesDecomposedAccentsForComposedOnes) {
  folder_.write("ref", "Die gru\u0308ne Tu\u0308r ist zu.\n");
  EXPECT_TRUE(mentions(evaluate("Die gr\u00fcne T\u00fcr ist zu.\n").out, {"BLEU 100.00", "chrF 100.00"}));
}

TEST_F(Evaluate, ScoresChineseWithItsTokenizer) {
  const std::string chinese = "今天的天气很好。\n";
  folder_.write("ref", chinese);
  EXPECT_TRUE(evaluate(chinese, {"--tokenize", "13a"}).warned("bleu-tokenizer", {"--tokenize zh"}));
  EXPECT_EQ(evaluate(chinese, {"--tokenize", "13a", "--allow", "bleu-tokenizer"}).err, "");
  const Outcome mended = evaluate(chinese);
  EXPECT_EQ(mended.err, "");
  EXPECT_TRUE(mentions(mended.out, {"BLEU 100.00", "tok:zh"}));
}

TEST_F(Evaluate, ListsTheWorstLinesAndWritesAPageOfText) {
  folder_.write("other", "the cat sat on a mat\n<script>x</script> barks\n");
  folder_.write("src", "die Katze\nder Hund\n");
  folder_.write("hyp", sound_);
  const Outcome outcome =
      run_verto(folder_, {"evaluate", "--hypothesis", "hyp", "other", "--reference", "ref", "--source", "src",
                          "--worst", "1", "--report", "page.html"});
  ASSERT_TRUE(outcome.succeeded());
  EXPECT_TRUE(mentions(outcome.out, {"baseline", "no clear gap", "other:2  chrF", "source      der Hund"}));
  EXPECT_EQ(outcome.out.find("die Katze"), std::string::npos);
  EXPECT_TRUE(mentions(folder_.read("page.html"), {"&#60;", "<mark", "der Hund"}));
  EXPECT_EQ(folder_.read("page.html").find("<script>x"), std::string::npos);
  EXPECT_NE(evaluate(sound_, {"--report", "ref"}).status, 0);
  EXPECT_TRUE(folder_.read("ref").starts_with("the cat"));
}

// The figures are those of sacreBLEU 2.6.0 with --paired-bs.
TEST_F(Evaluate, ComparesSystemsAsSacreBleuDoes) {
  if (!real_data()) GTEST_SKIP() << "VERTO_TEST_DATA is not set";
  const std::string stem = *real_data() / "wmt22/generaltest2022.en-de.";
  const Json systems =
      parse_json(run_verto(folder_, {"evaluate", "--json", "--hypothesis", stem + "hyp.OpenNMT.de",
                                     stem + "hyp.PROMT.de", "--reference", stem + "ref.A.de"})
                     .out)
          .at("systems");
  const auto figure = [&](const char* path) { return systems.at(Json::json_pointer(path)).get<double>(); };
  for (const auto& [path, expected] : {std::pair("/0/bleu", 35.685),
                                       {"/1/bleu", 36.117},
                                       {"/0/chrfpp", 59.820},
                                       {"/1/chrfpp", 60.432},
                                       {"/0/ter", 53.075},
                                       {"/1/ter", 52.235},
                                       {"/1/p_values/bleu", 0.0539},
                                       {"/1/p_values/chrfpp", 0.002},
                                       {"/1/p_values/ter", 0.002}})
    EXPECT_NEAR(figure(path), expected, 0.0006) << path;
  EXPECT_NEAR((figure("/0/intervals/bleu/high") - figure("/0/intervals/bleu/low")) / 2, 0.972, 0.0006);
}

TEST_F(Evaluate, ReproducesThePublishedWmt22Scores) {
  if (!real_data()) GTEST_SKIP() << "VERTO_TEST_DATA is not set";
  const std::filesystem::path data = *real_data() / "wmt22";
  std::istringstream table(read_file(data / "scores.tsv", 1 << 20));
  table.ignore(1000, '\n');
  std::map<std::vector<std::string>, Outcome> outcomes;  // each serves a row of BLEU and a row of chrF
  int rows = 0;
  std::string pair, system, skipped, metric;
  for (double published = 0; table >> pair >> system >> skipped >> skipped >> metric >> published; ++rows) {
    const auto file = [&](const std::string& name) {
      return (data / fmt::format("generaltest2022.{}.{}.{}", pair, name, pair.substr(3))).string();
    };
    std::vector<std::string> arguments{"evaluate",     "--json",
                                       "--tokenize",   pair == "en-zh" ? "zh" : "13a",
                                       "--hypothesis", file("hyp." + system),
                                       "--reference"};
    if (!metric.ends_with("-B")) arguments.push_back(file("ref.A"));
    if (!metric.ends_with("-A")) arguments.push_back(file("ref.B"));
    if (!outcomes.contains(arguments)) outcomes[arguments] = run_verto(folder_, arguments);
    const Outcome& outcome = outcomes[arguments];
    ASSERT_EQ(outcome.err, "");
    EXPECT_NEAR(parse_json(outcome.out).at(metric.substr(0, 4)).get<double>(), published, 0.01)
        << system << " " << metric;
  }
  EXPECT_EQ(rows, 14);
}

TEST_F(Evaluate, StaysQuietOnSoundCorpora) {
  if (!real_data()) GTEST_SKIP() << "VERTO_TEST_DATA is not set";
  for (const char* name :
       {"multi30k/val.de.gz", "multi30k/test2016.de.gz", "ntrex/ntrex.arb", "ntrex/ntrex.tah"}) {
    const std::string path = *real_data() / name;
    const Outcome outcome = run_verto(folder_, {"evaluate", "--hypothesis", path, "--reference", path});
    EXPECT_TRUE(mentions(outcome.out, {"BLEU 100.00", "chrF 100.00"}));
    EXPECT_EQ(outcome.err, "");
  }
}

}  // namespace
}  // namespace verto::testing
