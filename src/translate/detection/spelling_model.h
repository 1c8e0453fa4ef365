#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace verto::translate {

using Word = std::u32string;

// The runs of letters in a text, in small letters.
std::vector<Word> letter_runs(std::string_view text);

// How likely a word is in one language: a mixture of its common words and a model of letter trigrams. That is
// learnt from the names of languages, countries and months that ICU has in the language, so it needs no
// corpus.
class SpellingModel {
 public:
  // `known` are more of its common words, or their beginnings.
  explicit SpellingModel(const std::string& language, std::string_view known = {});

  [[nodiscard]] double log_probability(const Word& word) const;

 private:
  struct Counts {
    float seen = 0;
    float followed = 0;   // how often some letter came next
    float followers = 0;  // how many different ones did
  };

  void learn(const Word& word);
  [[nodiscard]] double chance_in_script(char32_t letter) const;

  std::vector<int> scripts_;
  std::set<Word> common_;
  std::unordered_map<std::uint64_t, Counts> grams_;  // by up to three letters of 21 bits
};

}  // namespace verto::translate
