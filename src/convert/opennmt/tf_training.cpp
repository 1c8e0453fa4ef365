#include <algorithm>
#include <cmath>

#include "common/letter_case.h"
#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/toolkits.h"

namespace verto::convert {
namespace {

// Whole batches are accumulated until they reach the effective size. The number of GPUs is a flag of
// onmt-main, and is taken to be one.
void convert_tf_batches(Conversion& conversion) {
  const bool counts_tokens = conversion.choice("train.batch_type", {"examples", "tokens"}) == "tokens";
  const auto size = static_cast<double>(conversion.whole("train.batch_size").value_or(0));
  const auto effective = static_cast<double>(conversion.whole("train.effective_batch_size").value_or(0));
  const double update = size > 0 ? std::max(std::ceil(effective / size), 1.0) * size : effective;
  convert_batch_sizes(conversion, counts_tokens, {size, {"train.batch_size", "train.batch_type"}},
                      {update, {"train.effective_batch_size"}});
}

// A schedule takes learning_rate as its first argument, unless decay_params names that argument.
Sourced tf_schedule_argument(Conversion& conversion, const std::string& name, bool is_first = false) {
  std::string key = "params.decay_params." + name;
  if (is_first && conversion.peer().find(key) == nullptr) key = "params.learning_rate";
  const std::optional<double> value = conversion.number(key);
  if (conversion.peer().find(key) == nullptr) {
    conversion.findings().add(
        Diagnostic::error("missing-key", key + " is required")
            .at(conversion.peer().find("params.decay_type")->place.to_line() + " params.decay_type",
                "is " + conversion.text("params.decay_type"))
            .fixed_by("add it; decay_params replaces that of auto_config or an earlier file as a whole"));
  }
  return {value.value_or(1), {key}};
}

void convert_tf_rate(Conversion& conversion) {
  const std::string key = "params.decay_type";
  const std::string type = conversion.text(key);
  const auto argument = [&](const char* name) { return tf_schedule_argument(conversion, name); };
  const auto set_peak = [&](const char* name) {
    const Sourced peak = tf_schedule_argument(conversion, name, true);
    conversion.set("train.learning_rate", peak.value, peak.from);
  };
  if (type == "NoamDecay") {
    convert_noam(conversion, tf_schedule_argument(conversion, "scale", true), argument("model_dim"),
                 argument("warmup_steps"));
  } else if (type == "RsqrtDecay") {
    convert_rsqrt(conversion, tf_schedule_argument(conversion, "scale", true), argument("warmup_steps"), key);
  } else if (type == "InvSqrtDecay") {
    set_peak("learning_rate");
    conversion.copy("train.warmup_steps", argument("warmup_steps").from.front());
  } else if (type == "CosineAnnealing" && conversion.whole("train.max_step") > 0) {
    set_peak("eta_max");
    const std::string warmup = "params.decay_params.warmup_steps";
    conversion.set("train.warmup_steps", conversion.number(warmup).value_or(0), {warmup});
    conversion.set("train.schedule", "cosine", {key});
    conversion.differ(key, "Verto's cosine falls from the end of warm-up to 0 at the end of the run");
    return;
  } else {
    conversion.copy("train.learning_rate", "params.learning_rate");
    conversion.differ(type.empty() ? "params.learning_rate" : key,
                      "the learning rate warms up to learning_rate, then falls as 1 / sqrt(step)");
    return;
  }
  conversion.set("train.schedule", "inverse_sqrt", {key});
}

void convert_tf_optimizer(Conversion& conversion) {
  const std::string name = conversion.text("params.optimizer");
  if (name != "Adam" && name != "LazyAdam" && name != "AdamW") {
    conversion.differ(
        "params.optimizer",
        "Verto trains with Adam only, so the learning rate, warm-up and clipping are its defaults");
    return;
  }
  const auto take = [&](const char* ours, const char* theirs, double otherwise) {
    const std::string key = std::string("params.optimizer_params.") + theirs;
    const std::optional<double> value = conversion.number(key);
    conversion.set(ours, value.value_or(otherwise), {key, "params.optimizer"});
  };
  take("train.adam_beta1", "beta_1", 0.9);
  take("train.adam_beta2", "beta_2", 0.999);
  const bool clips_each = conversion.number("params.optimizer_params.clipnorm").has_value();
  take("train.clip_norm", clips_each ? "clipnorm" : "global_clipnorm", 0);
  if (clips_each)
    conversion.differ("params.optimizer_params.clipnorm",
                      "Verto clips the whole gradient, not each tensor's");
  convert_tf_rate(conversion);

  const std::string decay_key = "params.optimizer_params.weight_decay";
  const std::string peak = conversion.value_of("train.learning_rate");
  if (const auto decay = conversion.number(decay_key); decay > 0 && !peak.empty()) {
    conversion.set("train.weight_decay", *decay / std::strtod(peak.c_str(), nullptr), {decay_key});
    conversion.differ(decay_key,
                      "Verto's decay is multiplied by the learning rate, so it matches at the peak only");
  }
}

void convert_tf_length_of_run(Conversion& conversion) {
  if (conversion.flag("train.single_pass")) conversion.set("train.epochs", 1, {"train.single_pass"});
  conversion.copy("train.max_steps", "train.max_step");
  conversion.copy("train.patience", "eval.early_stopping.steps");
  const bool stops_early = conversion.peer().find("eval.early_stopping.steps") != nullptr;
  const std::string key = stops_early ? "eval.early_stopping.metric" : "eval.export_on_best";
  const std::string metric = lower_case(conversion.text(key));
  if (metric.empty() && !stops_early) return;
  conversion.set("train.valid_metric", metric.empty() || metric == "perplexity" ? "loss" : metric, {key});
}

}  // namespace

void convert_tf_training(Conversion& conversion) {
  convert_tf_batches(conversion);
  convert_tf_optimizer(conversion);
  convert_tf_length_of_run(conversion);
  conversion.copy("train.label_smoothing", "params.label_smoothing");
  conversion.copy("train.valid_every", "eval.steps");
  conversion.copy("train.save_every", "train.save_checkpoints_steps");
  conversion.copy("train.keep_checkpoints", "train.keep_checkpoint_max");
  conversion.copy("train.log_every", "train.save_summary_steps");
  conversion.copy("translate.beam", "params.beam_width");
  convert_wu_penalty(conversion, "params.length_penalty", {"params.length_penalty"});
  if (conversion.whole("train.average_last_checkpoints") > 0) {
    conversion.differ("train.average_last_checkpoints",
                      "the run's model is the best one validated; verto average makes an average");
  }
}

}  // namespace verto::convert
