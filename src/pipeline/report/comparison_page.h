#pragma once

#include <string>
#include "metrics/evaluation.h"

namespace verto::pipeline {

// The page of `verto evaluate --report`: scores, and then lines side by side with their differences marked.
std::string comparison_html(const metrics::TestSet& set, const metrics::Evaluation& evaluation);

}  // namespace verto::pipeline
