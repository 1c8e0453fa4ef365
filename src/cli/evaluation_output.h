#pragma once

#include <string>
#include "metrics/evaluation.h"

namespace verto::cli {

// Both list `worst` lines of each system.
std::string evaluation_as_text(const metrics::TestSet& set, const metrics::Evaluation& evaluation,
                               std::size_t worst);
std::string evaluation_as_json(const metrics::TestSet& set, const metrics::Evaluation& evaluation,
                               std::size_t worst);

}  // namespace verto::cli
