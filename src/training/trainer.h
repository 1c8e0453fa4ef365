#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "common/held_folder.h"
#include "common/reporter.h"
#include "data/batching/batch_stream.h"
#include "training/backend.h"
#include "training/metrics_log.h"
#include "training/options.h"
#include "training/schedule.h"

namespace verto::training {

struct TrainingJob {
  RunFolder run;
  TrainOptions options;  // resolved
  Origins origins;
  model::ModelDescription model;
  // Gives loss, BLEU and chrF, or nothing if it was interrupted.
  std::function<std::optional<ValidationResult>(const search::InferenceBackend&)> validate;
  std::function<bool()> should_stop;
  Workers* workers = &lone_worker();  // this is the first of them, and the others follow its commands
  std::optional<double> teacher_bleu;
};

// The training loop: steps, logs, validates and saves until a limit, patience or a request ends it.
// Whatever it does at a step follows from the TrainingState alone, which is what makes resuming exact.
class Trainer {
 public:
  // The backend's tensors and the stream's position are those of `state`.
  Trainer(TrainingJob job, TrainingBackend& backend, data::BatchStream& stream, TrainingState state,
          Reporter& reporter);

  // Returns false if it stopped on request before the end. Throws Error if training diverges.
  // `between_steps` is called before each step, once all that was due is recorded and saved.
  bool run(const std::function<void()>& between_steps = {});

  [[nodiscard]] const TrainingState& state() const { return state_; }
  [[nodiscard]] const RunFolder& folder() const { return job_.run; }  // where the run was last saved

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::optional<RunProgress> progress() const;
  [[nodiscard]] std::optional<std::string> reason_to_end() const;
  [[nodiscard]] bool trains_both_directions() const;
  [[nodiscard]] StepStats stats(const LossSum& loss) const;
  void take_step();
  data::Update next_update();
  void read_ahead();
  void skip_step(const Gradient& gradient, double mean_loss);
  void log();
  // Returns false if interrupted.
  bool validate();
  void save();
  [[nodiscard]] bool weights_are_sound() const;
  [[noreturn]] void give_up(const std::string& fact) const;
  void add_elapsed_time();

  TrainingJob job_;
  TrainingBackend& backend_;
  data::BatchStream& stream_;
  TrainingState state_;
  Reporter& reporter_;
  MetricsLog metrics_;
  HeldFolder folder_;

  std::optional<data::Update> next_update_;  // if read ahead, which leaves the stream past state_.position
  bool another_was_asked_to_stop_ = false;
  bool has_unsaved_changes_ = false;
  bool has_unpublished_best_ = false;
  bool has_warned_of_overfitting_ = false;
  bool has_warned_of_explosion_ = false;
  TokenIds probe_source_;  // a recent pair, on which weights are tried before they are saved
  TokenIds probe_target_;

  // For the log only.
  Clock::time_point counted_until_ = Clock::now();
  double step_seconds_ = 0;  // since the last record, like the tokens
  std::int64_t step_tokens_ = 0;
  StepStats latest_;
};

}  // namespace verto::training
