#include "training/metrics_log.h"

#include <nlohmann/json.hpp>

#include "common/document.h"

namespace verto::training {
namespace {

std::filesystem::path cut_after(const std::filesystem::path& path, std::int64_t last_step,
                                std::int64_t last_validated_step) {
  if (!is_file(path)) return path;
  const MappedFile file(path);
  AtomicFile kept(path);
  std::string_view rest = file.bytes();
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    const std::string_view line = rest.substr(0, end + 1);
    rest.remove_prefix(line.size());
    Json record = parse_json(line);
    if (!record.is_object() || !record["step"].is_number_integer()) continue;
    if (record["step"] <= (record["kind"] == "valid" ? last_validated_step : last_step)) kept.write(line);
  }
  kept.commit();
  return path;
}

// Every record has these, so that a reader need not tell the kinds apart to plot them.
Json common_fields(const char* kind, const TrainingState& state, const StepStats& stats) {
  return {{"kind", kind},
          {"step", state.step},
          {"epoch", stats.epoch},
          {"pairs_seen", state.pairs_seen},
          {"target_tokens_seen", state.target_tokens_seen},
          {"seconds", state.seconds},
          {"loss", stats.loss},
          {"target_tokens_per_second", stats.target_tokens_per_second}};
}

}  // namespace

MetricsLog::MetricsLog(const std::filesystem::path& path, const TrainingState& resumed)
    : file_(cut_after(path, resumed.step, resumed.last_validated_step)) {}

void MetricsLog::record_training(const TrainingState& state, const StepStats& stats) {
  Json record = common_fields("train", state, stats);
  record.update({{"learning_rate", stats.learning_rate}, {"gradient_norm", stats.gradient_norm}});
  file_.append(dump_json(record) + '\n');
}

void MetricsLog::record_validation(const TrainingState& state, const StepStats& stats,
                                   const ValidationResult& result, bool is_best) {
  Json record = common_fields("valid", state, stats);
  record.update(
      {{"valid_loss", result.loss}, {"bleu", result.bleu}, {"chrf", result.chrf}, {"best", is_best}});
  for (const SetScores& set : result.sets)
    record["sets"][set.name] = {{"loss", set.loss}, {"bleu", set.bleu}, {"chrf", set.chrf}};
  // Before the first step there is nothing to take a mean of.
  if (state.step == 0) record["loss"] = record["target_tokens_per_second"] = nullptr;
  file_.append(dump_json(record) + '\n');
}

}  // namespace verto::training
