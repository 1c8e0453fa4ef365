#include "demo/lexicon.h"

namespace verto::demo {
namespace {

using enum Case;
using enum Gender;
using enum Kind;

// No weak nouns, such as "Junge", which change in the singular.
std::vector<Noun> all_nouns() {
  return {
      {{"man", "men"}, {"Mann", "Männer"}, masculine, being},
      {{"woman", "women"}, {"Frau", "Frauen"}, feminine, being},
      {{"child", "children"}, {"Kind", "Kinder"}, neuter, being},
      {{"teacher", "teachers"}, {"Lehrer", "Lehrer"}, masculine, being},
      {{"doctor", "doctors"}, {"Arzt", "Ärzte"}, masculine, being},
      {{"girl", "girls"}, {"Mädchen", "Mädchen"}, neuter, being},
      {{"friend", "friends"}, {"Freund", "Freunde"}, masculine, being},
      {{"sister", "sisters"}, {"Schwester", "Schwestern"}, feminine, being},
      {{"brother", "brothers"}, {"Bruder", "Brüder"}, masculine, being},
      {{"daughter", "daughters"}, {"Tochter", "Töchter"}, feminine, being},
      {{"guest", "guests"}, {"Gast", "Gäste"}, masculine, being},
      {{"aunt", "aunts"}, {"Tante", "Tanten"}, feminine, being},
      {{"table", "tables"}, {"Tisch", "Tische"}, masculine, thing},
      {{"chair", "chairs"}, {"Stuhl", "Stühle"}, masculine, thing},
      {{"coat", "coats"}, {"Mantel", "Mäntel"}, masculine, thing},
      {{"umbrella", "umbrellas"}, {"Schirm", "Schirme"}, masculine, thing},
      {{"lamp", "lamps"}, {"Lampe", "Lampen"}, feminine, thing},
      {{"bag", "bags"}, {"Tasche", "Taschen"}, feminine, thing},
      {{"bottle", "bottles"}, {"Flasche", "Flaschen"}, feminine, thing},
      {{"book", "books"}, {"Buch", "Bücher"}, neuter, thing},
      {{"car", "cars"}, {"Auto", "Autos"}, neuter, thing},
      {{"bicycle", "bicycles"}, {"Fahrrad", "Fahrräder"}, neuter, thing},
      {{"picture", "pictures"}, {"Bild", "Bilder"}, neuter, thing},
      {{"garden", "gardens"}, {"Garten", "Gärten"}, masculine, place},
      {{"park", "parks"}, {"Park", "Parks"}, masculine, place},
      {{"school", "schools"}, {"Schule", "Schulen"}, feminine, place},
      {{"church", "churches"}, {"Kirche", "Kirchen"}, feminine, place},
      {{"house", "houses"}, {"Haus", "Häuser"}, neuter, place},
      {{"hotel", "hotels"}, {"Hotel", "Hotels"}, neuter, place},
  };
}

std::vector<Adjective> all_adjectives() {
  return {
      {"young", "jung", being},      {"old", "alt", being},        {"clever", "klug", being},
      {"happy", "glücklich", being}, {"polite", "höflich", being}, {"red", "rot", thing},
      {"green", "grün", thing},      {"new", "neu", thing},        {"heavy", "schwer", thing},
      {"cheap", "billig", thing},    {"small", "klein", place},    {"big", "groß", place},
      {"beautiful", "schön", place}, {"empty", "leer", place},
  };
}

std::vector<Verb> all_verbs() {
  return {
      {{"sleeps", "sleep"}, {"schläft", "schlafen"}},
      {{"sings", "sing"}, {"singt", "singen"}},
      {{"works", "work"}, {"arbeitet", "arbeiten"}},
      {{"dances", "dance"}, {"tanzt", "tanzen"}},
      {{"buys", "buy"}, {"kauft", "kaufen"}, true, thing, accusative},
      {{"sells", "sell"}, {"verkauft", "verkaufen"}, true, thing, accusative},
      {{"finds", "find"}, {"findet", "finden"}, true, thing, accusative},
      {{"looks for", "look for"}, {"sucht", "suchen"}, true, thing, accusative},
      {{"hides", "hide"}, {"versteckt", "verstecken"}, true, thing, accusative},
      {{"sees", "see"}, {"sieht", "sehen"}, true, being, accusative},
      {{"visits", "visit"}, {"besucht", "besuchen"}, true, being, accusative},
      {{"meets", "meet"}, {"trifft", "treffen"}, true, being, accusative},
      {{"helps", "help"}, {"hilft", "helfen"}, true, being, dative},
      {{"thanks", "thank"}, {"dankt", "danken"}, true, being, dative},
      {{"follows", "follow"}, {"folgt", "folgen"}, true, being, dative},
  };
}

std::vector<Modal> all_modals() {
  return {
      {{"can", "can"}, {"kann", "können"}},
      {{"must", "must"}, {"muss", "müssen"}},
      {{"wants to", "want to"}, {"will", "wollen"}},
  };
}

std::vector<Preposition> all_prepositions() {
  return {
      {"with", "mit", being, dative},      {"without", "ohne", being, accusative},
      {"in", "in", place, dative},         {"behind", "hinter", place, dative},
      {"next to", "neben", place, dative}, {"in front of", "vor", place, dative},
  };
}

}  // namespace

const Lexicon& lexicon() {
  static const Lexicon words{
      .nouns = all_nouns(),
      .adjectives = all_adjectives(),
      .verbs = all_verbs(),
      .modals = all_modals(),
      .prepositions = all_prepositions(),
      .adverbs = {{"today", "heute"},
                  {"now", "jetzt"},
                  {"every day", "jeden Tag"},
                  {"on Sunday", "am Sonntag"}},
      .conjunctions = {{"because", "weil"}, {"if", "wenn"}, {"although", "obwohl"}, {"while", "während"}},
  };
  return words;
}

}  // namespace verto::demo
