#pragma once

#include <map>
#include <string>
#include <vector>

#include "pipeline/prepare/inputs.h"

namespace verto::pipeline {

// The settings, besides the tokenizers', that decide what the shards hold.
std::map<std::string, std::string> shard_settings(const Config& config);

// How a config differs from what the run's manifest records, as far as is known. All are empty without one.
struct Changes {
  std::vector<Evidence> pairs;       // may change the encoded pairs
  std::vector<Evidence> layout;      // changes only how they are split into shards
  std::vector<Evidence> validation;  // changes only the validation text

  [[nodiscard]] std::vector<Evidence> all() const;
};

Changes find_changes(const Config& config, const DataPlan& plan);

// Whether the shards hold what the config asks for, undamaged as far as is known.
bool can_keep_shards(const Config& config, const DataPlan& plan);

// Whether the validation text can be kept as well.
bool is_up_to_date(const Config& config, const DataPlan& plan);

}  // namespace verto::pipeline
