#include "verto/translator.h"

#include "translate/jobs.h"
#include "translate/line_windows.h"
#include "translate/loaded_model.h"

namespace verto {

struct Translator::State {
  translate::LoadedModel model;
};

Translator::Translator(const std::filesystem::path& model, const LoadOptions& options)
    : state_(std::make_shared<const State>(State{translate::load_for_translation(model, options)})) {}

std::vector<Translation> Translator::translate(std::span<const std::string> lines,
                                               const TranslateOptions& options) const {
  if (!options.prefixes.empty() && options.prefixes.size() != lines.size()) {
    throw Error(translate::different_line_counts(
        {{"lines", std::ssize(lines)}, {"prefixes", std::ssize(options.prefixes)}}));
  }
  translate::TranslationJob job(state_->model.translator, options, "lines");
  std::vector<Translation> translations = job.translate(lines, options.prefixes);
  job.finish();
  return translations;
}

Translation Translator::translate(std::string_view line, const TranslateOptions& options) const {
  return translate(std::vector{std::string(line)}, options).front();
}

std::vector<PairScore> Translator::score(std::span<const std::string> sources,
                                         std::span<const std::string> targets,
                                         const ScoreOptions& options) const {
  if (sources.size() != targets.size()) {
    throw Error(translate::different_line_counts(
        {{"sources", std::ssize(sources)}, {"targets", std::ssize(targets)}}));
  }
  translate::ScoringJob job(state_->model.translator, options, "sources", "targets");
  std::vector<PairScore> scores = job.score(sources, targets);
  job.finish();
  return scores;
}

const std::string& Translator::source_language() const {
  return state_->model.translator.info().source_language;
}

const std::string& Translator::target_language() const {
  return state_->model.translator.info().target_language;
}

const std::string& Translator::device() const {
  return state_->model.device;
}

}  // namespace verto
