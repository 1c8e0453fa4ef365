#include <gtest/gtest.h>
#include "support/assertions.h"
#include "support/rewriting_model.h"
#include "support/scratch.h"
#include "translate/jobs.h"

namespace verto::testing {
namespace {

Translation through(const RewritingModel& model, const std::string& line,
                    const TranslateOptions& options = {}) {
  return TranslationJob(model.translator, options, "lines").translate(std::vector{line}).front();
}

std::size_t times_in(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; at += part.size()) ++count;
  return count;
}

const std::vector<std::string> placeholders{"%s",
                                            "%2$s",
                                            "%-10.3lf",
                                            "%(name)s",
                                            "%1",
                                            "%@",
                                            "%PRODUCTNAME",
                                            "%<PRIu64>",
                                            "{0}",
                                            "{name}",
                                            "{{ user.name }}",
                                            "{n, number}",
                                            "${HOME}",
                                            "$HOME",
                                            "$1",
                                            "$(date)",
                                            "%{count}",
                                            "https://example.com/a_(b)?c=1&d=2",
                                            "www.example.org",
                                            "anna.meyer@example.com",
                                            "`ls -l`",
                                            "--dry-run",
                                            "example.com/a",
                                            "/etc/passwd",
                                            "<x id=\"1\"/>",
                                            "<file>",
                                            "<code>a b</code>",
                                            "&brand;",
                                            "👩🏽‍🔬",
                                            "🇩🇪",
                                            "1️⃣",
                                            "❤️"};

TEST(Protection, EachPlaceholderComesOutOnceWhateverTheModelWrites) {
  for (const RewritingModel::Rewrite& rewrite :
       std::vector<RewritingModel::Rewrite>{as_it_is, words_reversed, always("Hund"), always("."),
                                            [](const std::string& text) { return text + " " + text; }}) {
    const RewritingModel model(rewrite);
    for (const std::string& placeholder : placeholders) {
      for (const std::string& line : {"the dog sees " + placeholder + " here", placeholder + " sees the dog.",
                                      "the dog sees (" + placeholder + ")."})
        EXPECT_EQ(times_in(through(model, line).text, placeholder), 1) << line;
    }
  }
}

TEST(Protection, TheModelSeesASentence) {
  const auto seen = [](const std::string& line) {
    const RewritingModel model(as_it_is);
    EXPECT_EQ(through(model, line).text, line);
    return join_lines(model.read);
  };
  EXPECT_EQ(seen("the <b>dog</b> gives %s to {name} 😀."), "the dog gives X to Y.\n");
  EXPECT_EQ(seen("found %d dogs at %s:%d"), "found 12 dogs at X\n");
  EXPECT_EQ(seen("the x axis of %s"), "the x axis of Y\n");
  EXPECT_EQ(seen("a dog<br>runs here"), "a dog runs here\n");
  EXPECT_EQ(seen("<i>cats &amp; dogs</i>"), "cats & dogs\n");
  EXPECT_EQ(seen("%s: %d <br/> {x}"), "");
  for (const char* plain : {"it is 5% more, 20%off and 3 < 4 > 2", "it costs $5 million or US$7",
                            "this and/or that -- no more", "AT&T is #1 @ home"})
    EXPECT_EQ(seen(plain), std::string(plain) + '\n');
}

// Seeded lines of words, tags, placeholders and odd spacing.
TEST(Protection, ACopyIsExactAndNoCodeIsLostOrRepeated) {
  const std::vector<std::string> parts{"dog", "cat", "red", "tree", ". ",    ", ",   " ",    " ",
                                       " ",   " ",   "<b>", "</b>", "<i>",   "</i>", "<br>", "%s",
                                       "{0}", "😀",  "\t",  "<x/>", "&amp;", "4827"};
  const RewritingModel copier(as_it_is);
  const RewritingModel reverser(words_reversed);
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    std::string line = "a ";
    for (std::uint64_t count = random.below(14); count > 0; --count)
      line += parts[random.below(parts.size())];
    const auto without_spaces = [](std::string text) {
      std::erase(text, ' ');
      return text;
    };
    EXPECT_EQ(without_spaces(through(copier, line).text), without_spaces(line));
    const std::string reversed = through(reverser, line).text;
    for (const char* code : {"<b>", "</b>", "<i>", "</i>", "<br>", "%s", "{0}", "😀", "<x/>"})
      EXPECT_EQ(times_in(reversed, code), times_in(line, code)) << line;
  }
}

TEST(Protection, UnnumberedArgumentsKeepTheirOrder) {
  const RewritingModel model(words_reversed);
  const Translation swapped = through(model, "%s sees %d dogs");
  EXPECT_EQ(swapped.text, "dogs %s sees %d");
  EXPECT_EQ(swapped.flags, std::vector<std::string>{"arguments-swapped"});
  EXPECT_EQ(through(model, "%1$s sees %2$d dogs").text, "dogs %2$d sees %1$s");
}

TEST(Protection, WhatTheModelGarblesTakesTheAlignedWordsPlace) {
  const Translation garbled = through(RewritingModel(replacing({{"X", "Haus"}})), "dog sees %s today");
  EXPECT_EQ(garbled.text, "dog sees %s today");
  EXPECT_EQ(garbled.flags, std::vector<std::string>{"repaired"});
  EXPECT_EQ(through(RewritingModel(replacing({{"X ", ""}})), "dog sees %s today").text, "dog sees %s today");
  EXPECT_EQ(through(RewritingModel(replacing({{"today", "%d <b>today"}})), "dog sees %s today").text,
            "dog sees %s today");
}

TEST(Protection, TheMessagesWithinAChoiceAreTranslated) {
  EXPECT_EQ(through(RewritingModel(replacing({{"dog", "Hund"}, {"one", "ein"}})),
                    "{n, plural, =0 {no dog} one {# dog} other {{who} has # dogs}}")
                .text,
            "{n, plural, =0 {no Hund} one {# Hund} other {{who} has # Hunds}}");
}

TEST(Protection, CanBeWidenedOrTurnedOff) {
  const RewritingModel model(replacing({{"dog", "Hund"}, {"%s", "lost"}}));
  EXPECT_EQ(through(model, "a hot dog and a dog", {.protected_patterns = {"hot \\w+"}}).text,
            "a hot dog and a Hund");
  EXPECT_EQ(through(model, "a dog and %s", {.protect = false}).text, "a Hund and lost");
  EXPECT_TRUE(refuses([&] { through(model, "a", {.protected_patterns = {"(a"}}); }, "bad-value",
                      {"--protect", "(a"}));
  EXPECT_TRUE(
      refuses([&] { through(model, "a", {.protect = false, .protected_patterns = {"a"}}); }, "bad-argument"));
}

TEST(Numbers, KeepTheirDigitsInTheTargetsSeparators) {
  const RewritingModel copier(as_it_is);
  for (const auto& [line, expected] : std::vector<std::pair<std::string, std::string>>{
           {"it costs 1,250.75 today", "it costs 1.250,75 today"},
           {"it costs 19.99 today", "it costs 19,99 today"},
           {"dog 4827 is here", ""},
           {"Python 3.12 or version 3.11 or 2.7.18", ""},
           {"come at 10.30 am or 11:45", ""},
           {"host 192.168.0.1 is down", ""},
           {"from 2014-2017 on", ""}})
    EXPECT_EQ(through(copier, line).text, expected.empty() ? line : expected);
  EXPECT_EQ(through(RewritingModel(as_it_is, "de", "en"), "am 12.05.2020 kostet es 1.250,75").text,
            "am 12.05.2020 kostet es 1,250.75");
  EXPECT_EQ(through(RewritingModel(as_it_is, "", ""), "it costs 1,250.75").text, "it costs 1,250.75");
  EXPECT_EQ(through(RewritingModel(replacing({{"1,250", "1 250"}})), "sees 1,250 dogs").text,
            "sees 1 250 dogs");
}

TEST(Numbers, ThatTheModelChangesAreMendedOrElseFlagged) {
  const RewritingModel::Rewrite garble = replacing({{"4827", "48"}});
  EXPECT_EQ(through(RewritingModel(garble), "dog 4827 sees 12 cats").text, "dog 4827 sees 12 cats");
  EXPECT_EQ(through(RewritingModel(replacing({{"12.5", "125"}})), "it is 12.5 today").text,
            "it is 12,5 today");
  for (const Translation& left : {through(RewritingModel(garble, "en", "ja"), "dog 4827 runs"),
                                  through(RewritingModel(garble), "dog 4827 runs", {.protect = false})}) {
    EXPECT_EQ(left.text, "dog 48 runs");
    EXPECT_EQ(left.flags.at(0), "numbers-differ");
  }
}

TEST(Tags, FollowTheirWordsAndStayNested) {
  const RewritingModel model(words_reversed);
  EXPECT_EQ(through(model, "<b>red dog</b> sees <a href=\"x>y\">small <i>cat</i></a> today").text,
            "today <a href=\"x>y\"><i>cat</i> small</a> sees <b>dog red</b>");
  EXPECT_EQ(through(model, "<p><g id=\"1\">dog sees cat</g></p>").text,
            "<p><g id=\"1\">cat sees dog</g></p>");
  EXPECT_EQ(through(model, "dog finds 10<sup>3</sup> trees").text, "trees 10<sup>3</sup> finds dog");
  EXPECT_EQ(through(model, "dog finds H<sub>2</sub>O here").text, "here H<sub>2</sub>O finds dog");
  EXPECT_EQ(through(RewritingModel(replacing({{"and", "& <"}})), "<b>dog</b> and cat").text,
            "<b>dog</b> &amp; &lt; cat");
  EXPECT_EQ(through(RewritingModel(replacing({{"dog", "Hund"}})), "A <b>dog runs. A dog</b> sleeps.").text,
            "A <b>Hund runs. A Hund</b> sleeps.");
}

TEST(Alignment, CountsTheCharactersOfBothLinesAsTheyAreWritten) {
  const Translation translation =
      through(RewritingModel(words_reversed), " <b>grün</b> &amp; %s\tcat dog", {.alignment = true});
  ASSERT_EQ(translation.text, " %s &amp; <b>grün</b>\tdog cat");
  std::vector<std::vector<std::int64_t>> links;
  for (const WordLink& link : translation.alignment)
    links.push_back({link.source_begin, link.source_end, link.target_begin, link.target_end});
  EXPECT_EQ(links, (std::vector<std::vector<std::int64_t>>{
                       {19, 21, 1, 3}, {13, 18, 4, 9}, {4, 8, 13, 17}, {26, 29, 22, 25}, {22, 25, 26, 29}}));
}

TEST(Flags, AreSummedUpOnceWithTheirLines) {
  const RewritingModel model(replacing({{"tree", "Baum Baum Baum Baum Baum"}, {"river", "Fluss"}}));
  std::vector<Diagnostic> said;
  TranslationJob job(
      model.translator,
      {.allow = {"unfamiliar-input"}, .on_diagnostic = [&](const Diagnostic& one) { said.push_back(one); }},
      "in.txt");
  const auto found = job.translate(std::vector<std::string>{"river", "tree", "dog sees the cat", "", "tree"});
  EXPECT_TRUE(found[0].flags.empty());
  EXPECT_NEAR(found[0].confidence, 1, 1e-3);
  EXPECT_TRUE(job.finish());
  ASSERT_EQ(said.size(), 1);
  EXPECT_TRUE(mentions(to_string(said.front()), {"needs-review", "3 of 5 lines", "repetition", "lines 2, 5",
                                                 "untranslated", "line 3"}));
}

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
