#include "pipeline/plan/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "pipeline/config/keys.h"
#include "pipeline/plan/budget.h"

namespace verto::pipeline {
namespace {

// A run keeps the values of these, however it came by them.
constexpr auto lasting_keys = std::to_array<std::string_view>(
    {"model.dropout", "model.attention_dropout", "model.activation_dropout", "model.tie_embeddings",
     "train.batch_tokens", "train.optimizer", "train.learning_rate", "train.warmup_steps",
     "train.weight_decay", "train.average_decay", "train.consistency", "train.both_directions",
     "train.recase", "train.valid_every", "train.save_every", "train.threads"});

constexpr auto limit_keys =
    std::to_array<std::string_view>({"train.epochs", "train.max_minutes", "train.patience"});

template <typename Value>
void fill_auto(std::optional<Value>& field, std::type_identity_t<Value> value) {
  if (!field) field = value;
}

}  // namespace

double to_two_digits(double value) {
  const std::string text = fmt::format("{:.1e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);  // which no host's locale affects
  return value;
}

void restore_resolved(Config& config, const std::map<std::string, std::string>& stored,
                      const std::string& origin, const Host& host) {
  const bool chose_threads = config.train.threads.has_value();
  const bool sets_no_length = leaves_length_open(config.train);
  const bool has_no_end =
      !sets_no_length && !config.train.epochs && !config.train.max_steps && !config.train.max_minutes;
  const std::string automatic =
      stored.contains(training::automatic_setting) ? stored.at(training::automatic_setting) + ' ' : "";
  for (Section& section : sections_of(config)) {
    for (const Option& option : section.options.all()) {
      const std::string key = full_key(section.name, option.key);
      const auto found = stored.find(key);
      if (found == stored.end()) continue;
      // Any other key is kept only if `auto` chose it, since leaving it out may mean "none". A limit gives
      // way to one that the user sets, a schedule that falls to the end to a run without one, and the
      // precision to a machine that lacks it.
      const bool was_automatic = automatic.find(key + ' ') != std::string::npos;
      const bool gives_way = (std::ranges::count(limit_keys, key) > 0 && !sets_no_length) ||
                             (key == "train.schedule" && has_no_end) ||
                             (key == "train.precision" && !host.cpu_has_bfloat16);
      const bool lasts = std::ranges::count(lasting_keys, key) > 0 ||
                         (key == "model.preset" && config.fits_preset) || (was_automatic && !gives_way);
      if (lasts && !config.origins.has(key) && option.set(found->second)) config.origins.record(key, origin);
      if (was_automatic && option.get() == std::vector{found->second}) config.automatic_keys.insert(key);
    }
  }
  if (config.fits_preset) use_preset(config, config.model.preset);
  const bool has_other_workers = training::workers_in(stored) != std::to_string(host.workers);
  if (!chose_threads && (has_other_workers || config.train.threads > host.cores)) {
    config.train.threads = host.cores;
  }
}

void resolve_remaining(Config& config, bool has_joint_tokenizer, const Host& host) {
  model::ModelOptions& model = config.model;
  fill_auto(model.attention_dropout, std::min(model.dropout, 0.1));
  fill_auto(model.activation_dropout, std::min(model.dropout, 0.1));
  fill_auto(model.tie_embeddings, has_joint_tokenizer ? model::Tying::all : model::Tying::target);

  training::TrainOptions& train = config.train;
  if (train.valid_every) fill_auto(train.save_every, *train.valid_every);
  fill_auto(train.threads, host.cores);
  if (!train.epochs && !train.max_steps && !train.max_minutes) fill_auto(train.patience, default_patience);
}

}  // namespace verto::pipeline
