#include "translate/jobs.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"
#include "translate/option_ranges.h"
#include "translate/search_plan.h"
#include "translate/source_ids.h"

namespace verto {

TranslationJob::TranslationJob(const TextTranslator& translator, TranslateOptions options, std::string name,
                               std::string prefix_name)
    : translator_(translator),
      options_(std::move(options)),
      reports_(options_.on_diagnostic, options_.allow),
      screen_(std::move(name), translator.tokenizers().source,
              options_.split == Split::never ? std::optional(translator.limits().unsplit()) : std::nullopt,
              reports_),
      prefix_screen_(std::move(prefix_name), translator.tokenizers().target, translator.limits().unsplit(),
                     reports_),
      familiarity_(translator.tokenizers().source, translator.info()) {
  require_sound(options_);
  translator.tag_id(options_.tag);
}

std::vector<Translation> TranslationJob::translate(std::span<const std::string> window,
                                                   std::span<const std::string> prefix_window,
                                                   const ShareDone& on_progress) {
  const std::vector<std::string> lines = screen_.admit(window);
  const std::vector<std::string> prefixes = prefix_screen_.admit(prefix_window);
  for (std::size_t index = 0; index < prefixes.size(); ++index) {
    if (!is_blank(prefixes[index]))
      screen_.require_short(lines[index], index, translator_.limits().unsplit());
  }
  check_familiarity(lines);
  std::vector<Translation> translations =
      translator_.translate(lines, options_, {lines_, prefixes, on_progress});
  lines_ += std::ssize(lines);
  for (std::size_t index = 0; index < lines.size(); ++index) report(lines[index], translations[index], index);
  return translations;
}

void TranslationJob::check_familiarity(std::span<const std::string> lines) {
  if (found_unfamiliar_ || lines.empty() || !options_.on_diagnostic) return;
  // Small windows add up to a stretch. Stretches are judged apart, since an input may change language.
  constexpr std::int64_t pieces_in_stretch = 2000;
  if (familiarity_.pieces() >= pieces_in_stretch) familiarity_.clear();
  if (familiarity_.pieces() == 0) stretch_origin_ = screen_.origin(0) + " onward";
  for (const std::string& line : lines) familiarity_.add(line);
  const auto warning = familiarity_.judge(stretch_origin_);
  if (warning) reports_.add(*warning);
  found_unfamiliar_ = warning.has_value();
}

// Other toolkits take a tag from the text.
void TranslationJob::check_written_tag(const std::string& line, std::size_t index) {
  if (!line.starts_with(">>")) return;
  const std::string name = line.substr(2, line.find("<<") - 2);
  if (!translator_.info().tags.contains(name)) return;
  reports_.add(Diagnostic::warning("tag-in-text", "a line starts with a tag, which is translated as text")
                   .at(screen_.origin(index), quote(line))
                   .fixed_by("take it out of the text, and give --tag " + name));
}

void TranslationJob::report(const std::string& line, const Translation& translation, std::size_t index) {
  if (!std::isfinite(translation.score) && options_.block_ngrams && options_.min_length) {
    throw Error(Diagnostic::error("bad-argument", "no translation is that long without a repeat")
                    .at(screen_.origin(index), quote(line))
                    .fixed_by("lower --min-length, or raise --block-ngrams"));
  }
  if (!std::isfinite(translation.score)) {
    throw Error(
        Diagnostic::error("model-overflow", "the model gives no finite probability to any translation")
            .at(screen_.origin(index), quote(line))
            .fixed_by("its weights have diverged: use an earlier checkpoint, or train again with a lower "
                      "train.learning_rate"));
  }
  check_written_tag(line, index);
  if (translation.parts > 1 && options_.split == Split::automatic) {
    const std::int64_t pieces = std::ssize(encode_source(translator_.tokenizers().source, line));
    reports_.add(
        Diagnostic::note("line-split", "a long line was translated in parts, which were joined again")
            .at(screen_.origin(index), fmt::format("{} in {}", format_count(pieces, "piece"),
                                                   format_count(translation.parts, "part")))
            .at("the model", "is made for up to " + format_count(translator_.limits().trained(), "piece"))
            .fixed_by("to choose the cuts yourself, put each sentence on a line of its own"));
  }
  if (translation.reached_limit) {
    reports_.add(
        Diagnostic::warning("length-cap", "the model was still writing at the cap on a translation's length")
            .at(screen_.origin(index), quote(translation.text) + " may repeat itself or stop short")
            .fixed_by(options_.max_length
                          ? "check the translation, or raise --max-length"
                          : "check the translation; a model that often does this needs more training"));
  }
}

ScoringJob::ScoringJob(const TextTranslator& translator, ScoreOptions options, std::string source_name,
                       std::string target_name)
    : translator_(translator),
      options_(std::move(options)),
      reports_(options_.on_diagnostic, options_.allow),
      sources_(std::move(source_name), translator.tokenizers().source, translator.limits().unsplit(),
               reports_),
      targets_(std::move(target_name), translator.tokenizers().target, translator.limits().unsplit(),
               reports_) {
  require_in_range("batch_tokens", options_.batch_tokens, batch_tokens_range);
  translator.tag_id(options_.tag);
}

std::vector<PairScore> ScoringJob::score(std::span<const std::string> sources,
                                         std::span<const std::string> targets) {
  const std::vector<std::string> source_lines = sources_.admit(sources);
  return translator_.score(source_lines, targets_.admit(targets), options_);
}

}  // namespace verto
