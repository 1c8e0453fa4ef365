#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>
#include "translate/markup/marked_text.h"

namespace verto::translate {

// A word of a translation, or a literal that has its place.
struct TargetWord {
  std::string gap;  // the spaces before it
  RichText content;
  std::vector<float> weights;  // [source words]; may be empty unless has_inner_code()
};

// How likely a word is to translate any of a range of source words.
double weight_within(const TargetWord& word, Span source);

// Whether any tag or mark lies between two words, so that placing it takes an alignment.
bool has_inner_code(const MarkedText& source, std::span<const Span> source_words);

// Before which of the words, from `range.begin` to `range.end`, the translation of a source word would start.
// Each place gets its `bonus` too.
std::size_t best_split(std::span<const TargetWord> words, Span range, std::size_t source_word,
                       const std::function<double(std::size_t)>& bonus);

// The words with the source's tags and marks among them: each once, nested as they were, and the marks in
// their order.
RichText place_tags(const MarkedText& source, std::span<const Span> source_words,
                    std::span<const TargetWord> words);

}  // namespace verto::translate
