#include "metrics/bleu.h"

#include <fmt/format.h>

#include <cmath>

#include "common/letter_case.h"
#include "metrics/ngrams.h"

namespace verto::metrics {
namespace {

// Its counts are the matches and the totals of each order, and then the two lengths.
constexpr std::size_t orders = 4;
constexpr std::size_t hypothesis_length = 2 * orders;
constexpr std::size_t reference_length = hypothesis_length + 1;

// Of two equally close, the shorter.
std::int64_t closest_length(const std::vector<std::u32string>& references, std::int64_t length) {
  return std::ssize(*std::ranges::min_element(references, {}, [&](const std::u32string& reference) {
    return std::pair(std::abs(std::ssize(reference) - length), reference.size());
  }));
}

// Each n-gram as often as the reference with most of it has it.
Ngrams ngrams_of_any(const std::vector<std::u32string>& references, std::size_t order) {
  Ngrams all;
  for (const std::u32string& reference : references) {
    Ngrams merged;
    std::ranges::set_union(all, ngrams_of(reference, order), std::back_inserter(merged));
    all = std::move(merged);
  }
  return all;
}

// Smoothed percentages.
std::array<double, orders> precisions_of(const Counts& counts) {
  std::array<double, orders> precisions{};
  if (counts[0] == 0) return precisions;
  double stand_in = 1;  // for no matches: halved at each order that has none
  for (std::size_t index = 0; index < orders && counts[orders + index] > 0; ++index) {
    if (counts[index] == 0) stand_in /= 2;
    precisions[index] = 100 * std::max(counts[index], stand_in) / counts[orders + index];
  }
  return precisions;
}

double brevity_penalty(const Counts& counts) {
  if (counts[hypothesis_length] >= counts[reference_length]) return 1;
  return counts[hypothesis_length] == 0
             ? 0
             : std::exp(1 - (counts[reference_length] / counts[hypothesis_length]));
}

}  // namespace

Metric bleu(BleuTokenizer tokenizer, bool lowercase) {
  const auto count = [=](std::string_view hypothesis, std::span<const std::string> references) {
    WordNumbers numbers;
    const auto words_of = [&](std::string_view line) {
      return numbers.of(split_words(lowercase ? lower_case(line) : std::string(line), tokenizer));
    };
    const std::u32string words = words_of(hypothesis);
    std::vector<std::u32string> reference_words;
    std::ranges::transform(references, std::back_inserter(reference_words), words_of);
    Counts counts(reference_length + 1);
    counts[hypothesis_length] = static_cast<double>(words.size());
    counts[reference_length] = static_cast<double>(closest_length(reference_words, std::ssize(words)));
    for (std::size_t index = 0; index < orders; ++index) {
      const Ngrams ngrams = ngrams_of(words, index + 1);
      counts[index] = static_cast<double>(count_matches(ngrams, ngrams_of_any(reference_words, index + 1)));
      counts[orders + index] = static_cast<double>(ngrams.size());
    }
    return counts;
  };
  const auto score = [](const Counts& counts) {
    double product = 1;
    for (const double precision : precisions_of(counts)) product *= precision;
    return brevity_penalty(counts) * std::pow(product, 1.0 / orders);
  };
  return {"BLEU", "bleu",
          fmt::format("case:{}|eff:no|tok:{}|smooth:exp", lowercase ? "lc" : "mixed",
                      name_of(tokenizer, bleu_tokenizer_choices())),
          count, score};
}

void describe_bleu(const Counts& counts, Scores& scores) {
  scores.precisions = precisions_of(counts);
  scores.brevity_penalty = brevity_penalty(counts);
  scores.hypothesis_length = std::llround(counts[hypothesis_length]);
  scores.reference_length = std::llround(counts[reference_length]);
  for (std::size_t index = 0; index < orders; ++index) {
    scores.matches[index] = std::llround(counts[index]);
    scores.totals[index] = std::llround(counts[orders + index]);
  }
}

}  // namespace verto::metrics
