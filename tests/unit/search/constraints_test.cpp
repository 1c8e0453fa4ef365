#include "search/constraints.h"
#include "toy_search.h"

namespace verto::testing {
namespace {

Phrase phrase_of(const TokenIds& spelling) {
  return {{spelling}, [](std::span<const TokenId>) { return false; }};
}

TEST(Constraints, EveryEndedHypothesisHoldsEveryPhrase) {
  const TableBackend model(random_weights);
  const std::vector<TokenIds> wanted{{second_word, second_word, first_word}, {first_word, space_token}};
  for (const std::int64_t beam : {1, 4}) {
    for (TokenId seed = 0; seed < 30; ++seed) {
      const SearchInput input{
          .source = {seed}, .max_length = 30, .phrases = {phrase_of(wanted[0]), phrase_of(wanted[1])}};
      for (const Hypothesis& found : rank_one(model, input, {beam, 0, beam})) {
        if (found.length == std::ssize(found.tokens)) continue;
        for (const TokenIds& phrase : wanted)
          EXPECT_FALSE(std::ranges::search(found.tokens, phrase).empty()) << seed;
        EXPECT_NEAR(found.log_probability, forced_score(model, input.source, found.tokens), 1e-4);
      }
      EXPECT_GT(search_one(model, input, {beam, 0}).length,
                std::ssize(search_one(model, input, {beam, 0}).tokens))
          << "it ends";
    }
  }
}

TEST(Constraints, LeaveOtherSentencesOfTheBatchAsTheyAre) {
  const TableBackend model(random_weights);
  const SearchInput free{{7}, 12};
  const SearchInput bound{
      .source = {8}, .max_length = 12, .phrases = {phrase_of({second_word, space_token})}};
  const std::vector<Ranking> together = beam_search(model, std::vector{bound, free, bound}, toy_rules(), {2});
  EXPECT_EQ(together[1].front().tokens, search_one(model, free, {2}).tokens);
  EXPECT_EQ(together[2].front().tokens, search_one(model, bound, {2}).tokens);
}

TEST(Constraints, TheBeamGoesToThoseThatNoLikelierOneHasOvertaken) {
  const std::vector<double> levels{0, 0, 0.5, 0.5, 0, 1, 2};
  EXPECT_EQ(share_beam(levels, 3), (std::vector{true, false, true, false, false, false, true}));
  EXPECT_EQ(share_beam(levels, 5), (std::vector{true, true, true, false, false, true, true}));
}

}  // namespace

}  // namespace verto::testing
