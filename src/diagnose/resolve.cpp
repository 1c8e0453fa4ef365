#include "diagnose/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "config/keys.h"
#include "diagnose/memory_check.h"

namespace verto {
namespace {

// Not the stopping limits, update_tokens or batch_sentences: there, unset means none. Nor device or
// precision, which follow the machine, so that a run can move between machines.
constexpr auto resolved_keys = std::to_array<std::string_view>(
    {"model.attention_dropout", "model.activation_dropout", "model.tie_embeddings", "train.batch_tokens",
     "train.learning_rate", "train.warmup_steps", "train.valid_every", "train.save_every", "train.threads"});

template <typename Value>
void fill_auto(std::optional<Value>& field, std::type_identity_t<Value> value) {
  if (!field) field = value;
}

std::int64_t wanted_batch_tokens(const TrainOptions& train, const Workload& workload, std::int64_t usual) {
  // Whoever caps sentences expects that many in a batch, so leave room for them.
  if (const auto sentences = train.batch_sentences) {
    const std::int64_t room = (*sentences - 1) * workload.long_sentence + workload.longest_sentence;
    return std::min<std::int64_t>(room, 1'000'000'000);
  }
  // A tiny corpus learns sooner from more, smaller steps.
  constexpr std::int64_t steps_in_short_epoch = 32;
  constexpr std::int64_t unit = 128;
  const std::int64_t tokens = std::max(workload.epoch.source_tokens, workload.epoch.target_tokens);
  return std::clamp(tokens / steps_in_short_epoch / unit * unit, 2 * unit, usual);
}

// A guess, where only patience or the clock ends the run.
double likely_steps(const Config& config, const RunLength& length, std::int64_t parameters,
                    const Host& host) {
  constexpr double usual_epochs = 20;
  constexpr double operations_per_core_second = 40e9;
  const TrainOptions& train = config.train;
  double steps = length.steps ? static_cast<double>(*length.steps)
                              : usual_epochs * static_cast<double>(length.steps_per_epoch);
  if (train.max_minutes && !host.trains_on_gpu(train)) {
    const auto tokens = static_cast<double>(train.update_tokens.value_or(*train.batch_tokens * host.workers));
    const double operations = 6 * static_cast<double>(parameters) * tokens * train.passes();
    const double speed = operations_per_core_second * static_cast<double>(*train.threads * host.workers);
    steps = std::min(steps, *train.max_minutes * 60 * speed / operations);
  }
  return steps;
}

}  // namespace

double to_two_digits(double value) {
  return std::stod(fmt::format("{:.1e}", value));
}

double usual_learning_rate(std::int64_t width) {
  return to_two_digits(1.4e-3 * std::sqrt(256 / static_cast<double>(width)));
}

void restore_resolved(Config& config, const std::map<std::string, std::string>& stored,
                      const std::string& origin, const Host& host) {
  const bool chose_threads = config.train.threads.has_value();
  for (Section& section : sections_of(config)) {
    for (const Option& option : section.options.all()) {
      const std::string key = full_key(section.name, option.key);
      const auto found = stored.find(key);
      if (found == stored.end() || std::ranges::count(resolved_keys, key) == 0) continue;
      if (option.get().empty() && option.set(found->second)) config.origins.record(key, origin);
    }
  }
  const bool has_other_workers = workers_in(stored) != std::to_string(host.workers);
  if (!chose_threads && (has_other_workers || config.train.threads > host.cores)) {
    config.train.threads = host.cores;
  }
}

void resolve_without_data(Config& config, bool has_joint_tokenizer, const Host& host) {
  ModelOptions& model = config.model;
  fill_auto(model.attention_dropout, std::min(model.dropout, 0.1));
  fill_auto(model.activation_dropout, std::min(model.dropout, 0.1));
  fill_auto(model.tie_embeddings, has_joint_tokenizer ? Tying::all : Tying::target);

  TrainOptions& train = config.train;
  fill_auto(train.learning_rate, usual_learning_rate(model.width));
  fill_auto(train.threads, host.cores);
  if (!train.epochs && !train.max_steps && !train.max_minutes) fill_auto(train.patience, default_patience);
}

void resolve_batch_tokens(Config& config, const Architecture& architecture, const Workload& workload,
                          const Host& host) {
  if (config.train.batch_tokens) return;
  const bool on_gpu = host.trains_on_gpu(config.train);
  const std::int64_t wanted =
      wanted_batch_tokens(config.train, workload, on_gpu ? usual_gpu_batch_tokens : usual_batch_tokens);
  config.train.batch_tokens =
      roomy_batch_tokens(config.train, architecture, wanted, workload.longest_sentence, host, on_gpu);
}

void resolve_intervals(Config& config, const RunLength& length, std::int64_t parameters, const Host& host) {
  TrainOptions& train = config.train;
  const double sixth = std::round(likely_steps(config, length, parameters, host) / 6);
  fill_auto(train.warmup_steps,
            static_cast<std::int64_t>(std::clamp(sixth, 1.0, static_cast<double>(long_warmup_steps))));
  fill_auto(train.valid_every, std::clamp<std::int64_t>(length.steps_per_epoch, 100, 5000));
  fill_auto(train.save_every, *train.valid_every);
}

}  // namespace verto
