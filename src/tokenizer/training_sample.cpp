#include "tokenizer/training_sample.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <unordered_set>

#include "common/text.h"

namespace verto::tokenizer {
namespace {

// SentencePiece learns no piece that holds or crosses a tab, and gives the tab itself none.
constexpr char gap = '\t';

// The library skips lines above 4,192 bytes, and its likelihoods overflow on very long words.
constexpr std::size_t longest_line_bytes = 2000;

// Unigram training holds about 30 bytes for each byte of text, and counts places in 32 bits.
double byte_budget(const TokenizerOptions& options) {
  return std::clamp(40 * static_cast<double>(options.sample_sentences), 20e6, 1e9);
}

// Evenly spaced sentences, in an order that does not depend on the order given.
std::vector<std::string_view> thin_out(const std::vector<std::string>& sentences, double share) {
  std::vector<std::string_view> sorted(sentences.begin(), sentences.end());
  std::ranges::sort(sorted);
  std::vector<std::string_view> kept;
  for (std::size_t index = 0; index < sorted.size(); ++index) {
    if (static_cast<double>(kept.size()) < share * static_cast<double>(index + 1))
      kept.push_back(sorted[index]);
  }
  return kept;
}

bool is_space(std::int32_t character) {
  return character == ' ' || character == U'▁';
}

// Characters that may end a line stay out of pieces, as does ▅, for which the library drops a whole line.
bool can_be_learnt(std::int32_t character) {
  if (character < 0x7f) return character > ' ';
  return character > 0x9f && character != 0x2028 && character != 0x2029 && character != U'▅' &&
         character != U'▁';
}

// The library takes these out of a line before it counts characters.
bool starts_with_reserved_piece(std::string_view text) {
  return text.starts_with('<') && (text.starts_with("<s>") || text.starts_with("</s>") ||
                                   text.starts_with("<unk>") || text.starts_with("<0x"));
}

// Calls `visit(character, bytes)` for each character, with a negative one for what must not be learnt.
template <typename Visit>
void for_each_character(std::string_view sentence, Visit visit) {
  for (std::size_t end = 0; end < sentence.size();) {
    const std::size_t start = end;
    const std::int32_t character = next_code_point(sentence, end);
    const bool is_usable = (is_space(character) || can_be_learnt(character)) &&
                           !starts_with_reserved_piece(sentence.substr(start));
    visit(is_usable ? character : -1, sentence.substr(start, end - start));
  }
}

// By code point: the commonest characters, down to one in a million.
std::vector<bool> choose_alphabet(const std::vector<std::string_view>& sentences) {
  constexpr std::size_t most_characters = 20'000;
  std::vector<std::int64_t> counts(UCHAR_MAX_VALUE + 1);
  std::int64_t total = 0;
  for (const std::string_view sentence : sentences) {
    for_each_character(sentence, [&](std::int32_t character, std::string_view /*bytes*/) {
      if (character >= 0 && !is_space(character)) ++counts[character];
      ++total;
    });
  }
  std::vector<std::size_t> common;
  for (std::size_t character = 0; character < counts.size(); ++character) {
    if (counts[character] * 1'000'000 > total) common.push_back(character);
  }
  std::ranges::stable_sort(common, std::greater(), [&](std::size_t character) { return counts[character]; });
  common.resize(std::min(common.size(), most_characters));
  std::vector<bool> alphabet(counts.size());
  for (const std::size_t character : common) alphabet[character] = true;
  return alphabet;
}

// A long sentence becomes several lines, cut at a space where there is one.
void add_lines(std::string_view sentence, const std::vector<bool>& alphabet,
               std::vector<std::string>& lines) {
  std::string line;
  const auto end_line = [&] {
    if (!line.empty()) lines.push_back(line);
    line.clear();
  };
  for_each_character(sentence, [&](std::int32_t character, std::string_view bytes) {
    if (line.size() >= (is_space(character) ? longest_line_bytes / 2 : longest_line_bytes)) end_line();
    if (is_space(character)) {
      if (!line.empty()) line += ' ';
    } else if (character >= 0 && alphabet[character]) {
      line += bytes;
    } else {
      line += gap;
    }
  });
  end_line();
}

}  // namespace

TrainingSample make_training_sample(const TokenizerText& text, const TokenizerOptions& options) {
  double bytes = 0;
  for (const std::string& sentence : text.sentences) bytes += static_cast<double>(sentence.size());
  const auto sentences = thin_out(text.sentences, std::min(1.0, byte_budget(options) / std::max(bytes, 1.0)));
  const std::vector<bool> alphabet = choose_alphabet(sentences);

  TrainingSample training_sample{.characters = std::ranges::count(alphabet, true) + 1, .corpus_bytes = bytes};
  if (!sentences.empty() && text.corpus_sentences > std::ssize(text.sentences)) {
    training_sample.corpus_bytes *=
        static_cast<double>(text.corpus_sentences) / static_cast<double>(text.sentences.size());
  }
  for (const std::string_view sentence : sentences) add_lines(sentence, alphabet, training_sample.lines);
  if (training_sample.lines.empty()) training_sample.lines.emplace_back(1, gap);
  return training_sample;
}

std::int64_t count_distinct_words(const TrainingSample& training_sample) {
  std::unordered_set<std::string_view> words;
  for (const std::string_view line : training_sample.lines) {
    std::size_t start = 0;
    for (std::size_t next = 0; next < line.size();) {
      const std::size_t end = next;
      if ((U_GET_GC_MASK(next_code_point(line, next)) & (U_GC_L_MASK | U_GC_M_MASK)) != 0) continue;
      if (end > start) words.insert(line.substr(start, end - start));
      start = next;
    }
    if (start < line.size()) words.insert(line.substr(start));
  }
  return std::ssize(words);
}

}  // namespace verto::tokenizer
