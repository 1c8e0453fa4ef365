#include "pipeline/plan/config_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pipeline/plan/advice.h"
#include "pipeline/plan/corpus_checks.h"
#include "pipeline/plan/resolve.h"
#include "pipeline/plan/run_folder_checks.h"

namespace verto::pipeline {
namespace {

constexpr std::int64_t head_size_multiple = 8;  // what fused attention on a GPU wants

// The divisor of `width` nearest to `heads`; one that gives a good head size, if any is within a factor of
// two.
std::int64_t nearest_heads(std::int64_t width, std::int64_t heads) {
  const auto cost = [&](std::int64_t count) {
    const bool is_good = width / count % head_size_multiple == 0 && count * 2 >= heads && count <= heads * 2;
    return std::pair(!is_good, std::abs(count - heads));
  };
  std::int64_t best = 1;
  for (std::int64_t low = 1; low * low <= width; ++low) {
    if (width % low != 0) continue;
    for (const std::int64_t count : {low, width / low}) best = cost(count) < cost(best) ? count : best;
  }
  return best;
}

void check_heads(const Config& config, Findings& findings) {
  const std::int64_t width = config.model.architecture.width;
  const std::int64_t heads = config.model.architecture.heads;
  if (config.model.architecture.head_size > 0 || width % heads == 0) return;
  const std::int64_t unit = heads * head_size_multiple;
  const std::int64_t good_width = std::max(unit, (width + unit / 2) / unit * unit);
  const std::int64_t good_heads = nearest_heads(width, heads);
  findings.add(Diagnostic::error("width-not-divisible",
                                 fmt::format("a width of {} cannot be split among {} heads", width, heads))
                   .at(config.origins.of("model.width"), fmt::format("is {}", width))
                   .at(config.origins.of("model.heads"), fmt::format("is {}", heads))
                   .fixed_by(fmt::format("set model.width to {} (head size {}), or "
                                         "model.heads to {} (head size "
                                         "{}); GPUs are fastest with a head size divisible by {}",
                                         good_width, good_width / heads, good_heads, width / good_heads,
                                         head_size_multiple),
                             {fmt::format("model.width={}", good_width)}));
}

void check_schedule(const Config& config, Findings& findings) {
  const training::TrainOptions& train = config.train;
  if (train.schedule == training::Schedule::inverse_sqrt || train.epochs || train.max_steps ||
      train.max_minutes)
    return;
  findings.add(
      Diagnostic::error("schedule-needs-end", "a schedule that falls to 0 must know when the run ends")
          .at(config.origins.of("train.schedule"),
              train.schedule == training::Schedule::cosine ? "is cosine" : "is linear")
          .at("train.epochs, max_steps, max_minutes", "none is set")
          .fixed_by("set one of them, or set train.schedule to inverse_sqrt",
                    {"train.schedule=inverse_sqrt"}));
}

void check_learning_rate(const Config& config, Findings& findings) {
  const double usual = usual_learning_rate(config.train.optimizer, config.model.architecture.width);
  const double highest = std::max(0.01, 4 * usual) * (config.train.lora_rank > 0 ? 3 : 1);
  const double rate = config.train.learning_rate.value_or(0);
  if (rate <= highest) return;
  std::string advice = fmt::format("set it to {}, which suits this width", usual);
  double meant = usual;
  // The Noam schedule peaks at its multiplier over the square root of width times warm-up.
  if (rate >= 0.1 && rate <= 10) {
    const std::int64_t warmup =
        std::max<std::int64_t>(1, config.train.warmup_steps.value_or(long_warmup_steps));
    const double peak = to_two_digits(
        rate / std::sqrt(static_cast<double>(config.model.architecture.width) * static_cast<double>(warmup)));
    if (peak <= highest) meant = peak;
    advice = fmt::format(
        "Verto takes the peak learning rate itself, and {} looks like a Noam multiplier, which peaks at {} "
        "with width "
        "{} and {} warm-up steps; set it to {}",
        rate, peak, config.model.architecture.width, warmup, meant);
  }
  findings.add(
      Diagnostic::warning("learning-rate-high", "the learning rate is so high that training may diverge")
          .at(config.origins.of("train.learning_rate"),
              fmt::format("is {}, where about {} is usual", rate, usual))
          .fixed_by(std::move(advice), {fmt::format("train.learning_rate={}", meant)}));
}

}  // namespace

void check_tying(const Config& config, bool shares_ids, Findings& findings) {
  const std::optional<model::Tying> tying = config.model.tie_embeddings;
  if (shares_ids || (tying != model::Tying::all && tying != model::Tying::inputs)) return;
  const tokenizer::TokenizerOptions& tokenizer = config.tokenizer;
  Diagnostic diagnostic =
      Diagnostic::error("tying-needs-joint",
                        "the languages cannot share embeddings, as their tokenizers differ")
          .at(config.origins.of("model.tie_embeddings"), "is " + name_of(*tying, model::tying_choices()));
  const auto show = [&](const std::string& key, const std::string& value) {
    if (!value.empty()) diagnostic = diagnostic.at(config.origins.of(key), "is " + value);
  };
  show("tokenizer.joint", tokenizer.joint == false ? "false" : "");
  show("tokenizer.source_model", tokenizer.source_model);
  show("tokenizer.target_model", tokenizer.target_model);
  findings.add(config.train.init_from.empty()
                   ? diagnostic.fixed_by("use one joint tokenizer, or set model.tie_embeddings to target",
                                         {"model.tie_embeddings=target"})
                   : diagnostic.fixed_by(
                         "use one joint tokenizer, since the model of train.init_from has one table for both",
                         {"tokenizer.joint=true", "tokenizer.source_model=", "tokenizer.target_model="}));
}

void check_config(const Config& config, Findings& findings) {
  const tokenizer::TokenizerOptions& tokenizer = config.tokenizer;
  check_corpus_keys(config, findings);
  check_heads(config, findings);
  if (tokenizer.source_model.empty() && tokenizer.target_model.empty()) {
    check_tying(config, tokenizer.joint.value_or(true), findings);
  }
  check_schedule(config, findings);
  check_learning_rate(config, findings);
  if (!config.run_dir.empty()) check_run_folder(config, findings);
}

}  // namespace verto::pipeline
