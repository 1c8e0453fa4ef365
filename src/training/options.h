#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/machine.h"
#include "common/options.h"
#include "model/backend_entry.h"

namespace verto::training {

enum class Optimizer { adamw, muon };
Choices<Optimizer> optimizer_choices();
enum class Schedule { inverse_sqrt, cosine, linear };
enum class ValidMetric { bleu, chrf, loss };
Choices<ValidMetric> valid_metric_choices();

struct TrainOptions {
  std::optional<std::int64_t> batch_tokens;
  std::optional<std::int64_t> update_tokens;
  std::optional<std::int64_t> batch_sentences;

  std::optional<double> epochs;
  std::optional<std::int64_t> max_steps;
  std::optional<double> max_minutes;
  std::optional<std::int64_t> patience;

  Optimizer optimizer = Optimizer::adamw;
  std::optional<double> learning_rate;
  std::optional<std::int64_t> warmup_steps;
  Schedule schedule = Schedule::inverse_sqrt;
  double label_smoothing = 0.1;
  double adam_beta1 = 0.9;
  double adam_beta2 = 0.98;
  double weight_decay = 0;
  double clip_norm = 1;
  std::optional<model::Precision> precision;

  double average_decay = 0;
  double consistency = 0;
  double both_directions = 0;
  double subword_sampling = 0;
  double recase = 0;
  std::int64_t sampled_softmax = 0;

  std::optional<std::int64_t> valid_every;
  ValidMetric valid_metric = ValidMetric::chrf;
  std::optional<std::int64_t> save_every;
  std::int64_t keep_checkpoints = 3;
  std::int64_t log_every = 50;

  std::optional<Device> device;
  std::optional<std::int64_t> threads;
  std::string init_from;
  std::vector<std::string> freeze;
  std::int64_t lora_rank = 0;

  void declare(OptionSet& options);
  // How often each batch goes through the model.
  [[nodiscard]] int passes() const { return consistency > 0 ? 2 : 1; }
};

}  // namespace verto::training
