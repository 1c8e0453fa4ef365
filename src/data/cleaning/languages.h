#pragma once

#include <array>
#include <span>
#include <vector>
#include "data/cleaning/words.h"

namespace verto::data {

// Words, and letter trigrams within them, counted in a table without keys.
class LetterModel {
 public:
  explicit LetterModel(std::size_t letters = 0);

  void learn(const std::u32string& word);
  [[nodiscard]] double log_probability(const std::u32string& word) const;
  [[nodiscard]] double log_probability_of_letters(const std::u32string& word) const;  // in any order

  [[nodiscard]] double log_share_of_script(const std::u32string& word) const;

 private:
  [[nodiscard]] std::size_t place(char32_t first, char32_t second, char32_t third) const;
  [[nodiscard]] double chance(char32_t letter) const;

  std::vector<float> counts_;
};

// The two languages of a corpus, as most of a sample of it spells them.
class CorpusLanguages {
 public:
  struct Fit {
    double foreignness = 0;  // above 0, the side is in another language
    bool suits_other_side = false;
  };

  explicit CorpusLanguages(std::span<const PairWords> sample);

  [[nodiscard]] Fit fit(const PairWords& pair, std::size_t side) const;

 private:
  // In nats, over the words that only this side has.
  struct Evidence {
    double for_own = 0;    // against the better of the other language and bare letters
    double for_other = 0;  // against its own
    double words = 0;
  };

  [[nodiscard]] Evidence weigh(const PairWords& pair, std::size_t side) const;

  // By half of the sample, and then by side. A pair is judged by the half that it cannot be in.
  std::array<std::array<LetterModel, 2>, 2> models_;
  LetterModel all_;
  std::array<double, 2> usual_gain_{};  // for each word
};

}  // namespace verto::data
