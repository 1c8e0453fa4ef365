#include "demo/corpus.h"

#include <unordered_set>

#include "common/random.h"
#include "demo/sentence.h"

namespace verto::demo {
namespace {

class Author {
 public:
  explicit Author(std::uint64_t seed) : random_(seed) {}

  Sentence sentence() {
    Sentence sentence;
    const bool has_two_clauses = chance(0.3);
    sentence.main = clause(has_two_clauses);
    if (sentence.main.adverb && chance(0.5)) sentence.opening = Opening::adverb;
    if (has_two_clauses) {
      sentence.conjunction = pick(lexicon().conjunctions);
      sentence.subordinate = clause(true);
      if (chance(0.4)) sentence.opening = Opening::subordinate_clause;
    }
    return sentence;
  }

 private:
  bool chance(double probability) { return random_.uniform() < probability; }

  template <typename Word>
  const Word* pick(const std::vector<Word>& words) {
    return &words[random_.below(words.size())];
  }

  template <typename Word>
  const Word* pick(const std::vector<Word>& words, Kind kind) {
    const Word* word = pick(words);
    while (word->kind != kind) word = pick(words);
    return word;
  }

  NounPhrase phrase(Kind kind) {
    NounPhrase phrase;
    if (chance(0.5)) phrase.determiner = chance(0.6) ? Determiner::indefinite : Determiner::possessive;
    if (chance(0.4)) phrase.adjective = pick(lexicon().adjectives, kind);
    phrase.noun = pick(lexicon().nouns, kind);
    phrase.is_plural = chance(0.25);
    return phrase;
  }

  Clause clause(bool is_short) {
    Clause clause;
    clause.subject = phrase(Kind::being);
    if (chance(0.3)) clause.modal = pick(lexicon().modals);
    clause.verb = pick(lexicon().verbs);
    if (clause.verb->takes_object) clause.object = phrase(clause.verb->object_kind);
    if (chance(is_short ? 0.1 : 0.5)) {
      clause.preposition = pick(lexicon().prepositions);
      clause.complement = phrase(clause.preposition->kind);
    }
    if (chance(is_short ? 0.15 : 0.4)) clause.adverb = pick(lexicon().adverbs);
    return clause;
  }

  Random random_;
};

}  // namespace

std::vector<Pair> draw_pairs(std::size_t count, std::uint64_t seed) {
  Author author(seed);
  std::unordered_set<std::string> seen;
  std::vector<Pair> pairs;
  while (pairs.size() < count) {
    const Sentence sentence = author.sentence();
    std::string english = in_english(sentence);
    if (seen.insert(english).second) pairs.push_back({std::move(english), in_german(sentence)});
  }
  return pairs;
}

}  // namespace verto::demo
