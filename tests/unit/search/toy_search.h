#pragma once

#include <numeric>

#include "common/random.h"
#include "search/beam_search.h"
#include "support/table_backend.h"

namespace verto::testing {

inline constexpr TokenId end_token = 0;
inline constexpr TokenId space_token = 1;
inline constexpr TokenId line_feed_token = 2;
inline constexpr TokenId first_word = 3;
inline constexpr TokenId second_word = 4;
inline constexpr TokenId vocabulary = 5;

inline OutputRules toy_rules() {
  return {.vocabulary = vocabulary,
          .end = end_token,
          .excluded = {line_feed_token},
          .maybe_blank = {end_token, space_token, line_feed_token},
          .is_blank = [](std::span<const TokenId> ids) {
            return std::ranges::all_of(ids, [](TokenId id) { return id == space_token; });
          }};
}

inline std::vector<double> random_weights(const TokenIds& source, const TokenIds& prefix) {
  std::uint64_t key = source.front();
  for (const TokenId token : prefix) key = derive_key({key, static_cast<std::uint64_t>(token)});
  Random random(key);
  std::vector<double> weights(vocabulary);
  for (double& weight : weights) weight = std::exp(4 * random.uniform());
  return weights;
}

inline TableBackend constant_model(const std::vector<double>& weights) {
  return TableBackend([weights](const TokenIds&, const TokenIds&) { return weights; });
}

inline Ranking rank_one(const TableBackend& model, const SearchInput& input, const SearchPlan& plan) {
  return beam_search(model, std::vector{input}, toy_rules(), plan).front();
}

inline Hypothesis search_one(const TableBackend& model, const SearchInput& input, const SearchPlan& plan) {
  return rank_one(model, input, plan).front();
}

inline double forced_score(const TableBackend& model, const TokenIds& source, TokenIds target) {
  target.push_back(end_token);
  const std::vector<float> terms = model.score({&source, 1}, {&target, 1}).front();
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

}  // namespace verto::testing
