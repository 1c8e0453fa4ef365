#pragma once

#include <string_view>
#include <vector>

namespace verto::demo {

enum class Gender { masculine, feminine, neuter };
enum class Case { nominative, accusative, dative };
// What a noun names. Verbs, adjectives and prepositions each go with one kind, so that sentences make sense.
enum class Kind { being, thing, place };

// A noun's number, or that of a verb's subject in the third person.
struct Forms {
  std::string_view singular;
  std::string_view plural;

  [[nodiscard]] std::string_view in(bool is_plural) const { return is_plural ? plural : singular; }
};

struct Noun {
  Forms english;
  Forms german;
  Gender gender;
  Kind kind;
};

struct Adjective {
  std::string_view english;
  std::string_view german;  // without an ending
  Kind kind;
};

// In both languages the plural is also the infinitive.
struct Verb {
  Forms english;
  Forms german;
  bool takes_object = false;
  Kind object_kind = Kind::thing;
  Case object_case = Case::accusative;
};

struct Modal {
  Forms english;
  Forms german;
};

struct Preposition {
  std::string_view english;
  std::string_view german;
  Kind kind;
  Case governs;
};

// An adverb or a conjunction.
struct Particle {
  std::string_view english;
  std::string_view german;
};

// Each English word has one German translation, so a perfect score is possible.
struct Lexicon {
  std::vector<Noun> nouns;
  std::vector<Adjective> adjectives;
  std::vector<Verb> verbs;
  std::vector<Modal> modals;
  std::vector<Preposition> prepositions;
  std::vector<Particle> adverbs;
  std::vector<Particle> conjunctions;
};

const Lexicon& lexicon();

}  // namespace verto::demo
