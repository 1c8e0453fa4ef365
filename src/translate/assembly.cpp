#include "translate/assembly.h"

#include <algorithm>

#include "corpus/sentence.h"
#include "translate/line_text.h"
#include "translate/splitting.h"

namespace verto {
namespace {

// The prefix stays as it was given, even where the tokenizer would normalize it or has no piece for it.
std::string text_of(const Hypothesis& hypothesis, const Prefix& prefix, const Tokenizer& target) {
  std::string text = target.decode(hypothesis.tokens);
  if (!prefix.ids.empty()) {
    const std::string spelled = target.decode(prefix.ids);
    if (text.starts_with(spelled)) text.replace(0, spelled.size(), prefix.text);
  }
  // Bytes can spell control characters, several of which end a line for some readers.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, ' ');
  return as_valid_utf8(trim_sentence(text));
}

const Hypothesis& at_rank(const Ranking& ranking, std::size_t rank) {
  return ranking[std::min(rank, ranking.size() - 1)];
}

}  // namespace

Translation assemble(std::span<const Ranking> parts, const Prefix& prefix, const Tokenizer& target,
                     double length_penalty) {
  Translation translation{.parts = std::ssize(parts)};
  std::size_t ranks = 0;
  for (const Ranking& part : parts) {
    const Hypothesis& best = part.front();
    if (best.tokens.empty()) return {.score = best.log_probability, .parts = translation.parts};
    translation.piece_count += std::ssize(best.tokens);
    translation.reached_limit = translation.reached_limit || best.reached_limit;
    ranks = std::max(ranks, part.size());
  }

  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::string text;
    double log_probability = 0;
    std::int64_t length = 0;
    for (const Ranking& part : parts) {
      const Hypothesis& hypothesis = at_rank(part, rank);
      append_part(text, text_of(hypothesis, prefix, target));
      log_probability += hypothesis.log_probability;
      length += hypothesis.length;
    }
    const double score = normalized_score(log_probability, length, length_penalty);
    if (rank == 0) {
      translation.text = std::move(text);
      translation.score = score;
    } else {
      translation.alternatives.push_back({std::move(text), score});
    }
  }
  return translation;
}

}  // namespace verto
