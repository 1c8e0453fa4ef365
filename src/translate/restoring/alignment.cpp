#include "translate/restoring/alignment.h"

#include <algorithm>
#include <numeric>
#include "common/letter_case.h"

namespace verto::translate {
namespace {

std::vector<std::string> small_words(const LocatedText& text) {
  std::vector<std::string> words;
  for (const Span word : text.words) words.push_back(lower_case(word.of(text.text)));
  return words;
}

// A word whose attention is nearly all on the markers stays unaligned.
void scale_to_one(std::vector<float>& row) {
  constexpr float unaligned = 0.01F;
  const float sum = std::accumulate(row.begin(), row.end(), unaligned);
  for (float& weight : row) weight /= sum;
}

}  // namespace

std::vector<Weights> attention_of(const search::InferenceBackend& backend,
                                  const model::Architecture& architecture,
                                  std::span<const model::AlignmentHead> heads,
                                  const search::SearchInput& input, const TokenIds& translation) {
  TokenIds target = input.lead;
  target.insert(target.end(), translation.begin(), translation.end());
  target.push_back(architecture.target_end);
  std::vector<std::int64_t> numbers;
  for (const model::AlignmentHead& head : heads)
    numbers.push_back((head.layer * architecture.heads) + head.head);
  const std::vector<float> all = backend.attention(input.source, target, numbers);

  std::vector<Weights> by_head;
  for (const model::AlignmentHead& head : heads) {
    const std::size_t first_row =
        (by_head.size() * target.size()) + input.lead.size() + (head.is_shifted ? 1 : 0);
    Weights& rows = by_head.emplace_back();
    for (std::size_t row = first_row; row < first_row + translation.size(); ++row)
      rows.emplace_back(&all[row * input.source.size()],
                        &all[row * input.source.size()] + input.source.size());
  }
  return by_head;
}

Span words_under(Span part, std::span<const Span> words) {
  const auto first = std::ranges::upper_bound(words, part.begin, {}, &Span::end);
  const auto last = std::ranges::lower_bound(first, words.end(), part.end, {}, &Span::begin);
  return {static_cast<std::size_t>(first - words.begin()), static_cast<std::size_t>(last - words.begin())};
}

Weights align_words(std::span<const Weights> attention, std::size_t first_piece, const LocatedText& source,
                    const LocatedText& target) {
  Weights weights(target.words.size(), std::vector<float>(source.words.size()));
  std::vector<Span> source_words;
  for (const Span piece : source.pieces) source_words.push_back(words_under(piece, source.words));
  std::vector<float> pieces(target.words.size());
  for (std::size_t piece = 0; piece < target.pieces.size(); ++piece) {
    const Span rows = words_under(target.pieces[piece], target.words);
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      pieces[row] += static_cast<float>(attention.size());
      for (std::size_t column = 0; column < source_words.size(); ++column) {
        float weight = 0;
        for (const Weights& head : attention) weight += head[piece][first_piece + column];
        const Span words = source_words[column];
        for (std::size_t word = words.begin; word < words.end; ++word)
          weights[row][word] += weight / static_cast<float>(words.size());
      }
    }
  }

  // Names, numbers and signs that both sides have are evidence of their own.
  constexpr float same_word = 0.3F;
  const std::vector<std::string> sources = small_words(source);
  const std::vector<std::string> targets = small_words(target);
  std::vector<float> most(sources.size(), 1e-6F);
  for (std::size_t row = 0; row < targets.size(); ++row) {
    const auto same = static_cast<float>(std::ranges::count(sources, targets[row]));
    for (std::size_t column = 0; column < sources.size(); ++column) {
      float& weight = weights[row][column];
      weight =
          (weight / std::max(pieces[row], 1.0F)) + (sources[column] == targets[row] ? same_word / same : 0);
      most[column] = std::max(most[column], weight);
    }
  }
  // A word that looks at a source word far less than another does is seldom its translation.
  for (std::vector<float>& row : weights) {
    for (std::size_t column = 0; column < row.size(); ++column) row[column] *= row[column] / most[column];
    scale_to_one(row);
  }
  return weights;
}

}  // namespace verto::translate
