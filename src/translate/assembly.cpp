#include "translate/assembly.h"

#include <algorithm>

#include "common/sentence.h"
#include "common/text.h"
#include "translate/casing.h"
#include "translate/line_text.h"

namespace verto::translate {
namespace {

// The prefix stays as it was given, even where the tokenizer would normalize it or has no piece for it.
std::string text_of(const search::Hypothesis& hypothesis, const Prefix& prefix,
                    const tokenizer::Tokenizer& target) {
  std::string text = target.decode(hypothesis.tokens);
  if (!prefix.ids.empty()) {
    const std::string spelled = target.decode(prefix.ids);
    if (text.starts_with(spelled)) text.replace(0, spelled.size(), prefix.text);
  }
  // Bytes can spell control characters, and tabs part the cells of a line.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return as_text(trim_sentence(text));
}

void append_segment(std::string& line, const Segment& segment, std::string text) {
  // Several control characters end a line for some readers.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, ' ');
  if (segment.follows_sentence && !line.empty() && !needs_no_space(last_code_point(line)) &&
      !needs_no_space(first_code_point(text)))
    line += ' ';
  line += text;
}

const search::Hypothesis& at_rank(const search::Ranking& ranking, std::size_t rank) {
  return ranking[std::min(rank, ranking.size() - 1)];
}

}  // namespace

Translation assemble(const SourceLine& line, std::span<const search::Ranking> parts, const Prefix& prefix,
                     const tokenizer::Tokenizer& target, const std::string& target_language,
                     double length_penalty) {
  Translation translation{.parts = std::ssize(parts)};
  std::size_t ranks = 1;
  for (const search::Ranking& part : parts) {
    const search::Hypothesis& best = part.front();
    if (best.tokens.empty()) return {.score = best.log_probability, .parts = translation.parts};
    translation.piece_count += std::ssize(best.tokens);
    translation.reached_limit = translation.reached_limit || best.reached_limit;
    ranks = std::max(ranks, part.size());
  }

  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::string text;
    double log_probability = 0;
    std::int64_t length = 0;
    auto part = parts.begin();
    for (const Segment& segment : line.segments) {
      if (segment.ids.empty()) {
        append_segment(text, segment, segment.copied);
        continue;
      }
      const search::Hypothesis& hypothesis = at_rank(*part++, rank);
      const std::string written = text_of(hypothesis, prefix, target);
      append_segment(
          text, segment,
          segment.is_in_capitals && prefix.ids.empty() ? in_capitals(written, target_language) : written);
      log_probability += hypothesis.log_probability;
      length += hypothesis.length;
    }
    const double score =
        parts.empty() ? 0 : search::normalized_score(log_probability, length, length_penalty);
    if (rank == 0) {
      translation.text = std::move(text);
      translation.score = score;
    } else {
      translation.alternatives.push_back({std::move(text), score});
    }
  }
  return translation;
}

}  // namespace verto::translate
