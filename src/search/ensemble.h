#pragma once

#include <memory>
#include <vector>
#include "search/backend.h"

namespace verto::search {

// Several models over one vocabulary as one, whose probability of a token is the mean of theirs. Attention is
// the first's.
std::unique_ptr<InferenceBackend> ensemble_of(std::vector<std::unique_ptr<InferenceBackend>> members,
                                              std::size_t vocabulary);

}  // namespace verto::search
