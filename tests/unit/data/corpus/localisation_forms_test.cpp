#include <gtest/gtest.h>
#include "common/io/zip_package.h"
#include "data/formats/pair_reader.h"
#include "support/assertions.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

class LocalisationForms : public ::testing::Test {
 protected:
  using Pairs = std::vector<std::string>;

  Pairs pairs_of(const std::string& name, const std::string& bytes,
                 const DataOptions& data = {.source_language = "en", .target_language = "de"}) {
    const auto reader = open_corpus({.path = folder_.write(name, bytes)}, data, "data.valid", {});
    Pairs pairs;
    while (const auto pair = reader->next())
      pairs.push_back(std::string(pair->source) + "|" + std::string(pair->target));
    doubt_ = reader->columns().doubt.value_or(Diagnostic()).code;
    return pairs;
  }

  Scratch folder_;
  std::string doubt_;
};

TEST_F(LocalisationForms, XliffGivesTheUnitsThatAreTranslated) {
  const std::string old = R"(<xliff version="1.2"><file source-language="en-US" target-language="de"><body>
    <trans-unit><source>A <g id="1">dog</g><x id="2" ctype="lb"/>sees <x id="3"/></source><target>Ein Hund sieht <x id="3"/></target><alt-trans><target>Nein</target></alt-trans></trans-unit>
    <trans-unit><source>Cat</source><target state="needs-translation">Cat</target></trans-unit><trans-unit><source>Tree</source></trans-unit></body></file></xliff>)";
  EXPECT_EQ(pairs_of("a.xlf", old), (Pairs{"A dog sees {3}|Ein Hund sieht {3}", "Cat|", "Tree|"}));
  EXPECT_EQ(pairs_of("a.xlf", old, {}).front(), "A dog sees {3}|Ein Hund sieht {3}");
  EXPECT_EQ(
      pairs_of(
          "a.xliff",
          R"(<xliff version="2.0" srcLang="de" trgLang="en"><file><unit><segment><source>Hund</source><target><pc id="1">dog</pc></target></segment></unit></file></xliff>)"),
      Pairs{"dog|Hund"});
}

TEST_F(LocalisationForms, ACatalogueGivesItsMessagesAndPlurals) {
  const std::string text =
      "msgid \"\"\nmsgstr \"Language: de\\nContent-Type: text/plain; charset=ISO-8859-1\\n\"\n\nmsgctxt "
      "\"a\"\nmsgid \"green\\n\"\n\"tree\"\nmsgstr \"gr\xFCner Baum\"\n\n"
      "#, fuzzy\nmsgid \"cat\"\nmsgstr \"Hund\"\nmsgid \"dog\"\nmsgid_plural \"dogs\"\nmsgstr[0] "
      "\"Hund\"\nmsgstr[1] \"Hunde\"\n";
  EXPECT_EQ(pairs_of("a.po", text), (Pairs{"green tree|grüner Baum", "cat|", "dog|Hund", "dogs|Hunde"}));
  EXPECT_EQ(pairs_of("a.po", text, {.source_language = "de", .target_language = "en"}).back(), "Hunde|dogs");
  EXPECT_TRUE(refuses([&] { pairs_of("a.po", text, {.target_language = "fr"}); }, "ambiguous-columns",
                      {"\"de\"", "\"fr\""}));
}

TEST_F(LocalisationForms, AWorkbookGivesItsFirstSheet) {
  ZipPackage book;
  book.parts = {
      {"xl/workbook.xml",
       R"(<workbook xmlns:r="r"><sheet name="A" r:id="2"/><sheet name="B" r:id="1"/></workbook>)"},
      {"xl/_rels/workbook.xml.rels",
       R"(<a><Relationship Id="1" Target="b.xml"/><Relationship Id="2" Target="/xl/a.xml"/></a>)"},
      {"xl/sharedStrings.xml",
       "<sst><si><t>de</t></si><si><t>en</t></si><si><r><t>red</t></r><r><t>_x000D_ "
       "dog</t></r><rPh><t>no</t></rPh></si></sst>"},
      {"xl/a.xml",
       R"(<a><row r="2"><c r="B2" t="s"><v>0</v></c><c r="D2" t="s"><v>1</v></c></row><row><c r="B3" t="inlineStr"><is><t>roter Hund</t></is></c><c r="D3" t="s"><f>A1</f><v>2</v></c></row></a>)"},
      {"xl/b.xml", "<a><row><c><v>1</v></c></row></a>"}};
  EXPECT_EQ(pairs_of("a.xlsx", book.packed()), Pairs{"red dog|roter Hund"});
  EXPECT_EQ(doubt_, "unused-sheet");
  EXPECT_TRUE(refuses([&] { pairs_of("a.xlsx", "en,de\n"); }, "malformed-document", {"XLSX"}));
}

}  // namespace

}  // namespace verto::testing
