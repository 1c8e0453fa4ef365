#pragma once

#include <gtest/gtest.h>

#include "search/backend.h"
#include "support/small_model.h"

namespace verto::testing {

// What every InferenceBackend must do, for models of varied_architectures().

// Hypotheses branch, swap places and end at random, as in a beam search.
inline void expect_incremental_equals_full(const InferenceBackend& backend, float tolerance) {
  struct Row {
    std::size_t sentence;
    TokenIds prefix;
  };
  const std::vector<TokenIds> sources = random_sentences(5, 1);
  const auto decoding = backend.start(sources);
  Random random(9);
  std::vector<Row> rows{{0, {}}, {1, {}}, {2, {}}, {3, {}}, {4, {}}};
  std::vector<DecoderRow> requests{{0}, {1}, {2}, {3}, {4}};
  for (std::size_t step = 0; !rows.empty(); ++step) {
    for (DecoderRow& request : requests) request.count = 3;
    const std::vector<Candidate> candidates = decoding->step(requests, {});
    std::vector<Row> next_rows;
    requests.clear();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t sentence = rows[row].sentence;
      if (step > (sentence * 3) % 5) continue;
      for (std::uint64_t children = 1 + random.below(2); children > 0; --children) {
        const bool has_sibling = row + 1 < rows.size() && rows[row + 1].sentence == sentence;
        const std::size_t parent = row + (has_sibling ? random.below(2) : 0);
        const Candidate& chosen = candidates[(parent * 3) + random.below(3)];
        Row& child = next_rows.emplace_back(rows[parent]);
        child.prefix.push_back(chosen.token);
        requests.push_back({static_cast<std::int32_t>(parent), chosen.token});
        EXPECT_NEAR(chosen.log_probability,
                    backend.score({&sources[sentence], 1}, {&child.prefix, 1})[0].back(), tolerance);
      }
    }
    rows = next_rows;
  }
}

// For a model that bans the ids 0 and 36.
inline void expect_bans_and_exclusions(const InferenceBackend& backend) {
  const std::vector<TokenIds> sources = random_sentences(1, 1);
  const auto first_step = [&](std::vector<DecoderRow> rows, int count, const TokenIds& excluded) {
    for (DecoderRow& row : rows) row.count = count;
    return backend.start(sources)->step(rows, excluded);
  };
  const std::vector<Candidate> all = first_step({{}}, 37, {});
  double total = 0;
  for (const Candidate& candidate : all) total += std::exp(candidate.log_probability);
  EXPECT_NEAR(total, 1, 1e-5);
  EXPECT_TRUE(std::ranges::is_sorted(all, std::ranges::greater(), &Candidate::log_probability));
  EXPECT_EQ(all[35].log_probability, -INFINITY);
  for (int rank = 0; rank < 35; ++rank) EXPECT_NE(all[rank].token % 36, 0);

  // Whatever is left out keeps its share of the probability.
  const auto ranks_offered = [&](std::span<const Candidate> candidates) {
    std::vector<std::ptrdiff_t> ranks;
    for (const Candidate& candidate : candidates) {
      if (!std::isfinite(candidate.log_probability)) continue;
      const auto known = std::ranges::find(all, candidate.token, &Candidate::token);
      EXPECT_NEAR(candidate.log_probability, known->log_probability, 1e-5);
      ranks.push_back(known - all.begin());
    }
    return ranks;
  };
  const std::vector<DecoderRow> rows{
      {}, {.barred = {all[1].token}}, {.forced = all[0].token}, {.forced = all[9].token}};
  EXPECT_EQ(ranks_offered(first_step(rows, 2, {all[0].token})),
            (std::vector<std::ptrdiff_t>{1, 2, 2, 3, 0, 9}));
  const std::vector<Candidate> whole = first_step(rows, every_token, {all[0].token});
  ASSERT_EQ(whole.size(), 37 + 37 + 1 + 1);
  EXPECT_EQ(ranks_offered(whole).size(), 34 + 33 + 1 + 1);

  const std::vector<DecoderRow> wanting{
      {.wanted = {all[20].token, all[0].token}}, {.forced = all[3].token}, {.wanted = {all[7].token}}};
  EXPECT_EQ(ranks_offered(first_step(wanting, 1, {})), (std::vector<std::ptrdiff_t>{0, 20, 0, 3, 0, 7}));
  EXPECT_EQ(ranks_offered(
                backend.start(sources)->step(std::vector<DecoderRow>{{.count = 3}, {}, {.count = 2}}, {})),
            (std::vector<std::ptrdiff_t>{0, 1, 2, 0, 0, 1}));
}

}  // namespace verto::testing
