#pragma once

#include "search/request_queue.h"

namespace verto::search {

// Searches whatever the queue holds, a batch at a time, until it is closed.
void work_on(RequestQueue& queue, const InferenceBackend& backend, const OutputRules& rules);

}  // namespace verto::search
