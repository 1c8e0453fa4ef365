#include "search/sampling.h"

#include "toy_search.h"

namespace verto::testing {
namespace {

// How often each token is drawn, by chances spread evenly over [0, 1).
std::vector<double> shares_drawn(const std::vector<double>& probabilities, const Sampling& sampling) {
  std::vector<Candidate> candidates;
  candidates.reserve(probabilities.size());
  for (const double probability : probabilities)
    candidates.push_back(
        {static_cast<TokenId>(candidates.size()), static_cast<float>(std::log(probability))});
  constexpr int draws = 2000;
  std::vector<double> shares(probabilities.size());
  for (int draw = 0; draw < draws; ++draw)
    shares[sample(candidates, sampling, (draw + 0.5) / draws).token] += 1.0 / draws;
  return shares;
}

void expect_shares(const std::vector<double>& found, const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t token = 0; token < found.size(); ++token)
    EXPECT_NEAR(found[token], weights[token] / total, weights[token] == 0 ? 0 : 1e-3) << "token " << token;
}

TEST(Sampling, DrawsInProportionAfterTemperatureAndTopP) {
  const std::vector probabilities{0.1, 0.4, 0.0, 0.2, 0.3};
  expect_shares(shares_drawn(probabilities, {}), probabilities);
  expect_shares(shares_drawn(probabilities, {.temperature = 0.5}), {1, 16, 0, 4, 9});
  expect_shares(shares_drawn(probabilities, {.top_p = 0.69}), {0, 4, 0, 0, 3});
  expect_shares(shares_drawn(probabilities, {.top_p = 0.71}), {0, 4, 0, 2, 3});
  expect_shares(shares_drawn(probabilities, {.temperature = 0.5, .top_p = 0.71}), {0, 16, 0, 0, 9});
  expect_shares(shares_drawn(probabilities, {.top_p = 0}), {0, 1, 0, 0, 0});
}

TEST(Sampling, KeepsToTheTopKAndFollowsTheSeed) {
  const TableBackend model = constant_model({0.5, 0.4, 50, 3, 1});
  const auto drawn = [&](std::uint64_t seed) {
    return search_one(model, {.source = {0}, .max_length = 2000, .seed = seed},
                      {.sampling = Sampling{.top_k = 2}})
        .tokens;
  };
  const TokenIds tokens = drawn(1);
  EXPECT_EQ(tokens, drawn(1));
  EXPECT_NE(tokens, drawn(2));
  EXPECT_NEAR(static_cast<double>(std::ranges::count(tokens, first_word)), 1500, 60);
  EXPECT_EQ(std::ranges::count(tokens, first_word) + std::ranges::count(tokens, second_word), 2000);
}

TEST(Sampling, ObeysTheOutputRulesAndReportsTheModelsOwnProbability) {
  const TableBackend model(random_weights);
  for (TokenId seed = 0; seed < 50; ++seed) {
    const Hypothesis found =
        search_one(model, {.source = {seed}, .max_length = 500}, {.sampling = Sampling{.temperature = 3}});
    EXPECT_FALSE(toy_rules().is_blank(found.tokens));
    EXPECT_EQ(std::ranges::count(found.tokens, line_feed_token), 0);
    EXPECT_NEAR(found.log_probability, forced_score(model, {seed}, found.tokens), 1e-9);
  }
}

}  // namespace
}  // namespace verto::testing
