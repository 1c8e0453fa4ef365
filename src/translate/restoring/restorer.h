#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include "translate/aids/aids.h"
#include "translate/restoring/alignment.h"
#include "translate/segment.h"

namespace verto::translate {

// Aligns the words of a segment with those of its translation. It runs the model, so it is called only at
// need.
using WordAligner =
    std::function<Weights(std::span<const Span> source_words, std::span<const Span> target_words)>;

struct Restoring {
  const Aids& aids;
  const NumberRules& number_rules;
  bool is_protected = false;
  std::set<std::string>& flags;  // gains what went wrong
};

// Turns what the model wrote for a segment into text that holds each of its codes once, and its numbers and
// terms. What the model left out or garbled takes the place of the word that is aligned with it. Origins
// count from the segment's start.
RichText restore(const Segment& segment, std::string_view written, const WordAligner& align,
                 const Restoring& restoring);

}  // namespace verto::translate
