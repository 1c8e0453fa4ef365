#include "data/cleaning/languages.h"

#include <unicode/uscript.h>
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include "common/random.h"

namespace verto::data {
namespace {

constexpr char32_t edge = U' ';  // of a word
constexpr char32_t any = 0;

// Past all code points. Japanese mixes three scripts, which count as one.
char32_t script_of(const std::u32string& word) {
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script =
      word.front() < 0x250 ? USCRIPT_LATIN : uscript_getScript(static_cast<UChar32>(word.front()), &status);
  return 0x110000 + (script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA ? USCRIPT_HAN : script);
}

std::size_t half_of(const PairWords& pair) {
  std::uint64_t hash = 0;
  for (const Words& side : pair) {
    for (const std::uint64_t stem : side.stems) hash += stem;
  }
  return mix(hash) % 2;
}

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

LetterModel::LetterModel(std::size_t letters)
    : counts_(std::bit_ceil(std::clamp<std::size_t>(2 * letters, 1 << 16, 1 << 20))) {}

std::size_t LetterModel::place(char32_t first, char32_t second, char32_t third) const {
  return (((std::uint64_t{first} << 42U) | (std::uint64_t{second} << 21U) | third) * golden_gamma >> 40U) &
         (counts_.size() - 1);
}

void LetterModel::learn(const std::u32string& word) {
  if (is_number(word)) return;
  counts_[place(any, any, script_of(word))] += static_cast<float>(word.size() + 1);
  ++counts_[hash_word(word) & (counts_.size() - 1)];
  ++counts_[place(edge, edge, edge)];  // all words
  char32_t first = edge;
  char32_t second = edge;
  for (const char32_t letter : word + edge) {
    for (const auto& [older, old] : {std::pair(any, any), {any, second}, {first, second}}) {
      ++counts_[place(older, old, letter)];
      ++counts_[place(older, old, any)];
    }
    first = std::exchange(second, letter);
  }
}

double LetterModel::chance(char32_t letter) const {
  return (counts_[place(any, any, letter)] + 0.1) / (counts_[place(any, any, any)] + 1000);
}

double LetterModel::log_probability(const std::u32string& word) const {
  constexpr double smoothing = 10;
  double product = 1;
  char32_t first = edge;
  char32_t second = edge;
  for (const char32_t letter : word.substr(0, 20) + edge) {
    double probability = chance(letter);
    for (const char32_t older : {any, first}) {
      const float all = counts_[place(older, second, any)];
      // A little is always left to the shorter history, so that one odd letter does not decide.
      probability =
          std::lerp(probability,
                    (std::min(counts_[place(older, second, letter)], all) + (smoothing * probability)) /
                        (all + smoothing),
                    0.9);
    }
    product *= probability;
    first = std::exchange(second, letter);
  }
  // Half the time a word is one that was seen before. A count of 1 may be another key's.
  const double seen = std::max(counts_[hash_word(word) & (counts_.size() - 1)] - 1, 0.0F) /
                      (counts_[place(edge, edge, edge)] + 100);
  return std::log((product + seen) / 2);
}

double LetterModel::log_probability_of_letters(const std::u32string& word) const {
  double product = 1;
  // Even a letter that nothing has seen is likelier here than in a language.
  for (const char32_t letter : word.substr(0, 20) + edge) product *= chance(letter) + 2e-5;
  return std::log(product);
}

double LetterModel::log_share_of_script(const std::u32string& word) const {
  return std::log((counts_[place(any, any, script_of(word))] + 1) / (counts_[place(any, any, any)] + 1));
}

CorpusLanguages::CorpusLanguages(std::span<const PairWords> sample) {
  std::size_t letters = 0;
  for (const PairWords& pair : sample) letters += std::max(pair[0].characters, pair[1].characters);
  all_ = LetterModel(letters);
  for (const PairWords& pair : sample) {
    for (const Words& side : pair) {
      for (const std::u32string& word : side.words) all_.learn(word);
    }
  }
  // Each round learns from the lines that fitted the last one best, so that a minority falls out. The last
  // takes back all that are not foreign.
  constexpr int rounds = 4;
  std::vector<std::array<bool, 2>> is_learnt(sample.size(), {true, true});
  for (int round = 0;; ++round) {
    for (auto& half : models_) half.fill(LetterModel(letters));
    for (std::size_t index = 0; index < sample.size(); ++index) {
      for (const std::size_t side : {0, 1}) {
        if (!is_learnt[index][side]) continue;
        LetterModel& model = models_[1 - half_of(sample[index])][side];
        for (const std::u32string& word : sample[index][side].words) model.learn(word);
      }
    }
    for (const std::size_t side : {0, 1}) {
      std::vector<double> gains;
      for (const PairWords& pair : sample) {
        const Evidence evidence = weigh(pair, side);
        gains.push_back(evidence.for_own / (evidence.words + 1));
      }
      usual_gain_[side] = quantile(gains, 0.6);
      const double least = quantile(gains, 0.3);
      for (std::size_t index = 0; index < sample.size() && round < rounds; ++index)
        is_learnt[index][side] =
            round + 1 < rounds ? gains[index] >= least : fit(sample[index], side).foreignness < 0;
    }
    if (round == rounds) return;
  }
}

CorpusLanguages::Evidence CorpusLanguages::weigh(const PairWords& pair, std::size_t side) const {
  const std::array<LetterModel, 2>& models = models_[half_of(pair)];
  Evidence evidence;
  for (const std::u32string& word : pair[side].words) {
    if (is_number(word) || std::ranges::count(pair[1 - side].words, word) > 0) continue;
    const double own = models[side].log_probability(word);
    const double other = models[1 - side].log_probability(word);
    const auto letters = static_cast<double>(std::min<std::size_t>(word.size(), 20) + 1);
    // Any few lines in a script of their own are easy to tell from the rest, and would seem to fit well.
    const double gain = own + (letters * std::max(models[side].log_share_of_script(word), -3.0)) -
                        std::max({other, all_.log_probability_of_letters(word),
                                  models[side].log_probability_of_letters(word)});
    // No one word decides.
    constexpr double most = 4;
    evidence.for_own += std::clamp(gain, -most, most);
    evidence.for_other += std::clamp(other - own, -most, most);
    ++evidence.words;
  }
  return evidence;
}

CorpusLanguages::Fit CorpusLanguages::fit(const PairWords& pair, std::size_t side) const {
  const Evidence evidence = weigh(pair, side);
  // Two sides in one language, or too little text, leave nothing to go by.
  const double gain = usual_gain_[side];
  if (gain < 0.1) return {-10};
  // Of the usual gain, a third is asked for, and a short line has the benefit of the doubt.
  constexpr double least_share = 0.35;
  constexpr double margin = 1.3;
  return {
      (((least_share * gain * evidence.words) - evidence.for_own) / std::sqrt(evidence.words + 2)) - margin,
      evidence.for_other > gain * evidence.words / 2};
}

}  // namespace verto::data
