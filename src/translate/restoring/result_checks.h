#pragma once

#include <set>
#include <string>
#include <string_view>
#include "search/beam_search.h"
#include "translate/segment.h"

namespace verto::translate {

// Adds the flags that a segment's translation earns by its looks. `length_ratio` is the model's usual one, in
// pieces, or 0.
void check_result(const Segment& segment, const search::Hypothesis& hypothesis, std::string_view written,
                  double length_ratio, std::set<std::string>& flags);

}  // namespace verto::translate
