#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/random.h"
#include "search/beam_search.h"

namespace verto::search {

// The search for one sentence: its open hypotheses, and the best that have ended. The arguments must outlive
// it.
class Beam {
 public:
  // `row` is the number under which the backend knows the new sentence. If `starts_visibly`, its first free
  // token is none that could begin a blank text.
  Beam(std::int32_t row, const SearchInput& input, const OutputRules& rules, const SearchPlan& plan,
       bool starts_visibly);

  [[nodiscard]] bool is_done() const { return open_.empty(); }

  // Adds the open hypotheses to the rows of the next step.
  void append_rows(std::vector<DecoderRow>& rows);

  // Takes the candidates of those rows off the front of that step's answer.
  void advance(std::span<const Candidate>& answer);

  // Once it is done.
  [[nodiscard]] Ranking take_ranking();

 private:
  struct Open {
    TokenIds tokens;
    double log_probability = 0;
    std::int32_t parent_row = 0;
    std::uint64_t phrases_written = 0;
    // Its candidates in the step under way.
    std::size_t offered = 0;
    std::size_t wanted = 0;
  };

  struct Extension {
    std::int32_t open = 0;  // an index into open_
    TokenId token = 0;
    double log_probability = 0;  // of the whole hypothesis
    std::uint64_t phrases_written = 0;
  };

  [[nodiscard]] TokenIds barred_after(const TokenIds& tokens) const;
  [[nodiscard]] std::vector<Extension> ranked_extensions(std::span<const Candidate>& answer);
  void keep_likeliest(std::span<const Extension> extensions, std::vector<Open>& kept);
  void keep_advancing(std::span<const Extension> extensions, std::vector<Open>& kept);
  [[nodiscard]] Open extended(const Extension& extension) const;
  [[nodiscard]] bool lacks_phrases(std::uint64_t written) const;
  void end(const Extension& extension);
  void stop_at_limit();
  [[nodiscard]] bool is_worth_continuing() const;
  // Whether it would displace the hypothesis at this place in the ranking, or fill the place.
  [[nodiscard]] bool beats(std::int64_t place, double log_probability, std::int64_t length) const;

  const SearchInput& input_;
  const OutputRules& rules_;
  const SearchPlan& plan_;
  bool starts_visibly_;
  Random random_;
  std::size_t led_ = 0;         // tokens of the lead that were fed
  std::int64_t length_ = 0;     // steps taken since
  std::vector<Open> open_;      // likeliest first
  std::int32_t first_row_ = 0;  // of open_, in the step under way
  std::int64_t ended_ = 0;
  Ranking ranking_;
};

}  // namespace verto::search
