#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "advise/processor_speed.h"
#include "bundle/options.h"
#include "diagnose/workload.h"

namespace verto {

// What settings are fitted to.
struct Situation {
  std::int64_t pairs = 0;
  std::int64_t tokens = 0;            // of one epoch, on the longer side, with end markers
  std::int64_t longest_sentence = 0;  // in tokens
  std::int64_t valid_pairs = 0;
  std::int64_t vocabulary = 0;
  Host host;
  ProcessorSpeed speed;
  std::optional<Preset> preset;  // both as the user asked
  std::optional<double> max_minutes;
};

struct Advice {
  std::string key;    // "train.epochs"
  std::string value;  // in YAML
  std::string reason;
};

// The settings of `tokenizer`, `model` and `train`, in that order.
std::vector<Advice> advise(const Situation& situation);

}  // namespace verto
