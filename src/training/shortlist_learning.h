#pragma once

#include "data/shards/pair_store.h"
#include "model/shortlist.h"

namespace verto::training {

// Adds to `shortlist` the target pieces that occur often, and for each source piece those that often occur
// beside it. A large corpus is sampled.
model::Shortlist learn_shortlist(model::Shortlist shortlist, const data::PairStore& pairs,
                                 std::int64_t target_vocab);

}  // namespace verto::training
