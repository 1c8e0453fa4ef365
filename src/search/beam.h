#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/beam_search.h"

namespace verto {

// The search for one sentence: its open hypotheses, and the best that has ended.
class Beam {
 public:
  // `sentence` is its place in the batch.
  Beam(std::int32_t sentence, std::int64_t max_length, const OutputRules& rules,
       const SearchOptions& options);

  [[nodiscard]] bool is_done() const { return open_.empty(); }

  // Adds the open hypotheses to the rows of the next step.
  void append_rows(std::vector<DecoderRow>& rows);

  // Takes that step's answer for the whole batch: [rows, count].
  void advance(std::span<const Candidate> candidates, int count);

  [[nodiscard]] const Hypothesis& best() const { return best_; }

 private:
  struct Open {
    TokenIds tokens;
    double log_probability = 0;
    std::int32_t parent_row = 0;
  };

  struct Extension {
    std::int32_t open = 0;  // an index into open_
    TokenId token = 0;
    double log_probability = 0;  // of the whole hypothesis
  };

  [[nodiscard]] std::vector<Extension> ranked_extensions(std::span<const Candidate> candidates,
                                                         int count) const;
  void end(const Extension& extension);
  void stop_at_limit();
  [[nodiscard]] bool is_worth_continuing() const;
  [[nodiscard]] bool beats_best(double log_probability, std::int64_t length) const;

  const OutputRules& rules_;
  SearchOptions options_;
  std::int64_t max_length_;
  std::int64_t length_ = 0;     // steps taken
  std::vector<Open> open_;      // likeliest first
  std::int32_t first_row_ = 0;  // of open_, in the step under way
  std::int64_t ended_ = 0;
  Hypothesis best_;
};

}  // namespace verto
