#include "support/corpora.h"

#include <array>

#include "common/random.h"

namespace verto::testing {

ParallelText toy_corpus(int pairs, std::uint64_t seed) {
  static constexpr auto lexicon = std::to_array<std::array<const char*, 2>>({
      {"dog", "Hund"},    {"cat", "Katze"},    {"house", "Haus"},     {"tree", "Baum"},
      {"river", "Fluss"}, {"child", "Kind"},   {"bread", "Brot"},     {"window", "Fenster"},
      {"red", "rot"},     {"green", "grün"},   {"small", "klein"},    {"large", "groß"},
      {"sees", "sieht"},  {"finds", "findet"}, {"carries", "trägt"},  {"paints", "malt"},
      {"today", "heute"}, {"never", "nie"},    {"slowly", "langsam"}, {"here", "hier"},
      {"and", "und"},     {"with", "mit"},     {"under", "unter"},    {"behind", "hinter"},
  });
  Random random(seed);
  ParallelText text;
  for (int pair = 0; pair < pairs; ++pair) {
    const auto& first = lexicon[random.below(lexicon.size())];
    std::string& source = text.source.emplace_back(first[0]);
    std::string& target = text.target.emplace_back();
    for (std::uint64_t left = 2 + random.below(8); left > 0; --left) {
      const auto& word = lexicon[random.below(lexicon.size())];
      source.append(" ").append(word[0]);
      target.append(word[1]).append(" ");
    }
    target += first[1];
  }
  return text;
}

}  // namespace verto::testing
