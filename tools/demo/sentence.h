#pragma once

#include <string>

#include "demo/lexicon.h"

namespace verto::demo {

// A sentence's meaning, which either language can spell out. A null word is left out.

enum class Determiner { definite, indefinite, possessive };  // the, a, my

struct NounPhrase {
  Determiner determiner = Determiner::definite;
  const Adjective* adjective = nullptr;
  const Noun* noun = nullptr;
  bool is_plural = false;
};

struct Clause {
  NounPhrase subject;
  const Modal* modal = nullptr;
  const Verb* verb = nullptr;
  NounPhrase object;  // if the verb takes one
  const Preposition* preposition = nullptr;
  NounPhrase complement;  // of the preposition
  const Particle* adverb = nullptr;
};

enum class Opening { subject, adverb, subordinate_clause };

struct Sentence {
  Opening opening = Opening::subject;  // which the sentence must have
  Clause main;
  const Particle* conjunction = nullptr;
  Clause subordinate;  // if there is a conjunction
};

std::string in_english(const Sentence& sentence);
std::string in_german(const Sentence& sentence);

}  // namespace verto::demo
