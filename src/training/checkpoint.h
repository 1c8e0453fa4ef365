#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/run_folder.h"
#include "data/batching/batch.h"
#include "model/model_folder.h"

namespace verto::training {

struct SetScores {
  std::string name;
  double loss = 0;
  double bleu = 0;
  double chrf = 0;
};

struct ValidationResult {
  std::int64_t step = 0;
  double loss = 0;  // per target token, without smoothing
  double bleu = 0;
  double chrf = 0;
  double training_loss = 0;  // the mean since the validation before
  // Each validation set, and each tag of a set that has several. Empty if there is only the one set. The
  // scores above are the first's.
  std::vector<SetScores> sets;
};

// A mean loss in the making.
struct LossSum {
  double loss = 0;
  std::int64_t tokens = 0;

  [[nodiscard]] double mean() const { return tokens == 0 ? 0 : loss / static_cast<double>(tokens); }
};

// Everything besides tensors that a resumed run needs to go on exactly.
struct TrainingState {
  std::int64_t step = 0;
  std::int64_t applied_updates = 0;  // steps, less those skipped for not being finite
  std::int64_t skipped_in_a_row = 0;
  data::DataPosition position;
  std::int64_t pairs_seen = 0;
  std::int64_t target_tokens_seen = 0;
  double seconds = 0;
  LossSum since_log;
  LossSum since_validation;
  std::vector<ValidationResult> validations;    // the regular ones, which patience counts
  std::optional<ValidationResult> best;         // the one in model/, which may be a run's last step
  std::optional<ValidationResult> initial;      // of the model that fine-tuning started from
  std::int64_t last_validated_step = 0;         // -1 while that model awaits its validation
  std::string validation_identity;              // of the text that the results above were measured on
  std::map<std::string, std::string> settings;  // the config's values by full key, to list changes on resume
};

// The key in TrainingState::settings for the number of workers, which is there only if they were several.
inline constexpr const char* workers_setting = "workers";
// The key that lists the settings which were left to `auto`.
inline constexpr const char* automatic_setting = "auto";
std::string workers_in(const std::map<std::string, std::string>& settings);

// A checkpoint without its tensors: quick to open.
struct CheckpointDescription {
  model::ModelDescription model;
  TrainingState state;
};

// The weights are [TensorTable::buffer_size], and the others [TensorTable::trained_size].
template <typename Value>
struct TrainingTensors {
  std::span<Value> weights;
  std::span<Value> first_moment;
  std::span<Value> second_moment;
  std::span<Value> average;  // of the weights; empty unless one is kept

  // What a model folder gets.
  [[nodiscard]] model::TensorValues outcome(const model::TensorTable& table) const {
    return model::tensor_values(table, weights, average);
  }
};

// Starts the average, if one is kept, from the weights.
void start_average(const model::TensorTable& table, const TrainingTensors<float>& tensors);

std::filesystem::path checkpoint_folder(const RunFolder& run, std::int64_t step);
std::vector<std::filesystem::path> list_checkpoints(const RunFolder& run);  // newest first
bool is_checkpoint(const std::filesystem::path& folder);

// Checks the small files and the sizes of the large ones. Throws Error if any is damaged.
CheckpointDescription describe_checkpoint(const std::filesystem::path& folder);

// Checks every file's checksum.
void verify_checkpoint(const std::filesystem::path& folder);

// `table` may freeze other parts than the checkpoint did. An average that the checkpoint lacks starts from
// its weights, and moments that it lacks from zeros.
void read_checkpoint_tensors(const CheckpointDescription& checkpoint, const model::TensorTable& table,
                             const TrainingTensors<float>& into);

// Writes any frozen tensors too, unless the run has those of `model.frozen_checksum`. Returns their checksum.
std::string write_checkpoint(const RunFolder& run, model::ModelDescription model, const TrainingState& state,
                             const TrainingTensors<const float>& tensors);

// Renames a damaged checkpoint, so that it no longer counts as one.
void set_aside_checkpoint(const std::filesystem::path& folder);

// Removes all but the newest `keep` and the one of `best_step`, and frozen weights that none of those needs.
void prune_checkpoints(const RunFolder& run, std::int64_t keep, std::optional<std::int64_t> best_step);

}  // namespace verto::training
