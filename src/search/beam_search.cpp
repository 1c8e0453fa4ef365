#include "search/beam_search.h"

#include <cmath>
#include "search/search_pool.h"

namespace verto::search {

double normalized_score(double log_probability, std::int64_t length, double length_penalty) {
  return log_probability / std::pow(static_cast<double>(length), length_penalty);
}

std::vector<Ranking> beam_search(const InferenceBackend& backend, std::span<const SearchInput> inputs,
                                 const OutputRules& rules, const SearchPlan& plan) {
  return SearchPool(backend, rules).search(inputs, plan);
}

}  // namespace verto::search
