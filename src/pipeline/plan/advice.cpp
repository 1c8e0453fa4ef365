#include "pipeline/plan/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "common/text.h"
#include "pipeline/config/keys.h"
#include "pipeline/plan/memory_check.h"
#include "pipeline/plan/resolve.h"

namespace verto::pipeline {
namespace {

// docs/performance.md gives the measurements behind these.
constexpr double recased_share = 0.05;
constexpr double adapter_rate_factor = 10;
constexpr double brief_exposure = 12;
constexpr double overfitting_exposure = 60;

// Of the learning rate for a new model. A few pairs are soon learnt by heart, and more can teach a new
// domain.
double fine_tuning_rate_share(std::int64_t pairs) {
  return std::clamp(0.1 * std::sqrt(static_cast<double>(pairs) / 500), 0.1, 0.3);
}

std::int64_t rounded(double count) {
  return std::llround(to_two_digits(count));
}

class Fitter {
 public:
  Fitter(Config& config, const Situation& situation)
      : config_(config),
        train_(config.train),
        situation_(situation),
        sections_(sections_of(config)),
        is_fine_tuning_(!train_.init_from.empty()),
        has_open_length_(leaves_length_open(train_)) {}

  std::vector<Advice> fit() {
    const Host& host = situation_.host;
    if (!host.trains_on_gpu(train_) && train_.device != Device::cuda && host.cpu_favours_bfloat16)
      choose("train.precision", "bfloat16",
             "this processor is faster in it; remove it for one that lacks it");
    const ProcessorSpeed speed = speed_for(train_, host);
    if (config_.fits_preset) use_preset(config_, choose_preset(config_, situation_, speed));
    budget_ = budget_for(config_, situation_, speed);
    if (is_short_of_time()) {
      fit_for_speed();
      budget_ = budget_for(config_, situation_, speed);
    }
    fit_model();
    fit_batches();
    fit_optimizer();
    fit_methods();
    fit_stopping();
    fit_validation();
    fit_search();
    std::ranges::stable_partition(advice_,
                                  [](const Advice& advice) { return advice.key.starts_with("model."); });
    return std::move(advice_);
  }

 private:
  void choose(const std::string& key, const auto& value, std::string reason) {
    if (config_.origins.has(key)) return;
    const std::size_t dot = key.find('.');
    OptionSet& options = std::ranges::find(sections_, key.substr(0, dot), &Section::name)->options;
    const std::string text = fmt::to_string(value);
    if (!options.find(key.substr(dot + 1))->set(text))
      throw std::logic_error(fmt::format("auto cannot set {} to {}", key, text));
    config_.automatic_keys.insert(key);
    advice_.push_back({key, text, std::move(reason)});
  }

  [[nodiscard]] std::string machine() const {
    const Host& host = situation_.host;
    return host.trains_on_gpu(train_)
               ? "this GPU"
               : format_count(std::min(host.cores, train_.threads.value_or(host.cores)), "core");
  }

  [[nodiscard]] std::string passes() const {
    if (budget_.epochs < 1) return format_share(budget_.epochs) + " of the corpus";
    return format_count(std::llround(budget_.epochs), "epoch");
  }

  // A learning rate or warm-up that the config gives was chosen for plain training, so it keeps that.
  [[nodiscard]] bool is_short_of_time() const {
    return !is_fine_tuning_ && !train_.learning_rate && !train_.warmup_steps &&
           !situation_.host.trains_on_gpu(train_) &&
           budget_.exposure < (budget_.minutes ? high_exposure : low_exposure);
  }

  void fit_for_speed() {
    choose("train.optimizer", "muon", "learns more from each step, where time is shorter than text");
    // Whoever counts epochs or steps may raise them later, and then expects what a longer run would give.
    if (has_open_length_) choose("train.schedule", "linear", "the learning rate falls to 0 as the run ends");
    constexpr std::int64_t least_sample = 1500;
    if (situation_.target_vocab >= 3 * least_sample)
      choose("train.sampled_softmax", std::max(least_sample, situation_.target_vocab / 8),
             "a step scores only this many pieces, which saves time");
  }

  void fit_model() {
    if (config_.fits_preset) {
      const model::Preset preset = config_.model.preset;
      choose("model.preset", name_of(preset, model::preset_choices()),
             fmt::format("{:.1f} million parameters; {}", static_cast<double>(budget_.parameters) / 1e6,
                         preset == model::Preset::big ? "the largest"
                                                      : "a larger one needs more text, time or memory"));
    }
    if (is_fine_tuning_) {
      choose("model.dropout", 0.1, "keeps a trained model from learning the new pairs by heart");
      return;
    }
    const double seen = budget_.exposure;
    const double dropout = seen < brief_exposure                             ? 0
                           : seen < low_exposure                             ? 0.05
                           : seen < overfitting_exposure                     ? 0.1
                           : seen < high_exposure || budget_.has_consistency ? 0.2
                                                                             : 0.3;
    choose("model.dropout", std::max(dropout, budget_.has_consistency ? 0.1 : 0),
           fmt::format("for {}: it slows learning, and pays only where pairs are seen often", passes()));
  }

  void fit_batches() {
    if (train_.batch_tokens) return;
    const Host& host = situation_.host;
    const bool on_gpu = host.trains_on_gpu(train_);
    const std::int64_t update = budget_.update_tokens;
    std::int64_t wanted = std::min((update + host.workers - 1) / host.workers,
                                   on_gpu ? usual_gpu_batch_tokens : usual_batch_tokens);
    // Whoever caps sentences expects that many in a batch, so leave room for them.
    if (const auto sentences = train_.batch_sentences)
      wanted = std::min<std::int64_t>(
          ((*sentences - 1) * situation_.long_sentence) + situation_.longest_sentence, 1'000'000'000);
    training::TrainOptions as_run = train_;
    as_run.consistency = budget_.has_consistency ? 1 : 0;
    const std::int64_t batch =
        roomy_batch_tokens(as_run, budget_.architecture, wanted, situation_.longest_sentence, host, on_gpu);
    const bool accumulates = !train_.batch_sentences && batch * host.workers < update;
    const std::string for_steps =
        fmt::format("leaves about {} to learn in", format_count(rounded(budget_.steps), "step"));
    choose("train.batch_tokens", batch, accumulates ? "fills the machine, within its memory" : for_steps);
    if (accumulates) choose("train.update_tokens", update, for_steps);
  }

  void fit_optimizer() {
    const std::int64_t width = budget_.architecture.width;
    const double usual =
        usual_learning_rate(train_.optimizer, width, static_cast<double>(budget_.update_tokens));
    if (train_.lora_rank > 0) {
      choose("train.learning_rate",
             to_two_digits(adapter_rate_factor * fine_tuning_rate_share(situation_.pairs) * usual),
             "the peak: adapters start from nothing, so they take more than a whole model would");
    } else if (is_fine_tuning_) {
      choose("train.learning_rate", to_two_digits(fine_tuning_rate_share(situation_.pairs) * usual),
             "the peak: low enough to keep what the model knows, and high enough for a new domain");
    } else {
      choose("train.learning_rate", usual,
             fmt::format("the peak, for a width of {} and steps of this size", width));
    }
    // Muon needs little warm-up, but a short one would make inverse_sqrt fall too soon.
    const bool is_brief =
        train_.optimizer == training::Optimizer::muon && train_.schedule != training::Schedule::inverse_sqrt;
    choose(
        "train.warmup_steps",
        rounded(std::clamp(budget_.steps / (is_brief ? 30 : 6), 1.0, static_cast<double>(long_warmup_steps))),
        fmt::format("a {} of the run, and 4,000 at most; the learning rate then falls",
                    is_brief ? "thirtieth" : "sixth"));
    if (is_fine_tuning_) {
      choose("train.weight_decay", 0, "would wear away what the model knows");
    } else {
      // Weights forget in about 1 / (rate * decay) steps, which is kept to a share of the run.
      const bool may_overfit = budget_.exposure >= overfitting_exposure;
      const double lifetimes = may_overfit && train_.optimizer == training::Optimizer::muon ? 14 : 4;
      choose("train.weight_decay",
             to_two_digits(
                 std::min(lifetimes / (*train_.learning_rate * budget_.steps), may_overfit ? 0.5 : 0.1)),
             "forgets what few pairs support; a longer run needs less");
    }
  }

  void fit_methods() {
    if (train_.schedule == training::Schedule::linear && budget_.exposure < brief_exposure) {
      choose("train.average_decay", 0, "an average would lag behind a model that learns until its last step");
    } else {
      choose("train.average_decay", budget_.steps > 20'000 ? 0.9998 : 0.999,
             "the model is an average over recent steps, so it is good whenever the run stops");
    }
    choose("train.recase", recased_share,
           "this share of sources is shown in small letters, so that case matters less");
    // It gained at an exposure of 500, and not at 250.
    if (budget_.exposure >= 400 && budget_.epochs >= 2 && has_open_length_ && !is_fine_tuning_ &&
        situation_.has_joint_tokenizer) {
      choose("train.both_directions", std::floor(budget_.epochs / 2),
             "epochs in which half the pairs are reversed, to learn more from so few");
    }
    if (budget_.has_consistency)
      choose("train.consistency", 1.5, "spends the spare time on a second pass, which resists overfitting");
  }

  void fit_stopping() {
    if (!has_open_length_) return;
    const std::string estimate = fmt::format(
        "about {} on {}", format_duration(60 * budget_.epochs * budget_.minutes_per_epoch), machine());
    if (budget_.epochs >= budget_.useful_epochs) {
      choose("train.epochs", budget_.epochs, estimate + "; more would add little");
    } else if (!budget_.minutes) {
      choose("train.epochs", budget_.epochs,
             estimate + "; for a better model, give init a larger --max-minutes");
    }
    if (budget_.minutes) {
      choose("train.max_minutes", *budget_.minutes,
             fmt::format(
                 "enough for about {} on {}; this corpus deserves a faster machine or a larger --max-minutes",
                 passes(), machine()));
    }
    if (is_fine_tuning_)
      choose("train.patience", default_patience,
             "validations without a new best, after which more would only overfit");
  }

  // Validating a pair takes about as long as training on one, and is kept to a twentieth of the time. A
  // trained model changes fast and may soon be at its best, so it is given a fifth.
  void fit_validation() {
    const double pairs_per_step = budget_.epochs * static_cast<double>(situation_.pairs) / budget_.steps;
    const double affordable =
        (is_fine_tuning_ ? 5 : 20) * static_cast<double>(situation_.valid_pairs) / pairs_per_step;
    const double wanted = is_fine_tuning_ ? std::clamp(budget_.steps / 20, 20.0, 2000.0)
                                          : std::clamp(budget_.steps / 8, 100.0, 5000.0);
    choose("train.valid_every", rounded(std::max(wanted, affordable)),
           "steps between validations, which also save a checkpoint");
  }

  void fit_search() {
    if (config_.model.preset == model::Preset::student) {
      choose("translate.beam", 1, "greedy search: a student gains little from a beam");
    } else if (train_.optimizer == training::Optimizer::muon && !is_fine_tuning_ && budget_.minutes &&
               budget_.exposure < brief_exposure) {
      choose("translate.repeat_penalty", 2, "a model that has had little training tends to repeat itself");
    }
  }

  Config& config_;
  const training::TrainOptions& train_;
  const Situation& situation_;
  std::deque<Section> sections_;
  bool is_fine_tuning_;
  bool has_open_length_;
  Budget budget_;
  std::vector<Advice> advice_;
};

}  // namespace

double usual_learning_rate(training::Optimizer optimizer, std::int64_t width, double update_tokens) {
  return to_two_digits((optimizer == training::Optimizer::muon ? 0.006 : 0.003) *
                       std::pow(128 / static_cast<double>(width), 0.85) *
                       std::pow(update_tokens / 1024, 0.25));
}

std::vector<Advice> fit_settings(Config& config, const Situation& situation) {
  return Fitter(config, situation).fit();
}

}  // namespace verto::pipeline
