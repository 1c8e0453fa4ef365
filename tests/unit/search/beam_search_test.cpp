#include "search/beam_search.h"

#include <map>
#include <numeric>

#include "base/random.h"
#include "support/table_backend.h"

namespace verto {
namespace {

using testing::TableBackend;

constexpr TokenId end_token = 0;
constexpr TokenId space_token = 1;
constexpr TokenId line_feed_token = 2;
constexpr TokenId first_word = 3;
constexpr TokenId second_word = 4;
constexpr TokenId vocabulary = 5;

OutputRules toy_rules() {
  return {.vocabulary = vocabulary,
          .end = end_token,
          .excluded = {line_feed_token},
          .maybe_blank = {end_token, space_token, line_feed_token},
          .is_blank = [](std::span<const TokenId> ids) {
            return std::ranges::all_of(ids, [](TokenId id) { return id == space_token; });
          }};
}

std::vector<double> random_weights(const TokenIds& source, const TokenIds& prefix) {
  std::uint64_t key = source.front();
  for (const TokenId token : prefix) key = derive_key({key, static_cast<std::uint64_t>(token)});
  Random random(key);
  std::vector<double> weights(vocabulary);
  for (double& weight : weights) weight = std::exp(4 * random.uniform());
  return weights;
}

TableBackend constant_model(const std::vector<double>& weights) {
  return TableBackend([weights](const TokenIds&, const TokenIds&) { return weights; });
}

Hypothesis search_one(const TableBackend& model, const SearchInput& input, SearchOptions options) {
  return beam_search(model, std::vector{input}, toy_rules(), options).front();
}

double forced_score(const TableBackend& model, const TokenIds& source, TokenIds target) {
  target.push_back(end_token);
  const std::vector<float> terms = model.score({&source, 1}, {&target, 1}).front();
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

TokenIds exhaustive_search(const TableBackend& model, const SearchInput& input, double length_penalty) {
  std::map<double, TokenIds> by_score;
  for (std::vector<TokenIds> waiting{{}}; !waiting.empty();) {
    const TokenIds text = waiting.back();
    waiting.pop_back();
    const std::int64_t length = std::ssize(text) + 1;
    if (!toy_rules().is_blank(text)) {
      by_score[forced_score(model, input.source, text) / std::pow(length, length_penalty)] = text;
    }
    if (length == input.max_length) continue;
    for (const TokenId token : {space_token, first_word, second_word})
      waiting.emplace_back(text).push_back(token);
  }
  return by_score.rbegin()->second;
}

TEST(BeamSearch, EqualsExhaustiveSearchWhenWideEnough) {
  const TableBackend model(random_weights);
  for (const double length_penalty : {0.0, 0.6, 1.0, 2.0}) {
    for (TokenId seed = 0; seed < 20; ++seed) {
      const SearchInput input{{seed}, 5};
      EXPECT_EQ(search_one(model, input, {256, length_penalty}).tokens,
                exhaustive_search(model, input, length_penalty))
          << "seed " << seed << ", penalty " << length_penalty;
    }
  }
}

TEST(BeamSearch, GivesTheSameInABatchAsAlone) {
  const TableBackend model(random_weights);
  std::vector<SearchInput> inputs(30);
  for (TokenId seed = 0; seed < 30; ++seed) inputs[seed] = {{seed}, 1 + (seed * 7 % 12)};
  for (const std::int64_t beam : {1, 2, 5}) {
    const std::vector<Hypothesis> together = beam_search(model, inputs, toy_rules(), {beam, 1});
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const Hypothesis alone = search_one(model, inputs[index], {beam, 1});
      EXPECT_EQ(together[index].tokens, alone.tokens);
      EXPECT_EQ(together[index].log_probability, alone.log_probability);
      EXPECT_EQ(together[index].reached_limit, alone.reached_limit);
      EXPECT_LE(alone.length, inputs[index].max_length);
    }
  }
}

TEST(BeamSearch, ScoresItsResultAsForcedDecodingDoes) {
  const TableBackend model(random_weights);
  for (TokenId seed = 0; seed < 30; ++seed) {
    const Hypothesis found = search_one(model, {{seed}, 40}, {3, 1});
    EXPECT_EQ(found.length, std::ssize(found.tokens) + 1);
    EXPECT_NEAR(found.log_probability, forced_score(model, {seed}, found.tokens), 1e-9);
  }
}

TEST(BeamSearch, IsGreedyWithABeamOfOne) {
  const TableBackend model(random_weights);
  for (TokenId seed = 0; seed < 30; ++seed) {
    TokenIds greedy;
    while (true) {
      std::vector<double> weights = random_weights({seed}, greedy);
      weights[line_feed_token] = 0;
      if (toy_rules().is_blank(greedy)) weights[end_token] = 0;
      const auto best = static_cast<TokenId>(std::ranges::max_element(weights) - weights.begin());
      if (best == end_token) break;
      greedy.push_back(best);
    }
    EXPECT_EQ(search_one(model, {{seed}, 100}, {1, 1}).tokens, greedy);
  }
}

TEST(BeamSearch, IsNotStoppedByPoorShortEndings) {
  // The end is the runner-up at every step, so a beam's worth of hypotheses end long before the good one.
  const TableBackend model([](const TokenIds&, const TokenIds& prefix) {
    return prefix.size() < 10 ? std::vector<double>{5, 0.1, 0.1, 90, 1.0}
                              : std::vector<double>{90, 0.1, 0.1, 1, 1.0};
  });
  EXPECT_EQ(search_one(model, {{0}, 50}, {2, 1}).tokens, TokenIds(10, first_word));
  EXPECT_EQ(model.rows_by_step.size(), 11);
}

TEST(BeamSearch, DropsFinishedSentencesFromTheBatch) {
  const TableBackend model([](const TokenIds& source, const TokenIds& prefix) {
    return std::vector<double>{std::ssize(prefix) == source.front() ? 100 : 0.01, 0.01, 0.01, 1, 0.01};
  });
  const std::vector<SearchInput> inputs{{{1}, 50}, {{4}, 50}, {{2}, 50}};
  beam_search(model, inputs, toy_rules(), {1, 1});
  EXPECT_EQ(model.rows_by_step, (std::vector<std::size_t>{3, 3, 2, 1, 1}));
}

TEST(BeamSearch, WritesAWordEvenIfTheModelWouldEndAtOnce) {
  for (const std::int64_t beam : {1, 4}) {
    EXPECT_EQ(search_one(constant_model({1000, 1, 500, 2, 1}), {{0}, 20}, {beam, 1}).tokens,
              TokenIds{first_word});
  }
}

TEST(BeamSearch, WritesAWordEvenIfTheModelWouldWriteOnlyBlanks) {
  const TableBackend ends_after_blank = constant_model({1000, 100, 1, 1, 2});
  EXPECT_EQ(search_one(ends_after_blank, {{0}, 20}, {1, 1}).tokens, TokenIds{second_word});
  const Hypothesis endless = search_one(constant_model({1, 1000, 1, 1, 2}), {{0}, 3}, {1, 1});
  EXPECT_EQ(endless.tokens, (TokenIds{second_word, space_token, space_token}));
}

TEST(BeamSearch, CutsALoopAtTheLimitAndSaysSo) {
  const Hypothesis found = search_one(constant_model({0.001, 1, 1, 100, 1}), {{0}, 7}, {2, 1});
  EXPECT_EQ(found.tokens, TokenIds(7, first_word));
  EXPECT_EQ(found.length, 7);
  EXPECT_TRUE(found.reached_limit);
}

TEST(BeamSearch, PrefersAnEndedHypothesisToALoopButStillSaysSo) {
  const TableBackend model([](const TokenIds&, const TokenIds& prefix) {
    if (prefix.empty()) return std::vector<double>{0, 0, 0, 1.0, 1.0};
    return prefix == TokenIds{second_word} ? std::vector<double>{1.0, 0, 0, 0, 0}
                                           : std::vector<double>{0, 0, 0, 1.0, 0};
  });
  const Hypothesis found = search_one(model, {{0}, 30}, {2, 1});
  EXPECT_EQ(found.tokens, TokenIds{second_word});
  EXPECT_TRUE(found.reached_limit);
}

TEST(BeamSearch, FindsNothingWhereNoProbabilityIsFinite) {
  const Hypothesis found = search_one(constant_model({0, 0, 0, 0, 0}), {{0}, 5}, {2, 1});
  EXPECT_TRUE(found.tokens.empty());
  EXPECT_FALSE(std::isfinite(found.log_probability));
}

}  // namespace
}  // namespace verto
