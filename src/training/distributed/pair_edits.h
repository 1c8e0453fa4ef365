#pragma once

#include "training/distributed/worker_group.h"

namespace verto::training {

// What is done to each pair between the shards and a batch.
data::PairEdit pair_edit_for(const Assignment& assignment);

}  // namespace verto::training
