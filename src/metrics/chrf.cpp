#include <fmt/format.h>
#include <cctype>
#include "common/letter_case.h"
#include "metrics/metric.h"
#include "metrics/ngrams.h"

namespace verto::metrics {
namespace {

// Its counts are, for each order, the hypothesis's n-grams, the reference's, and the matches.
constexpr std::size_t character_orders = 6;

// One mark comes off each word: its last, or else its first.
std::vector<std::u32string> words_and_marks(std::string_view line) {
  const auto is_mark = [](char32_t character) {
    return character < 0x80 && std::ispunct(static_cast<int>(character)) != 0;
  };
  std::vector<std::u32string> parts;
  for (const std::u32string& word : split_words(line, BleuTokenizer::none)) {
    const std::size_t cut = is_mark(word.back()) ? word.size() - 1 : is_mark(word.front()) ? 1 : 0;
    if (cut > 0) parts.push_back(word.substr(0, cut));
    parts.push_back(word.substr(cut));
  }
  return parts;
}

double f_score(const Counts& counts) {
  double precision = 0;
  double recall = 0;
  int counted = 0;
  for (std::size_t first = 0; first < counts.size(); first += 3) {
    if (counts[first] == 0 || counts[first + 1] == 0) continue;
    precision += counts[first + 2] / counts[first];
    recall += counts[first + 2] / counts[first + 1];
    ++counted;
  }
  if (precision == 0) return 0;
  precision /= counted;
  recall /= counted;
  constexpr double beta_squared = 4;
  return 100 * ((1 + beta_squared) * precision * recall / ((beta_squared * precision) + recall));
}

}  // namespace

Metric chrf(bool lowercase, std::size_t word_orders) {
  const auto count = [=](std::string_view hypothesis, std::span<const std::string> references) {
    WordNumbers numbers;
    const auto symbols_of = [&](std::string_view given) {
      const std::string line = lowercase ? lower_case(given) : std::string(given);
      std::array symbols{code_points(line), word_orders > 0 ? numbers.of(words_and_marks(line)) : U""};
      std::erase_if(symbols[0], separates_words);
      return symbols;
    };
    const auto written = symbols_of(hypothesis);
    std::vector<Counts> against;
    for (const std::string& reference : references) {
      const auto wanted = symbols_of(reference);
      Counts& counts = against.emplace_back(3 * (character_orders + word_orders));
      for (std::size_t index = 0; index < character_orders + word_orders; ++index) {
        const std::size_t kind = index / character_orders;
        const std::size_t order = (index % character_orders) + 1;
        // An order that the reference is too short for counts on neither side.
        if (wanted[kind].size() < order) continue;
        const Ngrams ours = ngrams_of(written[kind], order);
        const Ngrams theirs = ngrams_of(wanted[kind], order);
        counts[3 * index] = static_cast<double>(ours.size());
        counts[(3 * index) + 1] = static_cast<double>(theirs.size());
        counts[(3 * index) + 2] = static_cast<double>(count_matches(ours, theirs));
      }
    }
    return *std::ranges::max_element(against, {}, f_score);
  };
  return {"chrF" + std::string(word_orders, '+'), "chrf" + std::string(word_orders, 'p'),
          fmt::format("case:{}|eff:yes|nc:{}|nw:{}|space:no", lowercase ? "lc" : "mixed", character_orders,
                      word_orders),
          count, f_score};
}

}  // namespace verto::metrics
