#include "metrics/bleu.h"

#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "common/letter_case.h"
#include "metrics/ngrams.h"
#include "verto/version.h"

namespace verto::metrics {
namespace {

// Gives each distinct word a number, so that a line becomes a string with one symbol for each word.
class WordNumbers {
 public:
  explicit WordNumbers(BleuOptions options) : options_(options) {}

  std::u32string of(std::string_view line) {
    std::u32string symbols;
    for (std::u32string& word :
         split_words(options_.lowercase ? lower_case(line) : std::string(line), options_.tokenizer)) {
      symbols += numbers_.try_emplace(std::move(word), static_cast<char32_t>(numbers_.size())).first->second;
    }
    return symbols;
  }

 private:
  BleuOptions options_;
  std::unordered_map<std::u32string, char32_t> numbers_;
};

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

}  // namespace

void Bleu::add(std::string_view hypothesis, std::span<const std::string> references) {
  WordNumbers numbers(options_);
  const std::u32string words = numbers.of(hypothesis);
  std::vector<std::u32string> reference_words;
  for (const std::string& reference : references) reference_words.push_back(numbers.of(reference));

  references_ = references.size();
  counts_.hypothesis_length += std::ssize(words);
  counts_.reference_length += closest_length(reference_words, std::ssize(words));
  for (std::size_t index = 0; index < bleu_orders; ++index) {
    const Ngrams ngrams = ngrams_of(words, index + 1);
    counts_.totals[index] += std::ssize(ngrams);
    counts_.matches[index] += count_matches(ngrams, ngrams_of_any(reference_words, index + 1));
  }
}

std::array<double, bleu_orders> Bleu::precisions() const {
  std::array<double, bleu_orders> precisions{};
  if (counts_.matches[0] == 0) return precisions;
  double stand_in = 1;  // for no matches: halved at each order that has none
  for (std::size_t index = 0; index < bleu_orders && counts_.totals[index] > 0; ++index) {
    if (counts_.matches[index] == 0) stand_in /= 2;
    const double matches = std::max(static_cast<double>(counts_.matches[index]), stand_in);
    precisions[index] = 100 * matches / static_cast<double>(counts_.totals[index]);
  }
  return precisions;
}

double Bleu::brevity_penalty() const {
  if (counts_.hypothesis_length >= counts_.reference_length) return 1;
  if (counts_.hypothesis_length == 0) return 0;
  return std::exp(
      1 - (static_cast<double>(counts_.reference_length) / static_cast<double>(counts_.hypothesis_length)));
}

double Bleu::score() const {
  double product = 1;
  for (const double precision : precisions()) product *= precision;
  return brevity_penalty() * std::pow(product, 1.0 / bleu_orders);
}

std::string Bleu::signature() const {
  return fmt::format("nrefs:{}|case:{}|eff:no|tok:{}|smooth:exp|version:verto-{}", references_,
                     options_.lowercase ? "lc" : "mixed",
                     name_of(options_.tokenizer, bleu_tokenizer_choices()), version());
}

double corpus_bleu(std::span<const std::string> hypotheses, std::span<const std::string> references,
                   BleuOptions options) {
  Bleu bleu(options);
  for (std::size_t line = 0; line < hypotheses.size(); ++line) {
    bleu.add(hypotheses[line], references.subspan(line, 1));
  }
  return bleu.score();
}

}  // namespace verto::metrics
