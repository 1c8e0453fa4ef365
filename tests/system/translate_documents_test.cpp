#include <cmath>
#include <nlohmann/json.hpp>
#include "common/document.h"
#include "common/files.h"
#include "support/assertions.h"
#include "translate_fixture.h"

namespace verto::testing {
namespace {

class TranslateDocuments : public ModelCommandTest {
 protected:
  TranslateDocuments() { write_terse_model(); }
};

TEST_F(TranslateDocuments, PlaceholdersTagsAndNumbersSurviveAModelThatWritesOneWord) {
  const std::vector<Lines> kept{{"1.250,75"},    {"4827"},     {"https://example.com/help?id=42"},
                                {"<b>", "</b>"}, {"%d", "%s"}, {"{0}"},
                                {"😀"}};
  const Outcome outcome = translate(
      "dog pays 1,250.75 today\ndog 4827 runs\nsee https://example.com/help?id=42 here\na <b>red dog</b> "
      "runs\nno door: %d: %s\n{0} sees\ndog 😀 runs\n");
  ASSERT_TRUE(outcome.succeeded());
  const Lines lines = split_lines(outcome.out);
  ASSERT_EQ(lines.size(), kept.size());
  for (std::size_t line = 0; line < lines.size(); ++line) {
    std::size_t last = 0;
    for (const std::string& part : kept[line]) {
      EXPECT_NE(last = lines[line].find(part, last), std::string::npos) << lines[line];
      EXPECT_EQ(lines[line].rfind(part), last) << lines[line];
    }
  }
  EXPECT_TRUE(mentions(outcome.err, {"note[needs-review]", "of 7 lines"}));
  EXPECT_EQ(translate("dog sees %s\n", {"--no-protect"}).out, "Hund\n");
}

TEST_F(TranslateDocuments, TheFormFollowsTheExtensionOrTheFlag) {
  folder_.write("page.html", "<p>A dog runs.</p>\n");
  ASSERT_TRUE(translate("", {"-i", "page.html", "-o", "out.html"}).succeeded());
  EXPECT_EQ(folder_.read("out.html"), "<p>Hund</p>\n");
  EXPECT_EQ(translate("# A dog\n\n    code\n", {"--input-format", "markdown"}).out, "# Hund\n\n    code\n");
  folder_.write("a.tsv", "a dog\ta cat\n");
  EXPECT_EQ(translate("", {"-i", "a.tsv", "--input-format", "text"}).out, "Hund\tHund\n");
  EXPECT_TRUE(translate("a\n", {"--column", "text"}).refused("bad-argument", {"--column"}));
}

TEST_F(TranslateDocuments, AMalformedOneLeavesNoFile) {
  folder_.write("job.xlf", "<xliff>\n<file>\n</xliff>");
  EXPECT_TRUE(translate("", {"-i", "job.xlf", "-o", "out.xlf"}).refused("malformed-document", {"job.xlf:3"}));
  EXPECT_FALSE(is_file(folder_ / "out.xlf"));
}

TEST_F(TranslateDocuments, RecordsHoldConfidenceFlagsAndAlignment) {
  const Json record = Json::parse(translate("dog\n", {"--alignment"}).out);
  EXPECT_EQ(record.at("alignment").dump(), "[[[0,3],[0,4]]]");
  EXPECT_EQ(record.at("flags"), Json::array());
  EXPECT_NEAR(record.at("confidence").get<double>(), std::exp(record.at("score").get<double>()), 1e-9);
  const Json passage =
      Json::parse(translate("\n<p>A <b>dog</b></p>", {"--input-format", "html", "--format", "jsonl"}).out);
  EXPECT_EQ(passage.at("line"), 2);
  EXPECT_EQ(passage.at("source"), "A dog");
}

TEST_F(TranslateDocuments, AGlossaryAndAMemoryAreReadAndNeverOverwritten) {
  folder_.write("terms.tsv", "cat\tKatze\n");
  folder_.write("memory.po", "msgid \"a tree\"\nmsgstr \"ein Baum\"\n");
  const Lines lines =
      split_lines(translate("the cats\na tree\n", {"--glossary", "terms.tsv", "--memory", "memory.po"}).out);
  EXPECT_TRUE(mentions(lines.at(0), {"Katze"}));
  EXPECT_EQ(lines.at(1), "ein Baum");
  EXPECT_TRUE(translate("a\n", {"--glossary", "terms.tsv", "-o", "terms.tsv"}).refused("output-is-input"));
}

}  // namespace

}  // namespace verto::testing
