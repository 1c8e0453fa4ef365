#include <gtest/gtest.h>
#include "support/assertions.h"
#include "support/rewriting_model.h"
#include "support/scratch.h"
#include "translate/jobs.h"

namespace verto::testing {
namespace {

std::size_t times_in(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; at += part.size()) ++count;
  return count;
}

TEST(Protection, EachPlaceholderComesOutOnceWhateverTheModelWrites) {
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
  for (const RewritingModel::Rewrite& rewrite : std::vector<RewritingModel::Rewrite>{
           as_it_is, words_reversed, always("Hund"), always("."),
           [](const std::string& text) { return repeated_text(text + ' ', 2); }}) {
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
  EXPECT_EQ(seen("Thanks went once to Red Dog, Green Tree and Small Cat."),
            "Thanks went once to Red Dog, Green Tree and Small Cat.\n");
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
  links.reserve(translation.alignment.size());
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

}  // namespace

}  // namespace verto::testing
