#include "pipeline/run/shortlist_trial.h"

#include <fmt/format.h>
#include "common/text.h"
#include "cpu/engine/engine.h"
#include "model/model_json.h"
#include "training/shortlist_learning.h"

namespace verto::pipeline {

void try_shortlist(const std::filesystem::path& folder, const Config& config, const data::PairStore& pairs,
                   const training::Validator& validator, std::optional<double> bleu, Reporter& reporter) {
  constexpr double tolerated_loss = 0.2;
  constexpr std::int64_t fewest_telling_pairs = 100;
  model::StoredModel stored(folder);
  model::ModelDescription model = stored.description();
  const model::Architecture& architecture = model.info.architecture;
  if (model.shortlist_trial || !cpu::engine_supports(architecture) ||
      !model::read_model_json(folder / model::model_json_name).is_current())
    return;
  reporter.progress({"trying a shortlist", std::nullopt, ""});
  // A fine-tuned model knows more than its corpus shows.
  if (config.train.init_from.empty()) {
    model.learnt_shortlist = std::make_shared<const model::Shortlist>(
        training::learn_shortlist(*model.shortlist(true), pairs, architecture.target_vocab));
  }
  const cpu::EngineWeights weights = cpu::engine_weights_of(stored, cpu::EnginePrecision::int8);
  const auto measure = [&](bool with_shortlist) {
    return validator.bleu_of(
        *cpu::open_engine(weights, static_cast<int>(*config.train.threads), model.shortlist(with_shortlist)));
  };
  const double whole = bleu ? *bleu : measure(false);
  const double listed = measure(true);
  const bool is_telling = validator.deciding_pairs() >= fewest_telling_pairs;
  model.shortlist_trial = {.bleu_loss = whole - listed,
                           .is_default = is_telling && whole - listed < tolerated_loss};
  model::store_shortlist(model);
  reporter.end_progress();
  reporter.say(fmt::format(
      "shortlist: validation BLEU {:.2f} with it and {:.2f} without{}, so translate uses it {}", listed,
      whole, is_telling ? "" : ", but on only " + format_count(validator.deciding_pairs(), "pair"),
      model.shortlist_trial->is_default ? "unless told --no-shortlist" : "only if told --shortlist"));
}

}  // namespace verto::pipeline
