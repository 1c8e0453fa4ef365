#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "translate/line_text.h"
#include "translate/sentence_splitter.h"

namespace verto::testing {
namespace {

// Each text has a bar in place of the space, if any, where a sentence ends.
void expect_cuts(const std::string& language, const std::vector<std::string>& texts,
                 const std::string& gap = " ") {
  for (const std::string& expected : texts) {
    std::string text;
    for (const char byte : expected) text += byte == '|' ? gap : std::string(1, byte);
    EXPECT_EQ(fmt::to_string(fmt::join(SentenceSplitter(language, {}).split(text), "|")), expected)
        << language;
  }
}

TEST(SentenceSplitter, CutsAtSentenceEnds) {
  expect_cuts(
      "en",
      {"It runs.|Does it?|Yes!|42", "He said \"Stop.\"|(She did.)|Then...|Nothing.",
       "It was 1999.|Smith left.", "He has number 5.|Men cheer.", "I live in the U.S.|The sun shines.",
       "a dog runs .|a cat sleeps .", "it runs.|cats sleep?|yes", "A dog on a beach|A cat sleeps on a bed",
       "DR. SMITH RUNS.|IT RAINS.", "He drives a BMW.|Children play.", "A dog runs.|https://example.com",
       "Write now!|info@example.com", "II. A dog runs.|III. Cats sleep."});
  expect_cuts("de", {"Er hat Äpfel, Birnen usw.|Das reicht.", "„Halt!“|Er blieb stehen."});
  expect_cuts("fr", {"« Il court. »|Elle dort.", "Quoi ?|Rien !"});
  expect_cuts("ja", {"犬が走る。|猫が寝る！|「はい。」と言った。"}, "");
  expect_cuts("hi", {"वह दौड़ता है।|वह सोती है।"});
}

TEST(SentenceSplitter, KeepsAbbreviationsInitialsAndOrdinals) {
  for (const bool is_named : {true, false}) {
    expect_cuts(is_named ? "en" : "",
                {"Mr. and Mrs. J. R. Smith met Gen. Lee in St. Louis.", "1. Open the door.",
                 "Use e.g. The Times, i.e. News.", "\"Stop!\" he said, at 3.5 p.m. Monday.",
                 "See www.example.com or No. 5.", "They all take their vitamin A pills every day."});
    expect_cuts(is_named ? "de" : "",
                {"Am 3. Oktober kam Prof. Dr. Meier, z. B. Ein Gast.",
                 "Es gibt ca. Hundert bzw. Tausend, vgl. Abb. 3.", "Ludwig XIV. König von Frankreich"});
    expect_cuts(is_named ? "fr" : "", {"M. Dupont et MM. Martin, p. ex. Paul, vivent av. Foch.",
                                       "Il est né en 52 av. J.-C. à Rome."});
  }
}

TEST(SentenceSplitter, LearnsAbbreviationsFromTraining) {
  TextProfile profile;
  const std::vector<std::string> sources{"Katso esim. Liite.", "Ota esim. Auto.",
                                         "Se on esim. Talo. Auto. Ota se.", "Tuo on talo."};
  record_sentence_stats(profile, sources, "fi");
  EXPECT_EQ(profile.abbreviations, std::vector<std::string>{"esim"});
  EXPECT_EQ(profile.multi_sentence_share, 0.25);
}

TEST(LineText, KnowsWhatHasNothingToTranslate) {
  for (const char* text : {"12.50 €", "%1$s: %-5d", "{name} {0}", "<br/>&nbsp;", "$HOME", "ℹ️ 😀",
                           "a.b@example.com", "(www.example.com/a)"})
    EXPECT_FALSE(has_words(text)) << text;
  for (const char* text :
       {"a", "50%off", "<b>Hi</b>", "{count} files", "R&D", "犬", "请访问https://example.com"})
    EXPECT_TRUE(has_words(text)) << text;
}

}  // namespace

}  // namespace verto::testing
