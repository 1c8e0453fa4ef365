#include "training/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "common/document.h"
#include "common/findings.h"
#include "common/hash.h"
#include "common/safe_write.h"
#include "model/model_json.h"
#include "model/safetensors.h"
#include "model/tensor_table.h"

namespace verto::data {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataPosition, epoch, place)
}  // namespace verto::data

namespace verto::training {

// These field names are the stored format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SetScores, name, loss, bleu, chrf)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ValidationResult, step, loss, bleu, chrf, training_loss, sets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LossSum, loss, tokens)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingState, step, applied_updates, skipped_in_a_row, position,
                                   pairs_seen, target_tokens_seen, seconds, since_log, since_validation,
                                   validations, last_validated_step, validation_identity, settings)

namespace {

namespace fs = std::filesystem;

constexpr DocumentFormat state_format{
    .name = "verto-checkpoint",
    .version = 3,
    .remedy = "restore the checkpoint from a copy, or move it away to go on from an earlier one"};
constexpr std::string_view state_file = "state.json";
constexpr std::string_view first_moment_file = "first_moment.safetensors";
constexpr std::string_view second_moment_file = "second_moment.safetensors";
// Present where the model is an average.
constexpr std::string_view training_weights_file = "training_weights.safetensors";
constexpr std::string_view checkpoint_prefix = "step-";

struct ListedFile {
  std::int64_t bytes = 0;
  std::string checksum;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListedFile, bytes, checksum)

// What state.json holds: the state, and every other file of the folder by name.
struct StoredState {
  TrainingState state;
  std::map<std::string, ListedFile> files;
};

StoredState read_state(const fs::path& folder) {
  StoredState stored;
  read_document(folder / state_file, state_format, [&](const Json& document) {
    document.at("state").get_to(stored.state);
    for (const auto& [key, result] :
         {std::pair("best", &stored.state.best), {"initial", &stored.state.initial}}) {
      if (document.contains(key) && !document.at(key).is_null())
        *result = document.at(key).get<ValidationResult>();
    }
    document.at("files").get_to(stored.files);
  });
  return stored;
}

// Files up to `hash_up_to` bytes are checked by content, and larger ones by size.
void check_files(const fs::path& folder, const StoredState& stored, std::int64_t hash_up_to) {
  for (const auto& [name, listed] : stored.files) {
    const fs::path path = folder / name;
    const auto damage = [&](const char* fact) {
      return Error(damaged_file(path, fact, state_format.remedy));
    };
    if (!is_file(path)) throw damage("is missing");
    if (std::cmp_not_equal(fs::file_size(path), listed.bytes))
      throw damage("is not of the size that was written");
    if (listed.bytes <= hash_up_to && hash_file(path) != listed.checksum)
      throw damage("does not match its checksum");
  }
}

void rename_or_throw(const fs::path& from, const fs::path& to) {
  std::error_code failure;
  fs::rename(from, to, failure);
  if (failure) throw_write_error(to, failure.value());
}

std::string write_frozen_weights(const RunFolder& run, const model::TensorTable& table,
                                 const model::TensorValues& values) {
  create_folder(run.frozen());
  remove_leftovers(run.frozen());
  const fs::path unnamed = run.frozen() / "new.safetensors";
  std::string checksum =
      model::write_safetensors(unnamed, table, table.slots(/*trained=*/false), values, /*narrows=*/true);
  rename_or_throw(unnamed, run.frozen() / (checksum + ".safetensors"));
  return checksum;
}

// A run has more than one such file only after train.freeze has changed, or after a kill.
void prune_frozen_weights(const RunFolder& run) {
  if (!is_folder(run.frozen())) return;
  std::set<std::string> needed;
  const bool knows_all = Findings().attempt([&] {
    for (const fs::path& folder : list_checkpoints(run))
      needed.insert(model::read_model_json(folder / model::model_json_name).frozen_checksum);
  });
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(run.frozen()), {})) {
    const std::string name = file.stem().string();
    const bool is_ours = file.extension() == ".safetensors" && name.size() == Hasher().digest().size();
    if (knows_all && is_ours && !needed.contains(name)) discard(file);
  }
}

std::optional<std::int64_t> step_of(const fs::path& folder) {
  const std::string name = folder.filename().string();
  if (!name.starts_with(checkpoint_prefix)) return std::nullopt;
  std::int64_t step = 0;
  const char* end = name.data() + name.size();
  const auto parsed = std::from_chars(name.data() + checkpoint_prefix.size(), end, step);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(step) : std::nullopt;
}

}  // namespace

std::string workers_in(const std::map<std::string, std::string>& settings) {
  const auto found = settings.find(workers_setting);
  return found == settings.end() ? "1" : found->second;
}

fs::path checkpoint_folder(const RunFolder& run, std::int64_t step) {
  return run.checkpoints() / fmt::format("{}{:08}", checkpoint_prefix, step);
}

std::vector<fs::path> list_checkpoints(const RunFolder& run) {
  std::vector<fs::path> folders;
  if (!is_folder(run.checkpoints())) return folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(run.checkpoints())) {
    if (step_of(entry.path()) && is_folder(entry.path())) folders.push_back(entry.path());
  }
  std::ranges::sort(folders, std::ranges::greater(), step_of);
  return folders;
}

bool is_checkpoint(const fs::path& folder) {
  return is_file(folder / state_file);
}

CheckpointDescription describe_checkpoint(const fs::path& folder) {
  constexpr std::int64_t small_file_bytes = 8 << 20;
  StoredState stored = read_state(folder);
  check_files(folder, stored, small_file_bytes);
  return {model::describe_model(folder), std::move(stored.state)};
}

void verify_checkpoint(const fs::path& folder) {
  check_files(folder, read_state(folder), std::numeric_limits<std::int64_t>::max());
  const std::string checksum = model::read_model_json(folder / model::model_json_name).frozen_checksum;
  if (const fs::path frozen = model::frozen_weights_path(folder, checksum);
      is_file(frozen) && hash_file(frozen) != checksum)
    throw Error(damaged_file(frozen, "does not match its checksum", "restore it from a copy"));
}

void start_average(const model::TensorTable& table, const TrainingTensors<float>& tensors) {
  if (tensors.average.empty()) return;
  for (const model::TensorSpec& spec : table.tensors) {
    if (spec.trained_offset)
      std::copy_n(&tensors.weights[spec.offset], spec.shape.count(), &tensors.average[*spec.trained_offset]);
  }
}

void read_checkpoint_tensors(const CheckpointDescription& checkpoint, const model::TensorTable& table,
                             const TrainingTensors<float>& into) {
  const model::ModelDescription& model = checkpoint.model;
  const model::TensorTable stored_table(model.info.architecture, model.tuning);
  StoredState stored = read_state(model.folder);
  const auto read = [&](std::string_view name, const model::TensorSink& sink) {
    model::SafetensorsFile(model.folder / name, state_format.remedy)
        .read(stored_table, stored_table.slots(/*trained=*/true), sink,
              stored.files[std::string(name)].checksum);
  };
  const auto to_weights = [&](model::TensorSlot slot, std::size_t first, std::span<const float> values) {
    std::ranges::copy(values, &into.weights[table.tensors.at(slot).offset + first]);
  };
  const auto to = [&](std::span<float> trained) {
    return [&table, trained](model::TensorSlot slot, std::size_t first, std::span<const float> values) {
      if (const auto offset = table.tensors.at(slot).trained_offset)
        std::ranges::copy(values, &trained[*offset + first]);
    };
  };
  if (!model.frozen_checksum.empty()) {
    model::SafetensorsFile(model::frozen_weights_path(model.folder, model.frozen_checksum),
                           "restore it from a copy")
        .read(stored_table, stored_table.slots(/*trained=*/false), to_weights, model.frozen_checksum);
  }
  const bool holds_average = stored.files.contains(std::string(training_weights_file));
  read(holds_average ? training_weights_file : model::weights_name, to_weights);
  start_average(table, into);
  if (!into.average.empty()) read(model::weights_name, to(into.average));
  read(first_moment_file, to(into.first_moment));
  read(second_moment_file, to(into.second_moment));
}

std::string write_checkpoint(const RunFolder& run, model::ModelDescription model, const TrainingState& state,
                             const TrainingTensors<const float>& tensors) {
  StagedFolder staged(checkpoint_folder(run, state.step));
  model.folder = staged.path();
  const model::TensorTable table(model.info.architecture, model.tuning);
  const model::TensorValues weights = model::tensor_values(table, tensors.weights);
  if (table.trained_size < table.buffer_size &&
      !is_file(model::frozen_weights_path(model.folder, model.frozen_checksum)))
    model.frozen_checksum = write_frozen_weights(run, table, weights);
  const auto write = [&](std::string_view name, const model::TensorValues& values) {
    return model::write_safetensors(staged.path() / name, table, table.slots(/*trained=*/true), values);
  };
  model::write_description(model, write(model::weights_name, tensors.outcome(table)));
  if (!tensors.average.empty()) write(training_weights_file, weights);
  write(first_moment_file, model::tensor_values(table, {}, tensors.first_moment));
  write(second_moment_file, model::tensor_values(table, {}, tensors.second_moment));

  std::map<std::string, ListedFile> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(staged.path())) {
    files[entry.path().filename()] = {static_cast<std::int64_t>(entry.file_size()), hash_file(entry.path())};
  }
  const auto or_null = [](const std::optional<ValidationResult>& result) {
    return result ? Json(*result) : Json();
  };
  write_document(staged.path() / state_file, state_format,
                 {{"state", state},
                  {"best", or_null(state.best)},
                  {"initial", or_null(state.initial)},
                  {"files", files}});
  staged.commit();
  return model.frozen_checksum;
}

void set_aside_checkpoint(const fs::path& folder) {
  const fs::path aside = folder.parent_path() / ("damaged-" + folder.filename().string());
  discard(aside);
  rename_or_throw(folder, aside);
}

void prune_checkpoints(const RunFolder& run, std::int64_t keep, std::optional<std::int64_t> best_step) {
  const std::vector<fs::path> folders = list_checkpoints(run);
  for (std::int64_t index = keep; index < std::ssize(folders); ++index) {
    if (step_of(folders[index]) != best_step) discard(folders[index]);
  }
  prune_frozen_weights(run);
}

}  // namespace verto::training
