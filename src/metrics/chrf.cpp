#include "metrics/chrf.h"

#include <fmt/format.h>

#include "common/letter_case.h"
#include "metrics/ngrams.h"
#include "metrics/words.h"
#include "verto/version.h"

namespace verto::metrics {
namespace {

std::u32string without_spaces(std::string_view line, bool lowercase) {
  std::u32string characters = lowercase ? code_points(lower_case(line)) : code_points(line);
  std::erase_if(characters, separates_words);
  return characters;
}

}  // namespace

Chrf::Counts Chrf::compare(std::u32string_view hypothesis, std::u32string_view reference) {
  Counts counts;
  // An order that the reference is too short for counts on neither side.
  for (std::size_t order = 1; order <= std::min(counts.size(), reference.size()); ++order) {
    const Ngrams written = ngrams_of(hypothesis, order);
    const Ngrams wanted = ngrams_of(reference, order);
    counts[order - 1] = {std::ssize(written), std::ssize(wanted), count_matches(written, wanted)};
  }
  return counts;
}

double Chrf::f_score(const Counts& counts) {
  double precision = 0;
  double recall = 0;
  int orders = 0;
  for (const OrderCounts& order : counts) {
    if (order.hypothesis == 0 || order.reference == 0) continue;
    precision += static_cast<double>(order.matches) / static_cast<double>(order.hypothesis);
    recall += static_cast<double>(order.matches) / static_cast<double>(order.reference);
    ++orders;
  }
  if (precision == 0) return 0;
  precision /= orders;
  recall /= orders;
  constexpr double beta_squared = 4;
  return 100 * ((1 + beta_squared) * precision * recall / ((beta_squared * precision) + recall));
}

void Chrf::add(std::string_view hypothesis, std::span<const std::string> references) {
  const std::u32string characters = without_spaces(hypothesis, lowercase_);
  std::vector<Counts> against;
  for (const std::string& reference : references) {
    against.push_back(compare(characters, without_spaces(reference, lowercase_)));
  }
  const Counts& best = *std::ranges::max_element(against, {}, f_score);
  for (std::size_t index = 0; index < best.size(); ++index) {
    counts_[index].hypothesis += best[index].hypothesis;
    counts_[index].reference += best[index].reference;
    counts_[index].matches += best[index].matches;
  }
  references_ = references.size();
}

std::string Chrf::signature() const {
  return fmt::format("nrefs:{}|case:{}|eff:yes|nc:{}|nw:0|space:no|version:verto-{}", references_,
                     lowercase_ ? "lc" : "mixed", counts_.size(), version());
}

double corpus_chrf(std::span<const std::string> hypotheses, std::span<const std::string> references) {
  Chrf chrf;
  for (std::size_t line = 0; line < hypotheses.size(); ++line) {
    chrf.add(hypotheses[line], references.subspan(line, 1));
  }
  return chrf.score();
}

}  // namespace verto::metrics
