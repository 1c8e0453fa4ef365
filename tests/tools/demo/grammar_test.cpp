#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "demo/corpus.h"
#include "demo/sentence.h"

namespace verto::demo {
namespace {

using enum Determiner;

std::string_view headword(std::string_view word) {
  return word;
}

std::string_view headword(const Forms& forms) {
  return forms.singular;
}

template <typename Word>
const Word* look_up(const std::vector<Word>& words, std::string_view english) {
  if (english.empty()) return nullptr;
  const auto found =
      std::ranges::find(words, english, [](const Word& word) { return headword(word.english); });
  if (found == words.end()) throw std::invalid_argument(std::string(english));
  return &*found;
}

NounPhrase one(Determiner determiner, std::string_view adjective, std::string_view noun) {
  return {determiner, look_up(lexicon().adjectives, adjective), look_up(lexicon().nouns, noun), false};
}

NounPhrase many(Determiner determiner, std::string_view adjective, std::string_view noun) {
  return {determiner, look_up(lexicon().adjectives, adjective), look_up(lexicon().nouns, noun), true};
}

Clause clause_of(const NounPhrase& subject, std::string_view verb, const NounPhrase& object = {}) {
  return {.subject = subject, .verb = look_up(lexicon().verbs, verb), .object = object};
}

std::string both(const Sentence& sentence) {
  return in_english(sentence) + " " + in_german(sentence);
}

// The phrase in the nominative, the accusative and the dative.
std::string declined(const NounPhrase& phrase) {
  return in_german({.main = clause_of(phrase, "sees", phrase)}) + " " +
         in_german({.main = clause_of(one(definite, "", "aunt"), "helps", phrase)});
}

TEST(Grammar, DeclinesAfterTheDefiniteArticle) {
  EXPECT_EQ(declined(one(definite, "old", "man")),
            "Der alte Mann sieht den alten Mann. Die Tante hilft dem alten Mann.");
  EXPECT_EQ(declined(one(definite, "old", "woman")),
            "Die alte Frau sieht die alte Frau. Die Tante hilft der alten Frau.");
  EXPECT_EQ(declined(one(definite, "clever", "child")),
            "Das kluge Kind sieht das kluge Kind. Die Tante hilft dem klugen Kind.");
  EXPECT_EQ(declined(many(definite, "clever", "child")),
            "Die klugen Kinder sehen die klugen Kinder. Die Tante hilft den klugen Kindern.");
}

TEST(Grammar, DeclinesAfterTheIndefiniteArticleAndAPossessive) {
  EXPECT_EQ(declined(one(indefinite, "old", "man")),
            "Ein alter Mann sieht einen alten Mann. Die Tante hilft einem alten Mann.");
  EXPECT_EQ(declined(one(indefinite, "old", "woman")),
            "Eine alte Frau sieht eine alte Frau. Die Tante hilft einer alten Frau.");
  EXPECT_EQ(declined(one(possessive, "clever", "child")),
            "Mein kluges Kind sieht mein kluges Kind. Die Tante hilft meinem klugen Kind.");
  EXPECT_EQ(
      declined(many(possessive, "young", "sister")),
      "Meine jungen Schwestern sehen meine jungen Schwestern. Die Tante hilft meinen jungen Schwestern.");
}

TEST(Grammar, DeclinesWithoutAnArticle) {
  EXPECT_EQ(declined(many(indefinite, "young", "doctor")),
            "Junge Ärzte sehen junge Ärzte. Die Tante hilft jungen Ärzten.");
}

TEST(Grammar, PrepositionsGovernTheirCase) {
  const auto with = [](std::string_view preposition, const NounPhrase& complement) {
    Clause clause = clause_of(one(indefinite, "", "aunt"), "sings");
    clause.preposition = look_up(lexicon().prepositions, preposition);
    clause.complement = complement;
    return both({.main = clause});
  };
  EXPECT_EQ(with("without", one(indefinite, "old", "friend")),
            "An aunt sings without an old friend. Eine Tante singt ohne einen alten Freund.");
  EXPECT_EQ(with("in", one(definite, "big", "garden")),
            "An aunt sings in the big garden. Eine Tante singt im großen Garten.");
  EXPECT_EQ(with("in front of", many(definite, "", "hotel")),
            "An aunt sings in front of the hotels. Eine Tante singt vor den Hotels.");
}

Clause clause_with_modal_and_adverb() {
  Clause clause = clause_of(one(definite, "", "man"), "buys", one(indefinite, "", "table"));
  clause.modal = look_up(lexicon().modals, "wants to");
  clause.adverb = look_up(lexicon().adverbs, "today");
  return clause;
}

TEST(Grammar, TheFiniteVerbComesSecondAndTheInfinitiveLast) {
  EXPECT_EQ(both({.main = clause_with_modal_and_adverb()}),
            "The man wants to buy a table today. Der Mann will heute einen Tisch kaufen.");
  EXPECT_EQ(both({.opening = Opening::adverb, .main = clause_with_modal_and_adverb()}),
            "Today the man wants to buy a table. Heute will der Mann einen Tisch kaufen.");
}

TEST(Grammar, ASubordinateClauseEndsWithItsFiniteVerb) {
  Sentence sentence{.main = clause_of(many(possessive, "", "child"), "dances"),
                    .conjunction = look_up(lexicon().conjunctions, "because"),
                    .subordinate = clause_with_modal_and_adverb()};
  EXPECT_EQ(in_english(sentence), "My children dance because the man wants to buy a table today.");
  EXPECT_EQ(in_german(sentence), "Meine Kinder tanzen, weil der Mann heute einen Tisch kaufen will.");
  sentence.opening = Opening::subordinate_clause;
  EXPECT_EQ(in_english(sentence), "Because the man wants to buy a table today, my children dance.");
  EXPECT_EQ(in_german(sentence), "Weil der Mann heute einen Tisch kaufen will, tanzen meine Kinder.");
}

TEST(DemoCorpus, NoSentenceRepeatsSoAnyPartCanBeHeldOut) {
  std::set<std::string> english;
  std::set<std::string> german;
  for (const Pair& pair : draw_pairs(3000, 1)) {
    english.insert(pair.english);
    german.insert(pair.german);
  }
  EXPECT_EQ(english.size(), 3000U);
  EXPECT_EQ(german.size(), 3000U);
}

TEST(DemoCorpus, FollowsItsSeed) {
  EXPECT_TRUE(draw_pairs(50, 1) == draw_pairs(50, 1));
  EXPECT_FALSE(draw_pairs(50, 1) == draw_pairs(50, 2));
}

}  // namespace
}  // namespace verto::demo
