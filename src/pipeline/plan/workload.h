#pragma once

#include <cstdint>
#include <vector>

#include "data/batching/forecast.h"
#include "data/shards/stats.h"
#include "pipeline/config/config.h"
#include "pipeline/plan/summary.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

// The machine that a run is planned for or, with several workers, what each has of its machine.
struct Host {
  std::int64_t memory = 0;  // bytes
  std::int64_t cores = 1;
  bool has_gpu = false;
  std::int64_t workers = 1;     // on all machines
  std::int64_t gpu_memory = 0;  // bytes, of the smallest GPU; 0 if this build can use none
  bool cpu_has_bfloat16 = false;
  bool cpu_favours_bfloat16 = false;
  bool can_be_timed = false;  // it is the machine that this process runs on

  static Host this_machine();
  [[nodiscard]] bool trains_on_gpu(const training::TrainOptions& train) const {
    return gpu_memory > 0 && train.device != Device::cpu;
  }
};

// One epoch of a config's data. Tokens include end markers.
struct Workload {
  data::EpochTotals epoch;
  std::vector<std::int64_t> places;  // [corpora]: the pairs that each gives to an epoch
  std::int64_t long_sentence = 0;    // the 99th percentile, on the longer side
  std::int64_t longest_sentence = 0;
  std::int64_t source_markers = 1;  // the most that a source has: its end, its languages and a tag
  std::int64_t target_markers = 1;
};

Workload workload_of(const Config& config, const data::DataStats& stats);

// `state` is where the run stands: steps already taken may have been of another size. An epoch on
// both directions takes `steps_per_mixed_epoch`.
RunLength measure_run(const training::TrainOptions& train, std::int64_t pairs_per_epoch,
                      std::int64_t steps_per_epoch, const training::TrainingState& state,
                      std::optional<std::int64_t> steps_per_mixed_epoch = {});

}  // namespace verto::pipeline
