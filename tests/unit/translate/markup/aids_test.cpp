#include <gtest/gtest.h>
#include "support/assertions.h"
#include "support/rewriting_model.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

class Aided : public ::testing::Test {
 protected:
  static std::vector<std::string> found(const Glossary& glossary, const std::string& sentence) {
    std::vector<std::string> terms;
    for (const TermUse& use : glossary.terms_in(sentence))
      terms.push_back(std::string(use.span.of(sentence)) + "=" + use.targets.front());
    return terms;
  }

  Scratch folder_;
};

TEST_F(Aided, TermsAreFoundInAnyCaseAndSimpleInflections) {
  Glossary english("en", "de");
  for (const auto& [source, target] : {std::pair("car", "a"),
                                       {"query", "b"},
                                       {"side panel", "c"},
                                       {"side", "d"},
                                       {"stop", "e"},
                                       {"create", "f"},
                                       {"IT", "g"}})
    english.add(source, target);
  EXPECT_EQ(found(english, "CARS, Queries, side-panels, side, stopped, creating, IT"),
            (std::vector<std::string>{"CARS=a", "Queries=b", "side-panels=c", "side=d", "stopped=e",
                                      "creating=f", "IT=g"}));
  EXPECT_TRUE(found(english, "it is a card that he cares for and cared for, in car.txt or my_car").empty());

  Glossary russian("ru", "en");
  russian.add("книга", "book");
  EXPECT_EQ(found(russian, "о Книгах"), std::vector<std::string>{"Книгах=book"});
}

TEST_F(Aided, ATermMayBeInflectedOrCompounded) {
  const Glossary glossary("en", "de");
  EXPECT_TRUE(glossary.is_used({{}, {"Speicher"}}, "die Datenspeichern"));
  EXPECT_TRUE(glossary.is_used({{}, {"überarbeitete Version"}}, "den überarbeiteten Versionen"));
  EXPECT_TRUE(glossary.is_used({{}, {"Art"}}, "die Klauselart ist"));
  EXPECT_FALSE(glossary.is_used({{}, {"Art"}}, "er erwartet es"));
  EXPECT_TRUE(Glossary("en", "ru").is_used({{}, {"книга"}}, "в книге"));
}

TEST_F(Aided, SearchWritesATermThatTheModelWouldNot) {
  const RewritingModel model(always("Hund sieht Baum"));
  for (const std::int64_t beam : {1, 4}) {
    const Translation translation =
        through(model, "dog sees cat", {.beam = beam, .terms = {{"cat", "Katze"}, {"dog", "Hund"}}});
    EXPECT_TRUE(mentions(translation.text, {"Katze", "Hund"}));
    EXPECT_TRUE(translation.flags.empty());
  }
  const Translation sampled = through(model, "dog sees cat", {.top_k = 1, .terms = {{"cat", "Katze"}}});
  EXPECT_EQ(sampled.text, "Hund sieht Katze");
  EXPECT_EQ(sampled.flags, std::vector<std::string>{"term-missing"});
}

TEST_F(Aided, EveryFormOfGlossaryGivesTheSameTerms) {
  const RewritingModel model(as_it_is);
  for (
      const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
          {"a.tsv", "dog\tHund\n"},
          {"notes.csv", "Source term,Target term,Notes\ndog,Hund,a pet\n"},
          {"b.csv", "\uFEFFGerman;English;Note\r\nHund;dog;a pet\r\n"},
          {"c.tbx",
           R"(<martif xml:lang="en"><text><body><termEntry><langSet xml:lang="de"><tig><term>Köter</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
              <tig><term>Hund</term></tig></langSet><langSet xml:lang="en"><tig><term>hound</term></tig><tig><term>dog</term></tig></langSet></termEntry></body></text></martif>)"},
          {"d.tbx",
           R"(<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry><langSec xml:lang="en"><termSec><term>dog</term></termSec></langSec><langSec xml:lang="de">
              <termSec><term>Wauwau</term></termSec><termSec><term>Hund</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></termSec></langSec></conceptEntry></body></text></tbx>)"}})
    EXPECT_EQ(through(model, "the dog runs", {.glossary = folder_.write(name, text)}).text, "the Hund runs")
        << name;
  EXPECT_TRUE(
      refuses([&] { through(model, "a", {.glossary = folder_.write("fr.csv", "en,fr\ndog,chien\n")}); },
              "ambiguous-columns", {"--glossary", "\"fr\""}));
  EXPECT_TRUE(
      refuses([&] { through(model, "a", {.glossary = folder_.write("old.tsv", "green\tgr\xFCn\n")}); },
              "wrong-encoding", {"old.tsv:1"}));
}

TEST_F(Aided, AMemoryAnswersLinesAndSentences) {
  const RewritingModel model(always("neu"));
  const TranslateOptions options{
      .memory = {folder_.write("m.en", "A dog runs.\nOpen %s now\nA dog runs.\nOne. Two.\n"),
                 folder_.write("m.de", "alt\nÖffne %s\nEin Hund rennt.\nBeide.\n")}};
  EXPECT_EQ(through(model, "A dog  runs.", options).text, "Ein Hund rennt.");
  EXPECT_EQ(through(model, "One. Two.", options).text, "Beide.");
  EXPECT_EQ(through(model, " <b>Open %s now</b>", options).text, " <b>Öffne %s</b>");
  EXPECT_TRUE(model.read.empty());
  EXPECT_EQ(through(model, "A dog runs. A cat runs.", options).text, "Ein Hund rennt. neu");
  const TranslateOptions other{
      .memory = {folder_.write("m.tsv", "en\tde\nTom & I\tTom & <ich>\nOpen %s\tAuf\n")}};
  EXPECT_EQ(through(model, "<p>Tom &amp; I</p>", other).text, "<p>Tom &amp; &lt;ich></p>");
  EXPECT_TRUE(mentions(through(model, "Open %s", other).text, {"%s"}));
  EXPECT_EQ(through(model, "a dog runs.", options).text, "neu");
}

}  // namespace

}  // namespace verto::testing
