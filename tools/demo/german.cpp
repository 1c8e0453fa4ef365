#include <array>

#include "demo/sentence.h"
#include "demo/spelling.h"

namespace verto::demo {
namespace {

// [nominative, accusative, dative][masculine, feminine, neuter, plural]
using Declension = std::array<std::array<std::string_view, 4>, 3>;

constexpr Declension definite_articles{{
    {"der", "die", "das", "die"},
    {"den", "die", "das", "die"},
    {"dem", "der", "dem", "den"},
}};
// Of "ein" and "mein".
constexpr Declension indefinite_endings{{
    {"", "e", "", "e"},
    {"en", "e", "", "e"},
    {"em", "er", "em", "en"},
}};
// An adjective's ending is weak after a word that already shows case and gender, and strong otherwise.
constexpr Declension weak_endings{{
    {"e", "e", "e", "en"},
    {"en", "e", "e", "en"},
    {"en", "en", "en", "en"},
}};
constexpr Declension strong_endings{{
    {"er", "e", "es", "e"},
    {"en", "e", "es", "e"},
    {"em", "er", "em", "en"},
}};

std::string german_phrase(const NounPhrase& phrase, Case grammatical_case) {
  const auto form = [&](const Declension& table) {
    const std::size_t column = phrase.is_plural ? 3 : static_cast<std::size_t>(phrase.noun->gender);
    return std::string(table[static_cast<std::size_t>(grammatical_case)][column]);
  };
  std::string determiner;
  if (phrase.determiner == Determiner::definite) determiner = form(definite_articles);
  if (phrase.determiner == Determiner::possessive) determiner = "mein" + form(indefinite_endings);
  if (phrase.determiner == Determiner::indefinite && !phrase.is_plural)
    determiner = "ein" + form(indefinite_endings);

  const bool is_strong = determiner.empty() || determiner.ends_with("ein");
  std::string adjective;
  if (phrase.adjective)
    adjective = std::string(phrase.adjective->german) + form(is_strong ? strong_endings : weak_endings);

  std::string noun(phrase.noun->german.in(phrase.is_plural));
  if (phrase.is_plural && grammatical_case == Case::dative && !noun.ends_with('n') && !noun.ends_with('s'))
    noun += 'n';
  return spaced({determiner, adjective, noun});
}

std::string prepositional_phrase(const Clause& clause) {
  if (clause.preposition == nullptr) return "";
  std::string words =
      spaced({clause.preposition->german, german_phrase(clause.complement, clause.preposition->governs)});
  constexpr std::string_view uncontracted = "in dem ";
  if (words.starts_with(uncontracted)) words.replace(0, uncontracted.size(), "im ");
  return words;
}

// The parts of a clause, whose order depends on its place in the sentence.
struct Fields {
  std::string subject;
  std::string_view finite_verb;
  std::string_view adverb;
  std::string rest;  // the object, the prepositional phrase and the infinitive after a modal
};

Fields fields_of(const Clause& clause) {
  const Verb& verb = *clause.verb;
  return {
      .subject = german_phrase(clause.subject, Case::nominative),
      .finite_verb = (clause.modal ? clause.modal->german : verb.german).in(clause.subject.is_plural),
      .adverb = clause.adverb ? clause.adverb->german : "",
      .rest = spaced({verb.takes_object ? german_phrase(clause.object, verb.object_case) : "",
                      prepositional_phrase(clause), clause.modal ? verb.german.plural : ""}),
  };
}

// The finite verb comes second, after whatever opens the sentence.
std::string main_clause(const Clause& clause, Opening opening) {
  const auto [subject, verb, adverb, rest] = fields_of(clause);
  if (opening == Opening::subject) return spaced({subject, verb, adverb, rest});
  if (opening == Opening::adverb) return spaced({adverb, verb, subject, rest});
  return spaced({verb, subject, adverb, rest});
}

// The finite verb comes last.
std::string subordinate_clause(const Particle& conjunction, const Clause& clause) {
  const auto [subject, verb, adverb, rest] = fields_of(clause);
  return spaced({conjunction.german, subject, adverb, rest, verb});
}

}  // namespace

std::string in_german(const Sentence& sentence) {
  const std::string main = main_clause(sentence.main, sentence.opening);
  if (sentence.conjunction == nullptr) return as_sentence(main);
  const std::string subordinate = subordinate_clause(*sentence.conjunction, sentence.subordinate);
  return as_sentence(sentence.opening == Opening::subordinate_clause ? subordinate + ", " + main
                                                                     : main + ", " + subordinate);
}

}  // namespace verto::demo
