#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "search/backend.h"
#include "search/options.h"

namespace verto {

// What search may write.
struct OutputRules {
  std::int64_t vocabulary = 0;
  TokenId end = 0;
  TokenIds excluded;     // never written
  TokenIds maybe_blank;  // every id that a blank text could start with
  // A hypothesis for which this holds is never a result.
  std::function<bool(std::span<const TokenId>)> is_blank;
};

struct SearchInput {
  TokenIds source;              // with its end marker, if the model has one
  std::int64_t max_length = 0;  // tokens to write at most, the end marker included
};

struct Hypothesis {
  TokenIds tokens;          // without the end marker
  std::int64_t length = 0;  // with it, if the model wrote it
  double log_probability = -std::numeric_limits<double>::infinity();
  bool reached_limit = false;  // the best hypothesis of all was still open at max_length
};

// What hypotheses are ranked by.
double normalized_score(double log_probability, std::int64_t length, double length_penalty);

// The best hypothesis for each input, which does not depend on the other inputs. One that the model ended is
// preferred to one cut at the limit, which is usually a loop. It has no tokens only if the model gives no
// finite probability to any text.
std::vector<Hypothesis> beam_search(const InferenceBackend& backend, std::span<const SearchInput> inputs,
                                    const OutputRules& rules, const SearchOptions& options);

}  // namespace verto
