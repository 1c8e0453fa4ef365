#pragma once

#include "common/findings.h"
#include "data/shards/stats.h"
#include "pipeline/prepare/corpora.h"

namespace verto::pipeline {

// Says what the counts show: too many pairs dropped, nothing left to train or validate on, or validation
// pairs held out. Made afresh each time, so that it points at the config as it now is.
void check_stats(const Config& config, const Corpora& corpora, const data::DataStats& stats,
                 Findings& findings);

}  // namespace verto::pipeline
