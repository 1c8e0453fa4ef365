#pragma once

#include <cstdint>
#include <optional>

#include "model/architecture.h"
#include "pipeline/config/config.h"
#include "pipeline/plan/processor_speed.h"
#include "pipeline/plan/workload.h"

namespace verto::pipeline {

// What settings are fitted to, besides the keys that were given.
struct Situation {
  std::int64_t pairs = 0;
  std::int64_t tokens = 0;         // of one epoch, on the longer side, with end markers
  std::int64_t long_sentence = 0;  // in tokens, as in Workload
  std::int64_t longest_sentence = 0;
  std::int64_t valid_pairs = 0;
  std::int64_t source_vocab = 0;
  std::int64_t target_vocab = 0;
  bool has_joint_tokenizer = true;
  Host host;
  std::optional<model::Architecture> base;  // of train.init_from
};

// How much training a model gets in a situation.
struct Budget {
  model::Architecture architecture;
  std::int64_t parameters = 0;
  double minutes_per_epoch = 0;  // an estimate
  double useful_epochs = 0;      // more would hardly teach the model anything
  double epochs = 0;             // what the limits allow
  std::int64_t update_tokens = 0;
  double steps = 0;
  bool has_consistency = false;
  std::optional<double> minutes;  // set if the clock may end the run

  // How far the model could learn its corpus by heart: the epochs, times the root of its parameters for each
  // token.
  double exposure = 0;
};

inline constexpr double low_exposure = 25;
inline constexpr double high_exposure = 120;

// Whether the config leaves the run's length open, apart from any limit on minutes.
bool leaves_length_open(const training::TrainOptions& train);

// The processor is timed only if the clock has a say in the run's length.
ProcessorSpeed speed_for(const training::TrainOptions& train, const Host& host);

double estimate_seconds_per_token(const training::TrainOptions& train,
                                  const model::Architecture& architecture, const Host& host,
                                  const ProcessorSpeed& speed);

Budget budget_for(const Config& config, const Situation& situation, const ProcessorSpeed& speed);

// The largest that the corpus, the time and the memory can feed.
model::Preset choose_preset(Config config, const Situation& situation, const ProcessorSpeed& speed);

// The most pieces that are worth learning for a text, given the model that the time allowed can train on it.
// `bytes` are those of the longer side.
std::int64_t largest_useful_vocabulary(Config config, std::int64_t pairs, double bytes, const Host& host);

}  // namespace verto::pipeline
