#include "training/trainer.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/text.h"
#include "data/transforms/both_directions.h"
#include "training/distributed/step_command.h"
#include "training/early_stopping.h"
#include "training/recovery.h"

namespace verto::training {
namespace {

constexpr std::int64_t most_skips_in_a_row = 5;

TokenIds first_sentence(const data::PackedSentences& sentences) {
  return {sentences.ids.begin(), sentences.ids.begin() + sentences.offsets[1]};
}

}  // namespace

Trainer::Trainer(TrainingJob job, TrainingBackend& backend, data::BatchStream& stream, TrainingState state,
                 Reporter& reporter)
    : job_(std::move(job)),
      backend_(backend),
      stream_(stream),
      state_(std::move(state)),
      reporter_(reporter),
      metrics_(job_.run.metrics(), state_),
      folder_(job_.run.root) {}

bool Trainer::run(const std::function<void()>& between_steps) {
  const TrainOptions& options = job_.options;
  const std::int64_t first_step = state_.step;
  counted_until_ = Clock::now();
  while (true) {
    // What is due at this step may have been cut short in an earlier process, so it is settled first.
    const bool is_due = state_.step % *options.valid_every == 0 || reason_to_end();
    const bool interrupted = is_due && state_.last_validated_step < state_.step && !validate();
    const std::optional<std::string> reason = interrupted ? std::nullopt : reason_to_end();
    const bool stops = reason || interrupted || job_.should_stop() || another_was_asked_to_stop_;
    if (stops || has_unpublished_best_ || state_.step % *options.save_every == 0) save();
    if (!stops) {
      if (between_steps) between_steps();
      take_step();
      continue;
    }

    reporter_.end_progress();
    if (!reason) {
      reporter_.say(fmt::format("stopped on request at step {}; run the same command to go on", state_.step));
    } else if (state_.step == first_step) {
      reporter_.report(Diagnostic::note("limit-reached",
                                        fmt::format("the run is at step {}, and {}", state_.step, *reason))
                           .fixed_by("raise that limit to train on"));
    } else {
      reporter_.say(fmt::format("finished at step {} after {}: {}", state_.step,
                                format_duration(state_.seconds), *reason));
    }
    if (reason && trains_both_directions()) {
      reporter_.say("the run ended within train.both_directions, so it never trained on one direction alone");
    }
    return reason.has_value();
  }
}

std::optional<RunProgress> Trainer::progress() const {
  return run_progress(job_.options, state_, stream_.epoch_pairs());
}

std::optional<std::string> Trainer::reason_to_end() const {
  if (state_.step == 0) return std::nullopt;  // even the shortest limit gives a model
  if (const auto made = progress(); made && made->fraction >= 1)
    return fmt::format("the limit {} is reached", made->limit);
  const std::optional<std::int64_t>& patience = job_.options.patience;
  if (patience && !trains_both_directions() &&
      validations_since_best(state_.validations, job_.options.valid_metric) >= *patience) {
    return fmt::format("the limit train.patience = {} is reached, with no new best in that many validations",
                       *patience);
  }
  return std::nullopt;
}

bool Trainer::trains_both_directions() const {
  return data::BothDirections{job_.options.both_directions, stream_.epoch_pairs()}.holds_at(state_.position);
}

StepStats Trainer::stats(const LossSum& loss) const {
  StepStats now = latest_;
  now.epoch = data::epochs_done(state_.position, stream_.epoch_pairs());
  now.loss = loss.mean();
  if (step_tokens_ > 0) now.target_tokens_per_second = static_cast<double>(step_tokens_) / step_seconds_;
  return now;
}

void Trainer::take_step() {
  const TrainOptions& options = job_.options;
  add_elapsed_time();
  const double started = state_.seconds;
  const std::int64_t step = state_.step + 1;
  latest_.learning_rate = learning_rate_at(options, step, progress().value_or(RunProgress()).fraction);

  const UpdateRule rule{latest_.learning_rate, state_.applied_updates + 1, options.clip_norm};
  another_was_asked_to_stop_ = send_command(*job_.workers, {StepCommand::Kind::step, step, rule});
  const data::Update update = next_update();
  const data::DataPosition position = stream_.position();
  const Gradient gradient = backend_.take_step(update, step, rule, [this] { read_ahead(); });
  const double mean_loss = gradient.loss / static_cast<double>(update.target_tokens);
  state_.step = step;
  if (gradient.is_sound(update.target_tokens)) {
    ++state_.applied_updates;
    state_.skipped_in_a_row = 0;
    latest_.gradient_norm = gradient.norm;
    for (LossSum* sum : {&state_.since_log, &state_.since_validation}) {
      sum->loss += gradient.loss;
      sum->tokens += update.target_tokens;
    }
  } else {
    skip_step(gradient, mean_loss);
  }

  const bool trained_both_directions = trains_both_directions();
  state_.position = position;
  if (trained_both_directions && !trains_both_directions())
    reporter_.say(fmt::format("step {}  is the last on both directions", step));
  state_.pairs_seen += update.pairs;
  state_.target_tokens_seen += update.target_tokens;
  has_unsaved_changes_ = true;
  probe_source_ = first_sentence(update.batches.front().source);
  probe_target_ = first_sentence(update.batches.front().target);
  add_elapsed_time();
  step_seconds_ += state_.seconds - started;
  step_tokens_ += update.target_tokens;

  const StepStats now = stats(state_.since_log);
  const std::optional<RunProgress> made = progress();
  reporter_.progress(
      {"training", made ? std::optional(made->fraction) : std::nullopt,
       fmt::format("step {}, loss {:.2f}, {:.0f} tokens/s", step, now.loss, now.target_tokens_per_second)});
  if (step % options.log_every == 0 || reason_to_end()) log();
}

data::Update Trainer::next_update() {
  try {
    return next_update_ ? *std::exchange(next_update_, std::nullopt) : stream_.next();
  } catch (const Error&) {
    save();  // a damaged shard says nothing against the steps so far
    throw;
  }
}

// Several workers read in step with each other, so they cannot put off a failure as this does.
void Trainer::read_ahead() {
  if (job_.workers->rank().count > 1) return;
  try {
    next_update_ = stream_.next();
  } catch (const Error&) {
    next_update_.reset();  // the step that needs those pairs meets the failure again, after any save
  }
}

void Trainer::skip_step(const Gradient& gradient, double mean_loss) {
  const std::string fact =
      fmt::format("has a loss of {:.4g} and a gradient norm of {:.4g}", mean_loss, gradient.norm);
  if (++state_.skipped_in_a_row >= most_skips_in_a_row) {
    give_up(fmt::format("{}, and is the last of {} skipped in a row", fact, most_skips_in_a_row));
  }
  reporter_.report(Diagnostic::warning("update-skipped",
                                       "an update was skipped, as it was not finite or was absurdly large")
                       .at(fmt::format("step {}", state_.step), fact)
                       .fixed_by("if this happens often, lower train.learning_rate"));
}

void Trainer::log() {
  if (state_.since_log.tokens == 0) return;  // every step since the last record was skipped
  latest_ = stats(state_.since_log);
  metrics_.record_training(state_, latest_);
  reporter_.say(fmt::format("step {}  epoch {:.2f}  loss {:.3f}  learning rate {:.2e}  {} target tokens/s",
                            state_.step, latest_.epoch, latest_.loss, latest_.learning_rate,
                            format_count(std::llround(latest_.target_tokens_per_second))));
  state_.since_log = {};
  step_seconds_ = 0;
  step_tokens_ = 0;
}

bool Trainer::validate() {
  if (!weights_are_sound()) give_up("left weights whose loss is not finite, or is absurdly large");
  std::optional<ValidationResult> result = job_.validate(backend_.outcome());
  if (!result) return false;
  if (!is_plausible_loss(result->loss)) give_up(fmt::format("has a validation loss of {:.4g}", result->loss));
  result->step = state_.step;
  result->training_loss = state_.since_validation.mean();

  const bool is_best = !state_.best || is_better(*result, *state_.best, job_.options.valid_metric);
  if (is_best) state_.best = result;
  if (state_.step == 0) state_.initial = result;
  metrics_.record_validation(state_, stats(state_.since_validation), *result, is_best);
  reporter_.say(fmt::format(
      "step {}  validation loss {:.3f}  perplexity {:.4g}  BLEU {:.1f}{}  chrF {:.1f}  {}", state_.step,
      result->loss, std::exp(result->loss), result->bleu,
      job_.teacher_bleu ? fmt::format(" (teacher {:.1f})", *job_.teacher_bleu) : "", result->chrf,
      state_.step == 0 ? "(before fine-tuning)"
      : is_best
          ? "(best so far)"
          : fmt::format("(the best is step {}{})", state_.best->step,
                        goes_by_loss(*result, *state_.best, job_.options.valid_metric) ? ", by loss" : "")));
  for (const SetScores& set : result->sets) {
    reporter_.say(fmt::format("  {}  loss {:.3f}  BLEU {:.1f}  chrF {:.1f}", printable(set.name), set.loss,
                              set.bleu, set.chrf));
  }
  if (const auto warning = notice_explosion(*result, job_.model.info.architecture.target_vocab);
      warning && !has_warned_of_explosion_) {
    reporter_.report(*warning);
    has_warned_of_explosion_ = true;
  }

  // A last step off the schedule leaves no trace in patience, so that an extended run is like a longer one.
  if (state_.step % *job_.options.valid_every == 0) {
    state_.validations.push_back(*result);
    if (trains_both_directions()) state_.validations.clear();  // patience starts after that phase
    state_.since_validation = {};
    if (const auto warning = notice_overfitting(state_.validations); warning && !has_warned_of_overfitting_) {
      reporter_.report(*warning);
      has_warned_of_overfitting_ = true;
    }
  }
  state_.last_validated_step = state_.step;
  has_unsaved_changes_ = true;
  has_unpublished_best_ = is_best;
  return true;
}

void Trainer::save() {
  if (!has_unsaved_changes_) return;
  if (!weights_are_sound()) give_up("left weights whose loss is not finite, or is absurdly large");
  // A folder that was moved is followed: its old name may by now be another run's.
  if (const std::filesystem::path now = folder_.path(); !is_same_file(now, job_.run.root)) {
    reporter_.say(fmt::format("{} has moved to {}", job_.run.root.string(), now.string()));
    job_.run.root = now;
  }
  job_.model.info.trained_steps = state_.step;
  metrics_.sync();
  backend_.read_tensors([&](const TrainingTensors<const float>& tensors) {
    job_.model.frozen_checksum = write_checkpoint(job_.run, job_.model, state_, tensors);
    if (!has_unpublished_best_) return;
    const model::TensorTable table(job_.model.info.architecture, job_.model.tuning);
    publish_model(job_.run, job_.model.info, job_.model.tokenizers,
                  model::merged_weights(table, tensors.outcome(table)));
  });
  prune_checkpoints(job_.run, job_.options.keep_checkpoints,
                    state_.best ? std::optional(state_.best->step) : std::nullopt);
  has_unsaved_changes_ = false;
  has_unpublished_best_ = false;
}

// A finite gradient and a huge learning rate ruin the weights one step before any loss shows it.
bool Trainer::weights_are_sound() const {
  if (probe_target_.empty()) return true;  // they are a checkpoint's
  const std::vector<float> terms =
      backend_.inference().score({&probe_source_, 1}, {&probe_target_, 1}).front();
  return is_plausible_loss(-std::accumulate(terms.begin(), terms.end(), 0.0) /
                           static_cast<double>(terms.size()));
}

void Trainer::give_up(const std::string& fact) const {
  reporter_.end_progress();
  const double peak = *job_.options.learning_rate;
  const double lower = std::min(peak / 4, 1e-3);
  const std::vector<std::filesystem::path> saved = list_checkpoints(job_.run);
  throw Error(
      Diagnostic::error("diverged", fmt::format("training diverged at step {}", state_.step))
          .at(fmt::format("step {}", state_.step), fact)
          .at(job_.origins.of("train.learning_rate"), fmt::format("is {}", peak))
          .fixed_by(fmt::format("lower train.learning_rate to {} and run again, which {}", lower,
                                saved.empty() ? "starts afresh" : "goes on from " + saved.front().string()),
                    {fmt::format("train.learning_rate={}", lower)}));
}

// Called only around a step, so that a limit on minutes cannot fall between a validation and its save.
void Trainer::add_elapsed_time() {
  const Clock::time_point now = Clock::now();
  state_.seconds += std::chrono::duration<double>(now - std::exchange(counted_until_, now)).count();
}

}  // namespace verto::training
