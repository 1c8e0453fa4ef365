#include "demo/sentence.h"
#include "demo/spelling.h"

namespace verto::demo {
namespace {

std::string english_phrase(const NounPhrase& phrase) {
  std::string words =
      spaced({phrase.adjective ? phrase.adjective->english : "", phrase.noun->english.in(phrase.is_plural)});
  if (phrase.determiner == Determiner::definite) return "the " + words;
  if (phrase.determiner == Determiner::possessive) return "my " + words;
  if (phrase.is_plural) return words;
  return (words.find_first_of("aeiou") == 0 ? "an " : "a ") + words;
}

std::string english_clause(const Clause& clause, bool adverb_first) {
  const bool is_plural = clause.subject.is_plural;
  const std::string_view adverb = clause.adverb ? clause.adverb->english : "";
  return spaced({
      adverb_first ? adverb : "",
      english_phrase(clause.subject),
      clause.modal ? clause.modal->english.in(is_plural) : "",
      clause.verb->english.in(is_plural || clause.modal != nullptr),
      clause.verb->takes_object ? english_phrase(clause.object) : "",
      clause.preposition ? spaced({clause.preposition->english, english_phrase(clause.complement)}) : "",
      adverb_first ? "" : adverb,
  });
}

}  // namespace

std::string in_english(const Sentence& sentence) {
  const std::string main = english_clause(sentence.main, sentence.opening == Opening::adverb);
  if (sentence.conjunction == nullptr) return as_sentence(main);
  const std::string subordinate =
      spaced({sentence.conjunction->english, english_clause(sentence.subordinate, false)});
  return as_sentence(sentence.opening == Opening::subordinate_clause ? subordinate + ", " + main
                                                                     : main + " " + subordinate);
}

}  // namespace verto::demo
