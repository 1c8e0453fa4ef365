#pragma once

#include "training/distributed/worker_group.h"

namespace verto {

// What is done to each pair between the shards and a batch.
PairEdit pair_edit_for(const Assignment& assignment);

}  // namespace verto
