#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <set>

#include "common/language.h"
#include "common/text.h"
#include "translate/detection/common_words.h"
#include "translate/detection/spelling_model.h"
#include "translate/documents/document.h"
#include "translate/translator_state.h"

namespace verto {
namespace {

constexpr std::size_t enough_bytes = 2000;

// Without tags, addresses and the like.
std::string prose_of(const translate::RichText& runs) {
  std::string prose;
  for (const translate::Inline& run : translate::Protector().protect(runs))
    prose += run.kind == translate::Inline::Kind::text ? run.text : " ";
  return prose;
}

}  // namespace

struct LanguageDetector::State {
  std::vector<Language> languages;
  std::map<std::string, std::string> typical_pieces;  // by short code: what models trained here have seen

  // The languages' models, and then those of other common languages. They take a moment, so the first use
  // makes them.
  const std::vector<translate::SpellingModel>& models() const {
    std::call_once(made_, [&] {
      std::set<std::string> taken;
      for (const Language& language : languages) {
        const std::string code = *taken.insert(short_language_code(language.code)).first;
        const bool needs_pieces = !translate::common_words().contains(code) && typical_pieces.contains(code);
        models_.emplace_back(language.code, needs_pieces ? typical_pieces.at(code) : "");
      }
      for (const auto& [code, words] : translate::common_words()) {
        if (!taken.contains(code)) models_.emplace_back(code);
      }
    });
    return models_;
  }

 private:
  mutable std::once_flag made_;
  mutable std::vector<translate::SpellingModel> models_;
};

LanguageDetector::LanguageDetector(std::span<const Translator> translators) {
  const auto state = std::make_shared<State>();
  for (const Translator& translator : translators) {
    for (const Language& language : translator.source_languages()) {
      if (std::ranges::count(state->languages, language.tag, &Language::tag) == 0)
        state->languages.push_back(language);
    }
    const translate::TextTranslator& model = translator.state_->model.translator;
    std::string& pieces = state->typical_pieces[short_language_code(model.info().source_language)];
    for (const TokenId id : model.info().text.typical_source_ids)
      pieces.append(model.tokenizers().source.piece(id)).push_back(' ');
  }
  state_ = state;
}

std::vector<DetectedLanguage> LanguageDetector::detect(std::string_view text) const {
  constexpr double other_language_prior = 0.01;
  constexpr double temperature = 2;  // neighbouring letters are not independent evidence
  const std::vector<Language>& languages = state_->languages;
  const std::vector<translate::Word> words =
      translate::letter_runs(prose_of({{.text = as_text(text.substr(0, enough_bytes))}}));
  std::vector<double> scores;
  for (const translate::SpellingModel& model : state_->models()) {
    double& score =
        scores.emplace_back(scores.size() < languages.size() ? 0 : std::log(other_language_prior));
    for (const translate::Word& word : words) score += model.log_probability(word) / temperature;
  }
  const double best = std::ranges::max(scores);
  double total = 0;
  for (const double score : scores) total += std::exp(score - best);

  std::vector<DetectedLanguage> detected;
  detected.reserve(languages.size());
  for (const Language& language : languages) detected.push_back({language, scores[detected.size()]});
  std::ranges::stable_sort(detected, std::ranges::greater(), &DetectedLanguage::confidence);
  for (DetectedLanguage& found : detected)
    found.confidence = words.empty() ? 0 : std::exp(found.confidence - best) / total;
  return detected;
}

std::vector<DetectedLanguage> LanguageDetector::detect_document(std::string bytes, const std::string& name,
                                                                const InputOptions& read_as) const {
  std::string text;
  for (const translate::Passage& passage :
       translate::read_document(std::move(bytes), name, read_as).passages) {
    if (text.size() < enough_bytes) text += prose_of(passage.text) + "\n";
  }
  return detect(text);
}

}  // namespace verto
